"""Request hooks: validate each request, and add headers to each response."""

from urllib.parse import quote

from flask import Flask, Response, abort, g, request
from flask_wtf.csrf import CSRFError

from ..cookie import store
from .errors import MissingCookieError

MAX_URL_LENGTH = 4 * 1024  # gunicorn allows about as much.
# The policy has no form-action. With it, Chromium would silently block any form that a
# school's network redirects to a sign-in on another site.
CONTENT_SECURITY_POLICY = "default-src 'self'; object-src 'none'; base-uri 'none'"


def init_app(app: Flask) -> None:
    """Register the `before_request` and `after_request` hooks on `app`."""
    app.before_request(check_url_length)
    app.before_request(load_game)
    app.after_request(add_security_headers)


def check_url_length() -> None:
    """Abort with 414 if the path and query exceed MAX_URL_LENGTH."""
    if len(quote(request.path)) + len(request.query_string) > MAX_URL_LENGTH:
        abort(414)


def load_game() -> None:
    """Set `g.saved`, and reject a POST that the game's pages would not send."""
    if request.blueprint != "game" or request.method == "OPTIONS":
        return  # Only a request for one of the game's views may start a game.
    saved = store.load()
    if request.method not in ("GET", "HEAD"):
        check_body()
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            raise CSRFError("The browser says that the form is from another site.")
        # A POST never starts a game. A cross-site POST arrives without the
        # cookie, and a new cookie in the response would replace the player's.
        if not saved:
            raise MissingCookieError
    g.saved = saved or store.create_state()


def check_body() -> None:
    """Abort with 413 if the body is too large, or 400 if a field has no name."""
    request.get_data()
    # A body without Content-Length is silently truncated at the limit, and half a form
    # would be played. Reading one more byte raises the 413.
    request.stream.read(1)
    if None in request.form:  # Flask-WTF would raise an exception for it.
        abort(400)


def is_fetch_request() -> bool:
    """Return whether game.js sent this request, to update the page in place."""
    return request.headers.get("X-Requested-With") == "game.js"


def add_security_headers(response: Response) -> Response:
    """Forbid framing, MIME sniffing, inline code and caching, unless a view opts in."""
    headers = response.headers
    # A browser obeys frame-ancestors, and would ignore the view's X-Frame-Options.
    frame_ancestors = "" if "X-Frame-Options" in headers else "; frame-ancestors 'none'"
    headers.setdefault(
        "Content-Security-Policy", CONTENT_SECURITY_POLICY + frame_ancestors
    )
    headers.setdefault("Referrer-Policy", "same-origin")
    headers.setdefault("X-Content-Type-Options", "nosniff")
    headers.setdefault("X-Frame-Options", "DENY")
    if request.blueprint == "game" or response.status_code >= 400:
        headers.setdefault("Cache-Control", "no-store")
    return response
