"""Error handlers. Each page explains, links back, and leaves the cookie alone."""

from types import MappingProxyType
from typing import Any

from flask import Flask, Response, current_app, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import (
    BadHost,
    BadRequest,
    HTTPException,
    InternalServerError,
    MethodNotAllowed,
    NotFound,
    RequestEntityTooLarge,
    RequestURITooLarge,
    SecurityError,
)

from ..cookie import store
from ..game import Options


class MissingCookieError(BadRequest):
    """A form was submitted without a valid cookie, so it has no game to apply to."""


class UnknownGameError(NotFound):
    """The URL names a game whose history is not in this cookie."""


# The icon name, heading and message for an error without a custom description.
ERROR_MESSAGES = MappingProxyType(
    {
        BadRequest: (
            "paper",
            "That request made no sense",
            "The game could not read it, so nothing was scored.",
        ),
        NotFound: ("lizard", "Lizard eats page", "There is no page at this address."),
        UnknownGameError: (
            "paper",
            "Those rounds are not kept",
            "That link is for another game. Only this game and your last one are kept.",
        ),
        # Most often, someone has typed /quit into the address bar.
        MethodNotAllowed: (
            "spock",
            "That does not work here",
            "Use the game’s own buttons instead.",
        ),
        RequestEntityTooLarge: (
            "rock",
            "That was too much",
            "The request was too long for the game, so nothing changed.",
        ),
        RequestURITooLarge: (
            "rock",
            "That was too much",
            "The address was too long for the game, so nothing changed.",
        ),
        InternalServerError: (
            "scissors",
            "Something went wrong",
            "The fault is the game’s, not yours. Try again.",
        ),
    }
)


def init_app(app: Flask) -> None:
    """Register handlers by class. One by status code would override a student's."""
    app.register_error_handler(MissingCookieError, handle_missing_cookie)
    app.register_error_handler(CSRFError, handle_csrf_error)
    app.register_error_handler(HTTPException, handle_http_error)


def handle_missing_cookie(error: HTTPException) -> Response:
    """Explain why a form has no valid cookie: rejected, HTTPS-only or absent."""
    is_plain_http = (request.origin or request.scheme).split(":")[0] == "http"
    if g.cookie_errors:
        message = (
            "Your saved game could not be opened, so nothing was scored. The server’s "
            "key may have changed."
        )
    elif current_app.config["SESSION_COOKIE_SECURE"] and is_plain_http:
        message = (
            "This game sends its cookie over HTTPS only, and this page is plain HTTP, "
            "so nothing was scored. Use its https:// address, or ask the host to turn "
            "off RPSLS_SESSION_COOKIE_SECURE."
        )
    else:
        message = (
            "The cookie that holds your score is missing, so nothing was scored. "
            "Allow cookies for this site, then press “Back to the game”."
        )
    # No cookie has stored the form's options, so the link back carries them.
    options: dict[str, Any] = {name: request.form.get(name) for name in Options._fields}
    back_url = url_for("game.show_menu", **options)
    return render_error_page(
        error, "sealed", "The game needs its cookie", message, back_url
    )


def handle_csrf_error(error: HTTPException) -> Response:
    """Log and explain a form that is cross-site, or has a missing or stale token."""
    current_app.logger.warning(
        "%s rejected a form: %s", request.endpoint, error.description
    )
    message = "It came from an old page or from another site, so nothing was scored."
    heading = "That press did not work"
    return render_error_page(
        error, "sealed", heading, message, reason=error.description
    )


def handle_http_error(error: HTTPException) -> ResponseReturnValue:
    """Render a custom description, as from `abort(403, "Why")`, or else a default."""
    if error.response is not None:
        return error
    # `url_for` fails on a bad host, so no page can be rendered for any error.
    if isinstance(request.routing_exception, BadHost | SecurityError):
        return Response("This host name is refused.\n", 400, mimetype="text/plain")
    if error.code == 500:
        g.setdefault("saved", None)  # If loading failed, the page would fail too.
    if type(error) in ERROR_MESSAGES and "description" not in vars(error):
        return render_error_page(error, *ERROR_MESSAGES[type(error)])
    return render_error_page(error, "paper", error.name, error.description or "")


def render_error_page(
    error: HTTPException,
    icon_name: str,
    heading: str,
    message: str,
    back_url: str | None = None,
    reason: str | None = None,
) -> Response:
    """Render error.html for `error`, with the Quit form if the session has a game."""
    saved = g.saved if "saved" in g else store.load()
    page = render_template(
        "error.html",
        game=saved and saved.game,
        error=error,
        icon_name=icon_name,
        heading=heading,
        notice=message,
        back_url=back_url or url_for("game.play"),
        reason=reason,
    )
    return Response(page, error.code, error.get_headers())
