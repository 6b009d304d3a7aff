"""The README's commands on a Windows Python 3.11, under Wine. Wine is not Windows.

It needs wine, micromamba, git and a package index, so pytest collects it only by name:
`pytest tests/check_windows.py`. It checks a clone of HEAD.
"""

import os
import shlex
import subprocess
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from support.player import Player
from support.readme_commands import ROOT, convert_to_windows, find_readme_command
from support.servers import make_proxy_app, read_server_url, start_process
from support.skip_markers import WINDOWS_SKIP_PREFIX

# In the locale's encoding, the first accent decodes wrongly and the second raises.
CLONE_NAME = "José Ángel"


class WineEnvironment:
    """A new Windows account, with Python and a clone that has CRLF line ends."""

    def __init__(self, work_directory):
        self.python = work_directory / "python" / "python.exe"
        self.clone = work_directory / CLONE_NAME
        self.env = os.environ | {
            "WINEPREFIX": str(work_directory / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
            "LC_ALL": "C.UTF-8",
            "PYTEST_ADDOPTS": "",
        }

    def install(self):
        conda = "micromamba create -qy --platform win-64 -c conda-forge python=3.11 pip"
        subprocess.run([*conda.split(), "-p", self.python.parent], check=True)
        git = ["git", "clone", "-q", "-c", "core.autocrlf=true", ROOT, self.clone]
        subprocess.run(git, check=True)
        assert b"\r\n" in (self.clone / "README.md").read_bytes()
        self.run_command("winecfg -v win10")

    def start_command(self, line):
        """Start the command `line`. Wine has neither PowerShell nor `py`."""
        program, *arguments = shlex.split(line.replace("\\", "\\\\"))
        return start_process(
            ["wine", self.python if program == "py" else f"{program}.exe", *arguments],
            cwd=self.clone,
            env=self.env,
            stdin=subprocess.DEVNULL,
            errors="replace",
        )

    def run_command(self, line):
        with self.start_command(line) as process:
            print(*process.communicate())
            assert process.returncode == 0, line

    def shut_down(self):
        """Terminate the processes of this Wine prefix, and no others."""
        subprocess.run(["wineserver", "--kill"], env=self.env)
        subprocess.run(["wineserver", "--wait"], env=self.env, check=True)

    @contextmanager
    def run_server(self, line):
        with self.start_command(line) as process:
            try:
                yield make_proxy_app(read_server_url(process))
            finally:
                self.shut_down()


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    windows = WineEnvironment(tmp_path_factory.mktemp("windows"))
    try:
        windows.install()
        yield windows
    finally:
        windows.shut_down()


def test_readme_command_serves_game_and_restart_keeps_score(windows):
    *setup_commands, start = find_readme_command("py -m venv .*").split("; ")
    for line in setup_commands:
        windows.run_command(line)
    with windows.run_server(start) as app:
        before = Player(app)
        before.throw("rock")
        score = before.get_tally()
    with windows.run_server(start) as app:
        after = Player(app)
        after.cookie = before.cookie
        assert after.get_tally() == score
    assert sum(score) == 1


def test_quick_tests_pass_and_skip_only_missing_features(windows):
    *setup_commands, test_command = convert_to_windows(
        find_readme_command("python3 .* pytest -n auto")
    ).split("; ")
    for line in setup_commands:
        windows.run_command(line)
    windows.run_command(f"{test_command} --junitxml report.xml")
    report = ElementTree.parse(windows.clone / "report.xml")
    for case in report.iterfind(".//testcase[skipped]"):
        if ".browser." not in case.get("classname"):  # Wine has no browser.
            assert case.find("skipped").get("message").startswith(WINDOWS_SKIP_PREFIX)
