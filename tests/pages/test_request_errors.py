"""Invalid requests get an error page and change nothing. Also security headers."""

import re
from io import BytesIO
from urllib.parse import quote

import pytest
from support.player import (
    FETCH_HEADERS,
    Player,
    fields,
    make_app,
    parse_html,
    tally,
    words,
)
from support.routes import is_game_url
from werkzeug import Response
from werkzeug.test import EnvironBuilder

from rpsls_web.analysis import stats
from rpsls_web.game import Game


def assert_rejected(response, status):
    assert response.status_code == status
    assert "Set-Cookie" not in response.headers
    assert response.mimetype == "text/html"
    page = parse_html(response)
    assert words(page.find(role="alert"))
    assert page.find("a", href="/play")


@pytest.mark.parametrize("action", ["/play", "/new", "/quit"])
@pytest.mark.parametrize("token", [None, "", "wrong", "é.\x00.é", "another player's"])
def test_missing_or_wrong_csrf_token_returns_400(app, player, action, token):
    if token == "another player's":
        token = Player(app).get_form(action)["csrf_token"]
    form = player.get_form(action) | {"csrf_token": token, "throw": "rock"}
    assert_rejected(player.client.post(action, data=form), 400)


@pytest.mark.parametrize(
    ("token", "site", "reason"),
    [
        ("", "same-origin", "token is missing"),
        ("wrong", "same-origin", "token is invalid"),
        ("", "cross-site", "another site"),
    ],
)
def test_csrf_failure_reason_is_logged_and_displayed(
    player, caplog, token, site, reason
):
    form = player.get_form("/quit") | {"csrf_token": token}
    response = player.client.post("/quit", data=form, headers={"Sec-Fetch-Site": site})
    assert reason in words(parse_html(response).find(class_="caption"))
    (warning,) = [
        record.message for record in caplog.records if record.levelname == "WARNING"
    ]
    assert reason in warning


@pytest.mark.parametrize(
    ("action", "changes", "status"),
    [
        ("/play", {"throw": ["rock", "paper"]}, 400),
        ("/play", {}, 422),
        ("/play", {"throw": (BytesIO(b"rock"), "rock.txt")}, 422),
        ("/play", {"throw": "rock", "padding": "x" * 16 * 1024}, 413),
        ("/new", {"rules": ["classic", "rpsls"]}, 400),
        ("/quit", {"game": None}, 400),
    ],
)
def test_invalid_form_fields_are_rejected(player, action, changes, status):
    assert_rejected(
        player.client.post(action, data=player.get_form(action) | changes), status
    )


@pytest.mark.parametrize("action", ["/play", "/new", "/quit"])
@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("application/json", '{"throw": "rock", "rules": 1}'),
        ("application/json", "[1"),
        ("multipart/form-data", "no boundary"),
        ("multipart/form-data; boundary=x", "--x\r\nbroken"),
        (
            "multipart/form-data; boundary=x",
            "--x\r\nContent-Disposition: form-data\r\n\r\nno name\r\n--x--\r\n",
        ),
        ("application/x-www-form-urlencoded", b"\xff\xfe=%"),
        (None, ""),
    ],
)
def test_malformed_body_with_valid_token_returns_400(
    player, action, content_type, body
):
    headers = {"X-CSRFToken": player.get_form(action)["csrf_token"]}
    options = {"data": body, "content_type": content_type, "headers": headers}
    assert_rejected(player.client.post(action, **options), 400)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/nowhere", 404),
        ("POST", "/nowhere", 404),
        ("GET", "/static/nothing.css", 404),
        ("POST", "/static/style.css", 405),
        ("GET", "/quit", 405),
        ("GET", "/new", 405),
        ("POST", "/score", 405),
        ("PUT", "/play", 405),
        ("DELETE", "/play", 405),
    ],
)
def test_unknown_url_or_method_returns_404_or_405(player, method, path, status):
    response = player.client.open(path, method=method, data=player.get_form("/play"))
    assert_rejected(response, status)
    assert ("Allow" in response.headers) == (status == 405)


def test_options_request_does_not_set_cookie(player):
    response = player.client.options("/play")
    assert (response.status_code, response.headers.get("Set-Cookie")) == (200, None)


@pytest.mark.parametrize(("method", "path"), [("GET", "/nowhere"), ("POST", "/play")])
def test_quit_works_from_error_page(player, method, path):
    player.throw_to("win")
    page = parse_html(player.client.open(path, method=method))
    assert tally(player.send("/quit", fields(page, "/quit"))) == (1, 0, 0)


