"""The secret key, and settings from the environment."""

import os
from pathlib import Path
from threading import Timer

import pytest
from support.player import Player, tally
from support.readme_commands import ROOT
from support.skip_markers import skip_on_windows

from rpsls_web import create_app
from rpsls_web.hosting.keyfile import SettingsError, create_key
from rpsls_web.hosting.settings import get_instance_path


def test_key_file_is_created_once_and_reused(key_file):
    before = Player(create_app())
    before.throw_to("win")
    assert list(key_file.parent.iterdir()) == [key_file]
    after = Player(create_app())
    after.cookie = before.cookie
    assert after.get_tally() == (1, 0, 0)


@skip_on_windows(missing_feature="permission bits")
def test_key_file_has_mode_600(key_file):
    create_app()
    assert key_file.stat().st_mode & 0o777 == 0o600


def test_new_key_file_has_different_key(key_file):
    first = create_app().secret_key
    key_file.unlink()
    assert create_app().secret_key != first


def test_existing_key_file_is_loaded_and_never_overwritten(key_file):
    key_file.parent.mkdir(parents=True)
    key_file.write_bytes(b"0123456789abcdef" * 4 + b"\n")
    create_key(key_file)  # As a worker that lost the race would.
    assert create_app().secret_key == "0123456789abcdef" * 4


@pytest.mark.parametrize("content", [b"", b"abc123", b"\xff" * 64])
def test_corrupt_key_file_is_reported_and_left_unchanged(
    key_file, content, monkeypatch
):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    key_file.parent.mkdir(parents=True)
    key_file.write_bytes(content)
    with pytest.raises(SettingsError, match=r"secret-key is corrupt.*delete it"):
        create_app()
    assert key_file.read_bytes() == content


def test_unwritable_state_directory_raises_settings_error(key_file):
    key_file.parent.parent.mkdir(parents=True)
    key_file.parent.write_text("a file in its place stops even root")
    with pytest.raises(SettingsError, match="writable, or set RPSLS_SECRET_KEY"):
        create_app()


@pytest.mark.parametrize("key", ["words", "12345", "1e5", "true", "null", '"quoted"'])
def test_key_from_environment_is_not_parsed_as_json(key_file, monkeypatch, key):
    monkeypatch.setenv("RPSLS_SECRET_KEY", key)
    assert create_app().secret_key == key
    assert create_app({"SECRET_KEY": b"given"}).secret_key == b"given"
    assert not key_file.exists()


@pytest.mark.parametrize(
    ("text", "keys"),
    [("old", ["old"]), ("123", ["123"]), ('["a", "b"]', ["a", "b"]), ("", [])],
)
def test_fallbacks_accept_single_key_or_json_list(monkeypatch, text, keys):
    monkeypatch.setenv("RPSLS_SECRET_KEY_FALLBACKS", text)
    assert create_app({"SECRET_KEY": "new"}).config["SECRET_KEY_FALLBACKS"] == keys


def start_with_keys(monkeypatch, key, fallbacks=""):
    """Return a Player of an app that is created with these two variables."""
    monkeypatch.setenv("RPSLS_SECRET_KEY", key)
    monkeypatch.setenv("RPSLS_SECRET_KEY_FALLBACKS", fallbacks)
    return Player(create_app())


def start_with_unstripped_key(text):
    """Return a Player of an app that signs with exactly `text`, as release 3.0 did."""
    app = create_app({"SECRET_KEY": "unused"})
    app.config.update(SECRET_KEY=text, WTF_CSRF_SECRET_KEY=text)
    return Player(app)


def assert_game_continues(before, after):
    """Assert that a score and an open form carry over from `before` to `after`."""
    before.throw_to("win")
    form = before.get_form("/play")
    after.cookie = before.cookie
    assert after.get_tally() == (1, 0, 0)
    assert sum(tally(after.send("/play", form, throw="rock"))) == 2


PADDED_KEY_TEMPLATES = ("{}\n", "{}\r", "{}\r\n", " {}\t", "{}\xa0")


@pytest.mark.parametrize("template", PADDED_KEY_TEMPLATES)
def test_key_with_whitespace_equals_key_file_key(key_file, monkeypatch, template):
    before = Player(create_app())
    after = start_with_keys(monkeypatch, template.format(key_file.read_text().strip()))
    assert_game_continues(before, after)
    without_variables = start_with_keys(monkeypatch, "")
    without_variables.cookie = after.cookie
    assert sum(without_variables.get_tally()) == 2


@pytest.mark.parametrize(
    "fallbacks", ["old\n", " old\r", '["a", "old\\n"]', '["old\r", "a"]', ' ["old"]\n']
)
def test_fallback_with_whitespace_equals_stripped_key(monkeypatch, fallbacks):
    before = start_with_keys(monkeypatch, "old")
    assert_game_continues(before, start_with_keys(monkeypatch, "new", fallbacks))


