"""A student's added page gets Flask and Flask-WTF behavior as documented."""

from datetime import UTC, date, datetime
from types import MappingProxyType
from uuid import UUID

import pytest
from flask import (
    Blueprint,
    Response,
    abort,
    flash,
    get_flashed_messages,
    redirect,
    render_template_string,
    send_from_directory,
    session,
    url_for,
)
from flask_wtf import FlaskForm
from markupsafe import Markup
from support.player import (
    FETCH_HEADERS,
    Player,
    fields,
    get_alert_text,
    make_app,
    parse_html,
    words,
)
from werkzeug.exceptions import HTTPException
from wtforms import BooleanField, SelectMultipleField, StringField

from rpsls_web import views
from rpsls_web.forms import GameForm
from rpsls_web.game import Game

BASE_TEMPLATE = "{% extends 'base.html' %}"
FORM_TEMPLATE = "<form action=/added>{{ form.hidden_tag() }}</form>"


@pytest.fixture(params=["its own blueprint", "the game's blueprint"])
def add_view(request):
    """Return a function that adds a view to a new app, and returns a Player for it."""

    def add_view(view, path="/added"):
        app, methods = make_app(), ["GET", "POST", "PUT"]
        if request.param == "its own blueprint":
            blueprint = Blueprint("own", __name__)
            blueprint.add_url_rule(path, "added", view, methods=methods)
            app.register_blueprint(blueprint)
        else:
            # The endpoint's prefix determines `request.blueprint`.
            app.add_url_rule(
                path, f"{views.BLUEPRINT.name}.added", view, methods=methods
            )
        return Player(app)

    return add_view


def test_fields_error_explains_how_to_find_form_without_action(add_view):
    form = "<form method=post><input type=hidden name=next value=/score></form>"
    page = add_view(lambda: f"<form action=/quit></form>{form}").visit("/added")
    with pytest.raises(AssertionError, match=r"action '/added'.*fields\(page, None\)"):
        fields(page, "/added")
    assert fields(page, None) == {"next": "/score"}


def increment_counter():
    session["n"] = session.get("n", 0) + 1
    return str(session["n"])


def test_custom_session_key_survives_new_game_throw_and_quit(add_view):
    player = add_view(increment_counter)
    counts = [player.client.get("/added").text for _ in range(4)]
    assert player.visit("/").find(role="alert") is None
    player.throw_to("win")
    counts.append(player.client.get("/added").text)
    assert player.get_tally() == (1, 0, 0)
    player.quit_game()
    counts.append(player.client.get("/added").text)
    assert counts == ["1", "2", "3", "4", "5", "6"]
    assert player.client.get_cookie("rpsls-spare") is None


def test_session_without_game_does_not_replace_or_hide_game(add_view):
    player = add_view(increment_counter)
    other_player = Player(make_app(SECRET_KEY="previous"))
    other_player.throw_to("win")
    player.cookie = other_player.cookie
    assert [player.client.get("/added").text for _ in range(2)] == ["1", "2"]
    assert player.cookie == other_player.cookie

    returning_player = Player(make_app(SECRET_KEY_FALLBACKS=["previous"]))
    returning_player.session_data = {"n": 1}
    returning_player.client.set_cookie("rpsls-spare", other_player.cookie)
    assert returning_player.get_tally() == (1, 0, 0)


def test_session_clear_at_login_resets_game_and_keeps_login(add_view):
    def log_in():
        if "user_id" in session:
            return "known"
        session.clear()
        session["user_id"] = 1
        return "new"

    player = add_view(log_in)
    player.throw("rock")
    assert [player.client.get("/added").text for _ in range(2)] == ["new", "known"]
    assert player.visit("/").find(role="alert") is None
    assert player.get_tally() == (0, 0, 0)


@pytest.mark.parametrize(
    "value",
    [(1, 2), b"\xff", datetime(2026, 1, 1, tzinfo=UTC), UUID(int=1), Markup("<b>")],
    ids=lambda value: type(value).__name__,
)
def test_session_round_trips_flask_tagged_types(add_view, value):
    player = add_view(lambda: repr(session.setdefault("kept", [value])))
    player.visit("/added")
    player.throw("rock")
    assert player.client.get("/added").text == repr([value])