def test_file_upload_is_ignored_as_form_field(player):
    upload = BytesIO(b"classic"), "rules.txt"
    assert "Five throws · Random" in words(player.set_options(rules=upload))


def test_oversized_body_returns_413_before_other_checks(player):
    assert_rejected(player.client.post("/play", data=b"x" * 20_000), 413)


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize("url_prefix", ["/?", "/?rules=", "/", "/static/game.js?v="])
def test_long_url_returns_414_before_other_checks(player, method, url_prefix):
    response = player.client.open(url_prefix + "%CC%81%CC%96" * 342, method=method)
    assert_rejected(response, 414)
    assert "address was too long" in words(parse_html(response).find(role="alert"))


def test_url_limit_is_exactly_4_kb(player):
    responses = [player.client.get("/?" + "x" * length) for length in (4095, 4096)]
    assert [response.status_code for response in responses] == [200, 414]


def test_exception_renders_500_page_and_keeps_score(monkeypatch):
    player = Player(make_app(TESTING=False))
    player.throw_to("win")
    monkeypatch.delattr(stats, "MIN_ROUNDS_FOR_STATS")
    assert_rejected(player.client.get("/score"), 500)
    assert tally(player.visit("/play")) == (1, 0, 0)


def test_round_is_not_stored_if_rendering_fails(monkeypatch):
    # game.js resubmits such a throw, which would be stale if the round were stored.
    player = Player(make_app(TESTING=False))
    form = player.get_form("/play") | {"throw": "rock"}
    monkeypatch.setattr(Game, "revealed_throw", property(lambda game: 1 / 0))
    response = player.client.post("/play", data=form, headers=FETCH_HEADERS)
    assert (response.status_code, player.get_tally()) == (500, (0, 0, 0))


@pytest.mark.parametrize(
    ("trusted", "host"),
    [(["game.test"], "localhost"), (None, ".."), (None, "a..b"), (None, "a" * 99)],
)
@pytest.mark.parametrize("path", ["/", "/" + "x" * 5000], ids=["short", "long"])
def test_untrusted_or_invalid_host_returns_plain_text_400(trusted, host, path):
    environ = EnvironBuilder(path).get_environ() | {"HTTP_HOST": host}
    response = Response.from_app(make_app(TRUSTED_HOSTS=trusted), environ)
    assert (response.status_code, response.mimetype) == (400, "text/plain")


@pytest.mark.parametrize(("method", "status"), [("GET", 200), ("POST", 400)])
def test_undecodable_host_does_not_return_500(app, method, status):
    environ = EnvironBuilder("/play", method=method).get_environ()
    response = Response.from_app(app, environ | {"HTTP_HOST": "xn--a"})
    assert (response.status_code, response.mimetype) == (status, "text/html")


def test_unknown_notice_parameter_is_ignored(player):
    assert player.visit("/play?notice=<b>hello").find(role="alert") is None


@pytest.mark.parametrize(
    "path", ["/", "/play", "/score", "/score.csv", "/goodbye", "/x"]
)
def test_pages_have_security_headers(player, path):
    headers = player.client.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert "object-src 'none'" in policy
    assert "base-uri 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["X-Frame-Options"] == "DENY"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Referrer-Policy"] == "same-origin"
    assert headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "method", ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"]
)
def test_response_never_depends_on_file_outside_static(tmp_path, method):
    app, outside_file = make_app(), tmp_path / "outside.css"
    app.static_folder = tmp_path / "static"
    (tmp_path / "static").mkdir()
    player, traversal = Player(app), "../outside.css"
    names = [
        traversal,
        quote(traversal, safe=""),
        traversal.replace("/", "%5c"),
        str(outside_file),
    ]
    names += ["missing.css", "..", "%00", "x" * 4000]
    paths = {
        name.join(re.split("<.+>", route.rule))
        for route in app.url_map.iter_rules()
        if route.endpoint == "static" or is_game_url(route.rule)
        for name in names
    }

    def summarize_response(path):
        with player.client.open(path, method=method) as response:
            assert response.status_code < 500, path
            return response.status_code, response.mimetype, b"secret" in response.data

    responses_without_file = list(map(summarize_response, paths))
    outside_file.write_text("secret")
    assert list(map(summarize_response, paths)) == responses_without_file
