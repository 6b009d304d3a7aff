"""Find the system's Chromium, Chrome or Edge, and launch it."""

import os
import shutil

import pytest
from playwright.sync_api import Error

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
CHANNELS = ("chrome", "msedge")  # Playwright knows where each system installs these.
ARGUMENTS = ("--host-resolver-rules=MAP classroom.test 127.0.0.1", "--no-proxy-server")


def launch_chromium(playwright, **options):
    """Launch the system's browser, with classroom.test resolving to loopback."""
    default_path = next(filter(None, map(shutil.which, EXECUTABLE_NAMES)), None)
    if path := os.environ.get("CHROMIUM") or default_path:
        return playwright.chromium.launch(
            executable_path=path, args=ARGUMENTS, **options
        )
    for channel in CHANNELS:
        try:
            return playwright.chromium.launch(
                channel=channel, args=ARGUMENTS, **options
            )
        except Error as error:
            if "is not found" not in error.message:
                raise
    return pytest.skip(
        "No browser found: install Chrome, Edge or Chromium (on Debian, apt install "
        "chromium), or set CHROMIUM to the path of one"
    )