@pytest.mark.parametrize(
    ("signed_with", "variables"),
    [
        ("old\n", ["old\n"]),
        ("old\n", ["new", "old\n"]),
        ("old\r", ["new", '["a", "old\\r"]']),
        ("\r", ["\r", '["\\r"]']),
        (" ", ["", '[" "]']),
    ],
)
def test_cookie_signed_with_unstripped_key_is_accepted(
    key_file, monkeypatch, signed_with, variables
):
    assert_game_continues(
        start_with_unstripped_key(signed_with), start_with_keys(monkeypatch, *variables)
    )


@pytest.mark.parametrize("blank", ["\r", " ", "\t\r\n", "\xa0"])
def test_blank_key_variable_is_treated_as_unset(key_file, monkeypatch, blank):
    forger, unset = start_with_unstripped_key(blank), Player(create_app())
    forger.throw_to("win")
    assert_game_continues(unset, start_with_keys(monkeypatch, blank, blank))
    player = start_with_keys(monkeypatch, blank, blank)
    player.cookie = forger.cookie
    assert player.get_tally() == (0, 0, 0)


@pytest.mark.parametrize("unquoted_list", ["[old1,", "[old1, old2]"])
def test_unquoted_fallback_list_error_mentions_outer_quotes(monkeypatch, unquoted_list):
    with pytest.raises(SettingsError, match=r"""outer quotes: '\["old1", "old2"\]'"""):
        start_with_keys(monkeypatch, "new", unquoted_list)


@pytest.mark.parametrize("text", ["{}/data", "data", " data\r"])
def test_instance_path_variable_is_made_absolute(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RPSLS_INSTANCE_PATH", text.format(tmp_path))
    assert get_instance_path() == str(tmp_path / "data")


@pytest.mark.parametrize("blank", ["", " \r"])
def test_blank_instance_path_uses_flask_default(monkeypatch, blank):
    monkeypatch.setenv("RPSLS_INSTANCE_PATH", blank)
    assert get_instance_path() is None


def test_suite_does_not_use_real_instance_directory(app):
    assert Path(app.instance_path) != ROOT / "instance"


def test_secure_cookie_variable_is_parsed_as_boolean(monkeypatch):
    monkeypatch.setenv("RPSLS_SESSION_COOKIE_SECURE", "true")
    assert create_app({"SECRET_KEY": "key"}).config["SESSION_COOKIE_SECURE"] is True


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("RPSLS_SESSION_COOKIE_SECURE", "False"),
        ("RPSLS_SECRET_KEY_FALLBACKS", "[old]"),
        ("RPSLS_SECRET_KEY_FALLBACKS", "[1]"),
        ("RPSLS_SECRET_KEY_FALLBACKS", '[""]'),
    ],
)
def test_ambiguous_setting_raises_settings_error(monkeypatch, name, text):
    monkeypatch.setenv(name, text)
    with pytest.raises(SettingsError, match=name):
        create_app({"SECRET_KEY": "key"})


def test_valid_flask_settings_are_accepted_from_environment(monkeypatch):
    monkeypatch.setenv("RPSLS_MAX_CONTENT_LENGTH", "32000")
    monkeypatch.setenv("RPSLS_PERMANENT_SESSION_LIFETIME", "3600")
    monkeypatch.setenv("RPSLS_TRUSTED_HOSTS", '["localhost"]')
    monkeypatch.setenv("RPSLS_SESSION_COOKIE_SAMESITE", "strict")
    player = Player(create_app({"SECRET_KEY": "key"}))
    player.throw_to("win")
    assert player.get_tally() == (1, 0, 0)


@pytest.mark.parametrize(
    ("text", "should_warn"), [("abc,def", True), ('["a,b", "c"]', False)]
)
def test_fallback_with_comma_is_one_key_and_logs_warning(
    monkeypatch, caplog, text, should_warn
):
    monkeypatch.setenv("RPSLS_SECRET_KEY_FALLBACKS", text)
    keys = create_app({"SECRET_KEY": "new"}).config["SECRET_KEY_FALLBACKS"]
    assert (keys == [text]) is ('["old1", "old2"]' in caplog.text) is should_warn
    assert "abc" not in caplog.text


def test_worker_waits_for_key_file_being_written(key_file):
    key_file.parent.mkdir(parents=True)
    key_file.touch()
    Timer(0.05, key_file.write_text, ["ab" * 32]).start()
    assert create_app().secret_key == "ab" * 32


def test_full_disk_leaves_no_key_file(key_file, monkeypatch):
    original_open = os.open

    def open_read_only(path, flags, mode):
        """Simulate a full disk: the file is created, but every write fails."""
        return original_open(path, flags & ~os.O_WRONLY, mode)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", open_read_only)
        with pytest.raises(SettingsError, match="Cannot store the secret key"):
            create_app()
    assert list(key_file.parent.iterdir()) == []


@pytest.mark.parametrize(
    ("same_site", "should_warn"), [("strict", True), ("Lax", False)]
)
def test_strict_same_site_logs_warning(caplog, same_site, should_warn):
    create_app({"SECRET_KEY": "key", "SESSION_COOKIE_SAMESITE": same_site})
    assert ("resets the player's score" in caplog.text) is should_warn
