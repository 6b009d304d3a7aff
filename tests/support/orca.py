"""The Orca screen reader, in an isolated desktop with Firefox and native key events."""

import os
import re
import subprocess
import time
from contextlib import ExitStack, contextmanager

from .native_input import run_xdotool
from .selenium_browsers import launch_firefox
from .servers import start_process

HOME_FILES = (
    # There is no sound card.
    (".libao", "default_driver=null"),
    (".config/speech-dispatcher/speechd.conf", 'AudioOutputMethod "libao"'),
    # Line-buffer the log, so that it does not lag, and disable key echo.
    (
        ".local/share/orca/orca-customizations.py",
        "import orca.debug, orca.settings\n"
        "orca.debug.debugFile.reconfigure(line_buffering=True)\n"
        "orca.settings.enableKeyEcho = False",
    ),
)
IDLE_TIMEOUT_SECONDS = 1.5  # Speech has ended after this long without logging.


class OrcaSession:
    """Sends native key events, and reads Orca's speech from its log."""

    def __init__(self, browser, log):
        self.browser, self.log = browser, log

    def read_speech(self):
        """Return all utterances since the previous call, once Orca is idle."""
        log_text = ""
        for _ in range(40):
            time.sleep(IDLE_TIMEOUT_SECONDS)
            if not (new_text := self.log.read()):
                return re.findall(r"SPEECH OUTPUT: '(.*?)' ?(?:\[?\{|voice=)", log_text)
            log_text += new_text
        raise TimeoutError("Orca did not become idle")

    def press_keys(self, *keys, until=lambda: True):
        """Press `keys`, wait for the condition `until`, and return the utterances."""
        run_xdotool("key", "--delay", 80, *keys)
        self.browser.wait_until(until)
        return self.read_speech()


@contextmanager
def start_orca_session(home_directory):
    """Yield an OrcaSession whose files and sockets are all in `home_directory`."""
    for name, line in HOME_FILES:
        (home_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (home_directory / name).write_text(line + "\n")
    log = home_directory / "orca.log"
    log.touch()
    environment = {
        "HOME": str(home_directory),
        "XDG_RUNTIME_DIR": str(home_directory),
        "GNOME_ACCESSIBILITY": "1",
        "GSETTINGS_BACKEND": "memory",
        "LC_ALL": "C.UTF-8",
    }
    with ExitStack() as stack:

        def start_desktop_process(*command, stdout=subprocess.DEVNULL):
            options = {
                "env": os.environ | environment,
                "stdout": stdout,
                "stderr": None,
            }
            return stack.enter_context(start_process(command, **options))

        bus = start_desktop_process(
            "dbus-daemon", "--session", "--print-address", stdout=subprocess.PIPE
        )
        environment["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
        start_desktop_process("openbox")
        start_desktop_process(
            "/usr/libexec/at-spi-bus-launcher", "--launch-immediately"
        )
        orca = start_desktop_process("orca", "--debug-file", log)
        stack.callback(orca.kill)  # It can hang during a graceful shutdown.
        while "SPEECH OUTPUT" not in log.read_text(errors="replace"):
            assert orca.poll() is None, "Orca did not start. Is another one running?"
            time.sleep(0.2)
        browser = stack.enter_context(launch_firefox(home_directory, **environment))
        yield OrcaSession(browser, stack.enter_context(log.open(errors="replace")))
