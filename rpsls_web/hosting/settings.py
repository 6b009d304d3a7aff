"""Configuration: DEFAULTS, then RPSLS_* environment variables, then overrides."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from types import MappingProxyType
from typing import Any

from flask import Flask

from .keyfile import SettingsError, load_or_create_key

# These settings differ from the defaults of Flask and Flask-WTF.
DEFAULTS = MappingProxyType(
    {
        # No form of ours is near this size, and a huge one would slow the class.
        "MAX_CONTENT_LENGTH": 16 * 1024,
        # A score lasts for as long as browsers allow.
        "PERMANENT_SESSION_LIFETIME": timedelta(days=400),
        # Cookies ignore ports, and other Flask apps on localhost use "session".
        "SESSION_COOKIE_NAME": "rpsls",
        # A form on another site cannot play or quit in the player's name.
        "SESSION_COOKIE_SAMESITE": "Lax",
        # If every response set the cookie, a slow one could restore an old score.
        "SESSION_REFRESH_EACH_REQUEST": False,
        # Some browsers and proxies fail the check of the Referer against the Host.
        "WTF_CSRF_SSL_STRICT": False,
        # A page that was left open overnight still works: only its seal can go stale.
        "WTF_CSRF_TIME_LIMIT": None,
    }
)
KEY_LIST_HINT = (
    """a JSON list, which in a shell needs outer quotes: '["old1", "old2"]'"""
)


def get_instance_path() -> str | None:
    """Return RPSLS_INSTANCE_PATH as an absolute path, or None for Flask's default."""
    directory = os.environ.get("RPSLS_INSTANCE_PATH", "").strip()
    return str(Path(directory).absolute()) if directory else None


def configure(app: Flask, overrides: Mapping[str, Any]) -> None:
    """Populate `app.config`, and validate the settings that the manual documents."""
    config = app.config
    config.update(DEFAULTS)
    config.from_prefixed_env("RPSLS")
    # Flask parses variables as JSON, but a key is a string even if it looks like 1e5.
    for name in ("SECRET_KEY", "SECRET_KEY_FALLBACKS"):
        config[name] = os.environ.get(f"RPSLS_{name}")
    config.update(overrides)

    # "False" is not JSON, so it would be read as a string, which is truthy.
    if config["SESSION_COOKIE_SECURE"] not in (True, False):
        raise SettingsError(
            "Set RPSLS_SESSION_COOKIE_SECURE to true or false, in lower case."
        )
    if str(config["SESSION_COOKIE_SAMESITE"]).title() == "Strict":
        app.logger.warning(
            "With SESSION_COOKIE_SAMESITE=Strict, following a link from another site "
            "resets the player's score. Use Lax, which is the default."
        )
    set_secret_keys(app)


def set_secret_keys(app: Flask) -> None:
    """Set SECRET_KEY, SECRET_KEY_FALLBACKS and WTF_CSRF_SECRET_KEY on `app`."""
    fallback_setting = app.config["SECRET_KEY_FALLBACKS"]
    fallback_keys = parse_fallback_keys(fallback_setting or [])
    if fallback_keys == [fallback_setting] and "," in fallback_setting:
        app.logger.warning(
            "RPSLS_SECRET_KEY_FALLBACKS has a comma, but is read as one key. "
            f"For several, write {KEY_LIST_HINT}"
        )
    raw_key = app.config["SECRET_KEY"] or ""
    if not isinstance(raw_key, str | bytes):
        raise SettingsError("Set SECRET_KEY to a str or bytes value.")
    if not raw_key.strip():  # Treat it as unset: anybody could sign with a blank key.
        raw_key = load_or_create_key()
    # A key that is copied from a file includes its newline, so whitespace is stripped.
    # Existing cookies may be signed with the unstripped key, so that is a fallback.
    secret_key = raw_key.strip()
    key_variants = [
        variant for key in (*fallback_keys, raw_key) for variant in (key, key.strip())
    ]
    fallback_keys = [
        key for key in dict.fromkeys(key_variants) if key and key != secret_key
    ]
    app.config.update(SECRET_KEY=secret_key, SECRET_KEY_FALLBACKS=fallback_keys)
    # Flask-WTF ignores the fallbacks, but takes a list of keys, newest last.
    app.config.setdefault("WTF_CSRF_SECRET_KEY", [*fallback_keys, secret_key])


def parse_fallback_keys(setting: object) -> list[str | bytes]:
    """Return the keys in `setting`: a list, a JSON list or a single key."""
    # Flask would treat each character of a string as a secret key.
    if isinstance(setting, str):
        text = setting.strip()
        if not text.startswith("["):
            return [setting] if text else []
        with suppress(ValueError):
            setting = json.loads(text, strict=False)  # A key may contain a newline.
    if not isinstance(setting, list | tuple) or not all(map(is_valid_key, setting)):
        raise SettingsError(
            f"Set RPSLS_SECRET_KEY_FALLBACKS to a key, or {KEY_LIST_HINT}"
        )
    return list(setting)


def is_valid_key(value: object) -> bool:
    """Return whether `value` is a non-empty str or bytes."""
    return isinstance(value, str | bytes) and len(value) > 0
