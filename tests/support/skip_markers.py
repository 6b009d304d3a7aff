"""Markers for the permitted reasons to skip a test."""

import sys

import pytest

WINDOWS_SKIP_PREFIX = "Windows has no "


def skip_on_windows(missing_feature):
    """Skip on Windows. This is allowed only for a feature that Windows lacks."""
    return pytest.mark.skipif(
        sys.platform == "win32", reason=WINDOWS_SKIP_PREFIX + missing_feature
    )