def test_session_serializes_date_as_http_date_string(add_view):
    player = add_view(lambda: str(session.setdefault("day", date(2027, 1, 2))))
    player.visit("/added")
    assert player.client.get("/added").text == "Sat, 02 Jan 2027 00:00:00 GMT"


MESSAGES = ("Saved", "<b>José</b> {{ 7 * 7 }}")


def flash_twice():
    for message in MESSAGES:
        flash(message)
    return "flashed"


def get_notices(page):
    return tuple(map(words, page.select("#notices p")))


@pytest.mark.parametrize("path", ["/", "/play", "/score", "/goodbye"])
def test_flashes_render_once_escaped_on_next_non_error_page(add_view, path):
    player = add_view(flash_twice)
    player.visit("/added")
    player.client.get("/favicon.ico")  # Flask-Login writes to a new session, once.
    assert "Set-Cookie" not in player.client.get("/favicon.ico").headers
    assert get_notices(player.visit(path)) == MESSAGES
    second_response = player.client.get(path)
    assert (
        get_notices(parse_html(second_response)),
        second_response.headers.get("Set-Cookie"),
    ) == ((), None)


def test_flash_during_round_renders_with_that_round(player, monkeypatch):
    def play_with_flash(game, throw, computer, original_play=Game.play):
        flash(f"Thrown: {throw}")
        return original_play(game, throw, computer)

    monkeypatch.setattr(Game, "play", play_with_flash)
    pages = [*map(player.throw_via_fetch, ["rock", "paper"]), player.throw("lizard")]
    messages = [[n for n in get_notices(page) if "Thrown" in n] for page in pages]
    assert messages == [["Thrown: rock"], ["Thrown: paper"], ["Thrown: lizard"]]
    assert get_notices(player.visit("/play")) == ()


def test_flash_survives_redirect_followed_by_fetch(add_view):
    player = add_view(flash_twice)
    player.visit("/added")
    player.client.get("/play?notice=stale", headers=FETCH_HEADERS)
    stale, *flashed = get_notices(player.visit("/play?notice=stale"))
    assert ("out of date" in stale, flashed) == (True, list(MESSAGES))


def test_view_can_read_flashes_with_categories(add_view):
    def read_flashes():
        messages = get_flashed_messages(with_categories=True)
        flash("Saved")
        return repr(messages)

    player = add_view(read_flashes)
    messages = [player.client.get("/added").text for _ in range(3)]
    assert messages == ["[]", "[('message', 'Saved')]", "[('message', 'Saved')]"]


def test_session_is_saved_on_error_status(add_view):
    player = add_view(lambda: (increment_counter(), 500))
    assert [player.client.get("/added").text for _ in range(2)] == ["1", "2"]


class NameForm(FlaskForm):
    name = StringField()
    pets = SelectMultipleField(choices=["cat", "dog", "fish"])


def handle_form():
    form = NameForm()
    if form.validate_on_submit():
        return {"name": form.name.data, "pets": form.pets.data}
    return render_template_string(FORM_TEMPLATE, form=form)


FORM_DATA = MappingProxyType({"name": "you", "pets": ["cat", "fish"]})


def test_multi_value_form_validates_in_new_session(add_view):
    player = add_view(handle_form)
    form = fields(player.visit("/added"), "/added") | FORM_DATA
    assert player.client.post("/added", data=form).json == FORM_DATA


def test_game_form_subclass_renders_field_defaults(add_view):
    class GreetForm(GameForm):
        greet = BooleanField(default=True)

    assert (
        add_view(lambda: GreetForm().greet()).visit("/added").input.has_attr("checked")
    )


@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_json_request_is_accepted_with_csrf_header(add_view, method):
    player = add_view(handle_form)
    token = fields(player.visit("/added"), "/added")["csrf_token"]
    request = {"method": method, "json": dict(FORM_DATA)}
    response = player.client.open("/added", headers={"X-CSRFToken": token}, **request)
    assert response.json == FORM_DATA
    assert player.client.open("/added", **request).status_code == 400


