"""Load and save the game in the session cookie. packing.py defines its format.

A cookie that cannot be verified and decoded is left unchanged. It may belong to another
instance of the game on this host, or be signed with a key that the host will restore.
So the game has three cookie names, and uses one that is available.
"""

import secrets
import time
from typing import Any

from flask import Flask, Request, current_app, g, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf
from itsdangerous import BadData, SignatureExpired

from ..game import Game
from . import packing
from .saved import SavedState

COOKIE_NAME_SUFFIXES = ("", "-spare", "-spare-2")


class CookieInterface(SecureCookieSessionInterface):
    """Flask's signed session cookie, under one of three names."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession:
        """Select the cookie to use, and set `g.cookie_name` and `g.cookie_errors`."""
        base_name = app.config["SESSION_COOKIE_NAME"]
        names = [base_name + suffix for suffix in COOKIE_NAME_SUFFIXES]
        decoded, errors = {}, []
        for name in filter(request.cookies.get, names):
            try:
                decoded[name] = self.decode_cookie(app, request.cookies[name])
            except (BadData, packing.UnsupportedCookieError) as error:
                errors.append(f"{name}: {error}")

        played_names = [
            name for name in decoded if packing.has_played_game(decoded[name])
        ]
        valid_names = list(decoded)
        unused_names = [name for name in names if not request.cookies.get(name)]
        name_to_overwrite = names[-1]
        names_by_priority = [
            *played_names,
            *valid_names,
            *unused_names,
            name_to_overwrite,
        ]
        g.cookie_name = names_by_priority[0]
        g.cookie_errors = [] if played_names else errors
        return self.session_class(decoded.get(g.cookie_name))

    def get_cookie_name(self, app: Flask) -> str:
        """Return the name that `open_session` selected, so Flask saves under it."""
        return g.get("cookie_name") or super().get_cookie_name(app)

    def decode_cookie(self, app: Flask, cookie: str) -> dict[str, Any]:
        """Verify and decode `cookie`. Raise BadData or UnsupportedCookieError."""
        serializer = self.get_signing_serializer(app)
        assert serializer, "settings.configure sets SECRET_KEY on every app"
        # Flask's own check, with `max_age`, also rejects a future timestamp. A server
        # with a slow clock would then reject another server's cookie.
        values, signed_at = serializer.loads(cookie, return_timestamp=True)
        age_seconds = int(time.time() - signed_at.timestamp())
        if age_seconds > app.permanent_session_lifetime.total_seconds():
            raise SignatureExpired("older than PERMANENT_SESSION_LIFETIME")
        return packing.upgrade_format(values)


def load() -> SavedState | None:
    """Return the session's state, or None if the session has no game."""
    return packing.unpack_state(session) if packing.has_game(session) else None


def create_state() -> SavedState:
    """Save and return a browser's first game, and generate its CSRF token."""
    if g.cookie_errors:
        current_app.logger.warning(
            "Started a new game, because a session cookie was rejected: %s",
            g.cookie_errors,
        )
    saved = SavedState(Game.new(generate_game_id()))
    session.permanent = True
    generate_csrf()
    save(saved)
    return saved


def save(saved: SavedState) -> None:
    """Write `saved` to the session, preserving the CSRF token and other keys."""
    session.update(packing.pack_state(saved))


def generate_game_id() -> str:
    """Return a unique id, so that no two games share their RNG seeds."""
    # A spreadsheet would parse an all-digit id as a number, and round it.
    return secrets.choice("abcdef") + secrets.token_hex(12)[1:]
