"""Proxies, HTTPS and static files. Other systems' behavior is simulated."""

import mimetypes

import pytest
from support.player import Player, get_alert_text, make_app, parse_html


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 303),
        # Behind some proxies, the Host is not the one in the browser's address bar.
        ({"Referer": "https://game.test/"}, 303),
        ({"Referer": "https://game.test/", "Sec-Fetch-Site": "same-origin"}, 303),
        ({"Referer": "https://[", "Sec-Fetch-Site": "none"}, 303),
        ({"Sec-Fetch-Site": "same-site"}, 400),
        ({"Sec-Fetch-Site": "cross-site"}, 400),
    ],
)
def test_form_requires_csrf_token_and_same_origin(player, scheme, headers, status):
    form = player.get_form("/play") | {"throw": "rock"}
    options = {"base_url": f"{scheme}://localhost", "headers": headers}
    rejected_response = player.client.post(
        "/play", data=form | {"csrf_token": "x"}, **options
    )
    assert rejected_response.status_code == 400
    response = player.client.post("/play", data=form, **options)
    assert response.status_code == status
    assert ("Set-Cookie" in response.headers) == (status == 303)


def test_cross_site_form_is_not_reported_as_missing_cookie(player):
    response = player.client.post("/quit", headers={"Sec-Fetch-Site": "cross-site"})
    assert "another site" in get_alert_text(parse_html(response))
    assert "Set-Cookie" not in response.headers


@pytest.mark.parametrize(
    ("origin", "remedy"),
    [
        ("http://localhost", "https://"),
        ("https://localhost", "Allow cookies"),
        ("", "https://"),
    ],
)
def test_secure_cookie_over_http_is_reported_as_cause(origin, remedy):
    player = Player(make_app(SESSION_COOKIE_SECURE=True))
    form = player.get_form("/play")
    player.client.delete_cookie("rpsls")  # A browser would never have stored it.
    response = player.client.post("/play", data=form, headers={"Origin": origin})
    assert remedy in get_alert_text(parse_html(response))


@pytest.mark.parametrize(
    ("name", "mimetype"),
    [
        ("game.js", "text/javascript"),
        ("style.css", "text/css"),
        ("favicon.svg", "image/svg+xml"),
    ],
)
def test_static_mime_type_overrides_system_mapping(name, mimetype):
    # Wine cannot show this: there, Linux's list of types overrides the registry's.
    mimetypes.add_type("text/plain", "." + name.split(".")[1])
    with Player(make_app()).client.get(f"/static/{name}") as response:
        assert response.mimetype == mimetype


@pytest.mark.parametrize(
    "path", ["/static/game.js", "/seats.css", "/static/x/../game.js"]
)
@pytest.mark.parametrize("query", ["", "?v=0123456789"])
def test_static_file_with_other_version_is_not_cached(player, path, query):
    with player.client.get(path + query) as response:
        assert (response.status_code, response.headers["Cache-Control"]) == (
            200,
            "no-cache",
        )
        assert response.expires is None