@pytest.mark.parametrize("method", ["POST", "PUT", "OPTIONS"])
def test_request_without_cookie_does_not_set_cookie(add_view, method):
    response = add_view(handle_form).client.open("/added", method=method)
    assert response.status_code == (200 if method == "OPTIONS" else 400)
    assert "Set-Cookie" not in response.headers


@pytest.mark.parametrize("status", [400, 403, 404, 405, 413, 500])
def test_abort_description_is_rendered_escaped(add_view, status):
    response = add_view(
        lambda: abort(status, description="Teachers <b>only")
    ).client.get("/added")
    assert (response.status_code, get_alert_text(parse_html(response))) == (
        status,
        "Teachers <b>only",
    )


def test_abort_without_description_renders_status_name(add_view):
    assert (
        parse_html(add_view(lambda: abort(403)).client.get("/added")).h1.text
        == "Forbidden"
    )


def test_abort_with_response_returns_that_response(add_view):
    player = add_view(lambda: abort(403, response=Response("Mine", 403)))
    assert player.client.get("/added").text == "Mine"


@pytest.mark.parametrize("status", [404, 405, 500])
def test_custom_http_exception_handler_receives_all_errors(add_view, status):
    player = add_view(lambda: abort(status))
    player.app.register_error_handler(HTTPException, lambda error: {"code": error.code})
    assert player.client.get("/added").json == {"code": status}


def test_trailing_slash_follows_flask_routing(add_view):
    with_slash = add_view(increment_counter, "/added/")
    without_slash = add_view(increment_counter, "/added")
    assert with_slash.client.get("/added").location == "http://localhost/added/"
    assert without_slash.client.get("/added/").status_code == 404


def test_send_from_directory_keeps_no_cache_header(add_view, tmp_path):
    (tmp_path / "marks.txt").write_text("10")
    player = add_view(lambda: send_from_directory(tmp_path, "marks.txt"))
    with player.client.get("/added") as response:
        assert response.headers["Cache-Control"] == "no-cache"


def test_static_url_has_no_version_parameter(add_view):
    player = add_view(lambda: url_for("static", filename="style.css"))
    assert player.client.get("/added").text == "/static/style.css"


def test_template_preserves_whitespace_after_tag(add_view):
    player = add_view(lambda: render_template_string("{% if 1 %}two{% endif %}\nwords"))
    assert player.client.get("/added").text == "two\nwords"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("Content-Security-Policy", "img-src data:"),
        ("Referrer-Policy", "no-referrer"),
        ("X-Frame-Options", "SAMEORIGIN"),
        ("Cache-Control", "max-age=60"),
    ],
)
def test_view_header_overrides_default_header(add_view, name, value):
    headers = add_view(lambda: ("", {name: value})).client.get("/added").headers
    assert headers.getlist(name) == [value]
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_csp_omits_frame_ancestors_if_view_sets_frame_options(add_view):
    player = add_view(lambda: ("", {"X-Frame-Options": "SAMEORIGIN"}))
    policy = player.client.get("/added").headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "frame-ancestors" not in policy


def test_base_template_does_not_shadow_version_or_title_field(add_view):
    class PostForm(FlaskForm):
        title = StringField()

    main = "{% block main %}<h1>{{ version }}</h1>{{ form.title() }}{% endblock %}"
    main += '{% block head %}<meta name="v" content="{{ version }}">{% endblock %}'
    page = add_view(
        lambda: render_template_string(
            BASE_TEMPLATE + main, version="1.0", form=PostForm()
        )
    ).visit("/added")
    assert (words(page.h1), page.find(id="title").name) == ("1.0", "input")
    assert page.select_one("meta[name=v]")["content"] == "1.0"


def test_player_assertion_reports_unexpected_status(add_view):
    player = add_view(lambda: redirect("/login", 307))
    # The letter case of a reason phrase depends on the version of Werkzeug.
    with pytest.raises(
        AssertionError, match=r"GET /added gave 307 .+ to /login, not 200"
    ):
        player.visit("/added")
    with pytest.raises(AssertionError, match=r"POST /added gave 400 .+, not 303"):
        player.send("/added", {})


def test_added_page_with_options_in_query_is_not_redirected(add_view):
    assert add_view(lambda: "Mine").client.get("/added?rules=classic").text == "Mine"
