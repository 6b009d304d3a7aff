"""Notices and flashed messages, which appear at the top of a page.

The game's redirects identify a notice by the `notice` query parameter. Reading a flash
sets the cookie, so a slow response could overwrite a newer score with an older one. The
game therefore flashes nothing itself, though it renders what other code flashes.
"""

from types import MappingProxyType
from typing import Any

from flask import g, get_flashed_messages, request

from .guards import is_fetch_request

NOTICES = MappingProxyType(
    {
        "stale": "Your last press was out of date, so it did not play. "
        "This is the game as it stands.",
        "other-match": "That page was from another game or match, so nothing changed.",
    }
)
INVALID_COOKIE_NOTICE = "An earlier game could not be opened, so this is a new one."


def get_current_notice() -> str | None:
    """Return the notice that the query names, or else one for a rejected cookie."""
    notice = NOTICES.get(request.args.get("notice", ""))
    return notice or (INVALID_COOKIE_NOTICE if g.cookie_errors else None)


def get_visible_flashes() -> list[Any]:
    """Return the flashed messages, unless this response will be discarded."""
    # After a redirect, game.js discards the response and navigates to its URL.
    return (
        [] if is_fetch_request() and request.method == "GET" else get_flashed_messages()
    )
