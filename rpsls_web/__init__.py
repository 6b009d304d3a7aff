"""Rock-Paper-Scissors-Lizard-Spock against the computer, in a browser."""

from collections.abc import Mapping
from typing import Any

from flask import Flask
from flask_wtf import CSRFProtect

from . import views
from .cookie import store
from .hosting import settings
from .learner import Learner
from .pages import assets, errors, guards, templating
from .rules import CLASSIC, RPSLS, Throw, name_to_number, number_to_name, rpsls

__all__ = (
    "CLASSIC",
    "RPSLS",
    "Learner",
    "Throw",
    "create_app",
    "name_to_number",
    "number_to_name",
    "rpsls",
)
__version__ = "3.4.0"


def create_app(config: Mapping[str, Any] | None = None) -> Flask:
    """Create the WSGI app. `config` overrides the RPSLS_* environment variables."""
    app = Flask(
        __name__,
        template_folder=assets.find_asset_directory("templates"),
        static_folder=assets.find_asset_directory("static"),
        instance_path=settings.get_instance_path(),
    )
    settings.configure(app, config or {})
    app.session_interface = store.CookieInterface()
    templating.init_app(app)
    # Register the guards first, or CSRFProtect reports a missing cookie as a bad token.
    guards.init_app(app)
    CSRFProtect(app)
    app.register_blueprint(views.BLUEPRINT)
    errors.init_app(app)
    assets.init_app(app)
    return app
