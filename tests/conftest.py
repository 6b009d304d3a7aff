"""The tests' environment and fixtures, and the --fail-on-skip flag that CI uses."""

import gc
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from platformdirs import user_state_path
from support.player import Player, make_app
from support.readme_commands import ROOT
from support.servers import run_server

from rpsls_web.rules import RuleSet, Throw


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="a skip is a failure")


def pytest_configure(config):
    """Set the environment before a test file is imported, as one may create an app."""
    # On Windows, the workers of `-n auto` would misread a path with an accent in it.
    os.environ["PYTHONIOENCODING"] = "utf-8"
    for name in [name for name in os.environ if name.startswith("RPSLS_")]:
        del os.environ[name]
    # Every app and server gets a copy of instance/, where a student keeps a database.
    temporary_directory = TemporaryDirectory(ignore_cleanup_errors=True)
    config.add_cleanup(temporary_directory.cleanup)
    os.environ["RPSLS_INSTANCE_PATH"] = instance_path = str(
        Path(temporary_directory.name, "instance")
    )
    if (ROOT / "instance").is_dir():
        shutil.copytree(ROOT / "instance", instance_path)


def pytest_collection_finish():
    # Parsed pages have many reference cycles, and each garbage collection would also
    # traverse all the imported modules.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome = "failed"
    return report


@pytest.fixture
def key_file(tmp_path, monkeypatch):
    """The key file's temporary path, for this process and its subprocesses."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(tmp_path / "state"))
    path = user_state_path("rpsls-web", appauthor=False) / "secret-key"
    assert tmp_path in path.parents, "A test must never touch the user's own key"
    return path


@pytest.fixture(scope="session")
def app():
    return make_app()


@pytest.fixture
def player(app):
    return Player(app)


@pytest.fixture(scope="session")
def url():
    with run_server() as url:
        yield url


@pytest.fixture
def stub_computer_throw(monkeypatch):
    """Return a function that makes the Random opponent always throw `name`."""

    def set_throw(name):
        monkeypatch.setattr(
            RuleSet, "choose_random_throw", lambda *_: Throw[name.upper()]
        )

    return set_throw
