"""A content filter or captive portal responds instead of the game, and is shown."""

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    finish_match,
    get_tally,
    play_round,
    record_post_requests,
    start_game,
)
from support.player import make_app
from support.servers import run_server_in_thread
from werkzeug import Request, Response
from werkzeug.utils import redirect


def make_portal_response(status=200):
    return Response("<!doctype html><h1>Sign in</h1>", status, mimetype="text/html")


class CaptivePortal:
    """WSGI middleware that intercepts every request while `response` is set."""

    def __init__(self):
        self.app, self.response = make_app(), None

    @Request.application
    def __call__(self, request):
        return (
            make_portal_response()
            if request.path == "/sign-in"
            else self.response or self.app
        )


@pytest.fixture
def captive_portal():
    return CaptivePortal()


@pytest.fixture
def has_javascript():
    return True


@pytest.fixture
def page(browser, captive_portal, has_javascript):
    # The `new_page` fixture would fail when the CSP blocks a fetch's redirect.
    with (
        run_server_in_thread(captive_portal) as url,
        browser.new_context(
            base_url=url, java_script_enabled=has_javascript
        ) as context,
    ):
        page = context.new_page()
        start_game(page, first_to="3")
        yield page


@pytest.fixture(scope="module")
def portal_url():
    with run_server_in_thread(make_portal_response()) as url:
        yield url


@pytest.mark.parametrize("interception", [200, 403, 511, "same-origin", "cross-origin"])
def test_intercepted_throw_shows_portal_page_and_keeps_score(
    page, captive_portal, portal_url, interception
):
    play_round(page)
    play_round(page)
    before = get_tally(page)
    location = {"same-origin": "/sign-in", "cross-origin": portal_url}.get(interception)
    captive_portal.response = (
        redirect(location) if location else make_portal_response(interception)
    )
    page.press(ROCK_BUTTON_SELECTOR, "Enter")
    expect(page.locator("h1")).to_have_text("Sign in")
    captive_portal.response = None
    page.goto("/play")
    assert get_tally(page) == before
    play_round(page)


@pytest.mark.parametrize("has_javascript", [True, False], ids=["js", "no js"])
@pytest.mark.parametrize(
    ("path", "button"),
    [
        ("/", ".options button"),
        ("/play", ROCK_BUTTON_SELECTOR),
        ("/play", "#rematch button"),
        ("/play", ".quit button"),
        ("/score", ".quit button"),
    ],
)
def test_every_form_follows_cross_origin_redirect(
    page, captive_portal, portal_url, path, button
):
    if "rematch" in button:
        finish_match(page)
    page.goto(path)
    captive_portal.response = redirect(portal_url)
    page.press(button, "Enter")
    expect(page.locator("h1")).to_have_text("Sign in")


def test_quit_from_post_rendered_page_is_submitted_once(
    page, captive_portal, portal_url
):
    with page.expect_navigation():
        page.evaluate("document.getElementById('typed').form.submit()")
    expect(page.get_by_role("alert")).to_contain_text("nothing was typed")
    captive_portal.response = redirect(portal_url)
    post_requests = record_post_requests(page)
    page.press(".quit button", "Enter")
    expect(page.locator("h1")).to_have_text("Sign in")
    assert [request.url.split("/")[-1] for request in post_requests] == ["quit"]


@pytest.mark.parametrize("status", [502, 503, 504])
def test_proxy_gateway_error_keeps_board(page, captive_portal, status):
    captive_portal.response = make_portal_response(status)
    page.press(ROCK_BUTTON_SELECTOR, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    captive_portal.response = None
    play_round(page)
