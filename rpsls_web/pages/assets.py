"""Static files: their directories, MIME types and cache-busting URLs.

The templates add a *version* to each file's URL: one hash of all the files. A browser
can then cache a file for a year, and still gets the new one after an upgrade.
"""

import mimetypes
from functools import cache
from hashlib import sha256
from pathlib import Path

from flask import Flask, Response, current_app, request

from ..rules import RULE_SETS
from .board import render_layout_css

BOARD_LAYOUT_CSS = render_layout_css(RULE_SETS.values()).encode()
STATIC_ENDPOINTS = ("static", "send_layout_css")
CACHE_MAX_AGE_SECONDS = 365 * 24 * 60 * 60


def init_app(app: Flask) -> None:
    """Register /seats.css, the MIME types and the caching hook on `app`."""
    # Python reads these from the system, and Windows may map .js to text/plain.
    mimetypes.add_type("text/css", ".css")
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("image/svg+xml", ".svg")
    app.add_url_rule("/seats.css", view_func=send_layout_css)
    app.add_template_global(get_static_version)
    app.after_request(set_cache_control)


def find_asset_directory(name: str) -> Path:
    """Return the directory `name`: in bundled/ in a wheel, at the top of a clone."""
    package_directory = Path(__file__).resolve().parent.parent
    bundled_directory = package_directory / "bundled"
    if bundled_directory.is_dir():
        return bundled_directory / name
    return package_directory.parent / name


def send_layout_css() -> Response:
    """Send the board layout as a stylesheet, since the CSP forbids inline styles."""
    return Response(
        BOARD_LAYOUT_CSS, mimetype="text/css", headers={"Cache-Control": "no-cache"}
    )


def set_cache_control(response: Response) -> Response:
    """Make a static file cacheable, but only under the current version."""
    is_static_file = request.endpoint in STATIC_ENDPOINTS and response.status_code < 400
    # During an upgrade, a browser could otherwise cache the other release's file.
    if is_static_file and request.args.get("v") == get_static_version():
        response.headers["Cache-Control"] = f"public, max-age={CACHE_MAX_AGE_SECONDS}"
    return response


def get_static_version() -> str:
    """Return the hash of the static files. Only debug mode recomputes it."""
    if current_app.debug:
        hash_files.cache_clear()
    return hash_files(current_app.static_folder)


@cache
def hash_files(directory: str) -> str:
    """Hash the layout CSS and all files in `directory`. No request can name a path."""
    paths = sorted(path for path in Path(directory).rglob("*") if path.is_file())
    content = BOARD_LAYOUT_CSS + b"".join(map(Path.read_bytes, paths))
    return sha256(content).hexdigest()[:10]
