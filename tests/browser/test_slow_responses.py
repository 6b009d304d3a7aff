"""Slow, truncated and failed responses: the page reports them and keeps the score."""

from threading import Event

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    get_saved_round_count,
    get_tally,
    play_round,
    record_post_requests,
    start_game,
    wait_for_round,
    wait_until,
)
from support.player import make_app
from support.servers import run_server_in_thread
from werkzeug import Response
from werkzeug.debug import DebuggedApplication

from rpsls_web.game import Game


class FaultyNetwork:
    """WSGI middleware that can delay a POST to /play, or truncate its responses."""

    def __init__(self):
        self.app, self.post_allowed = make_app(), Event()
        self.truncated_methods = ()
        self.post_allowed.set()

    def __call__(self, environ, start_response):
        response = Response.from_app(self.app, environ, buffered=True)
        if environ["PATH_INFO"] == "/play":
            if environ["REQUEST_METHOD"] == "POST":
                self.post_allowed.wait(10)
            if environ["REQUEST_METHOD"] in self.truncated_methods:
                response.response = [response.data[:100]]  # Keeps Content-Length.
        return response(environ, start_response)


@pytest.fixture
def faulty_network():
    return FaultyNetwork()


@pytest.fixture
def page(new_page, faulty_network):
    with run_server_in_thread(faulty_network) as url:
        page = new_page(base_url=url)
        page.goto("/play")
        yield page
        faulty_network.post_allowed.set()


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_slow_request_dims_board_and_rejects_input(page, faulty_network, motion):
    page.emulate_media(reduced_motion=motion)
    page.clock.install(time=0)
    play_round(page)
    page.clock.pause_at(600)
    faulty_network.post_allowed.clear()
    post_requests, rejections = record_post_requests(page), page.locator(".rejection")
    page.click("#lizard")
    expect(page.locator(".board")).to_have_attribute("aria-busy", "true")
    page.clock.run_for(90)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_css("opacity", "1")
    expect(page.locator("#result")).to_be_visible()
    page.clock.run_for(20)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_css("opacity", "0.3")
    expect(page.locator("#result")).to_be_hidden()
    expect(page.locator("#busy-indicator")).to_be_visible()

    page.keyboard.press("p")
    page.click(ROCK_BUTTON_SELECTOR)
    faulty_network.post_allowed.set()
    wait_for_round(page, 2)
    expect(page.locator("[aria-busy]")).to_have_count(0)
    expect(page.locator("#busy-indicator")).to_be_hidden()
    expect(rejections).to_have_text(["Too soon"] * 2)
    for rejection, button in zip(
        rejections.all(), ["#paper", ROCK_BUTTON_SELECTOR], strict=True
    ):
        assert rejection.bounding_box() == page.locator(button).bounding_box()
    page.clock.run_for(1000)
    expect(rejections).to_have_count(0)
    assert (get_saved_round_count(page), len(post_requests)) == (2, 1)


def test_name_sent_during_pending_request_is_rejected_and_kept(page, faulty_network):
    faulty_network.post_allowed.clear()
    page.click("#typing summary")
    page.keyboard.type("rock\npaper\n")
    expect(page.locator("#typing .rejection")).to_be_visible()
    faulty_network.post_allowed.set()
    wait_for_round(page, 1)
    page.keyboard.press("Enter")
    expect(page.locator("#result")).to_have_attribute("data-player", "paper")


def test_invalid_name_does_not_overwrite_partially_typed_name(page, faulty_network):
    faulty_network.post_allowed.clear()
    page.click("#typing summary")
    page.keyboard.type("papr\nliz")
    faulty_network.post_allowed.set()
    expect(page.get_by_role("alert")).to_contain_text("papr")
    page.keyboard.type("ard\n")
    expect(page.locator("#result")).to_have_attribute("data-player", "lizard")


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    "broken_attribute", ["play", "revealed_throw"], ids=["scoring", "rendering"]
)
def test_server_exception_shows_error_page_or_debugger(
    page, faulty_network, monkeypatch, broken_attribute, debug
):
    app = make_app(TESTING=False, DEBUG=debug)
    faulty_network.app = DebuggedApplication(app) if debug else app
    monkeypatch.setattr(Game, broken_attribute, property(lambda game: 1 / 0))
    page.click(ROCK_BUTTON_SELECTOR)
    heading = "ZeroDivisionError" if debug else "Something went wrong"
    expect(page.locator("h1")).to_have_text(heading)
    monkeypatch.undo()
    assert get_saved_round_count(page) == (broken_attribute == "revealed_throw")


def test_quit_waits_for_pending_throw(page, faulty_network):
    faulty_network.post_allowed.clear()
    page.click(ROCK_BUTTON_SELECTOR)
    page.get_by_role("button", name="Quit").click()
    page.wait_for_timeout(300)
    faulty_network.post_allowed.set()
    expect(page.locator("h1")).to_have_text("Thanks for playing")
    assert sum(get_tally(page)) == 1
    assert get_saved_round_count(page) == 0


def test_throw_after_quit_is_not_sent(page):
    play_round(page)
    post_requests = record_post_requests(page)
    page.evaluate("""() => {
        document.querySelector(".quit button").click();
        document.querySelector(".board button").click();
    }""")
    page.wait_for_url("**/goodbye")
    assert [request.url.split("/")[-1] for request in post_requests] == ["quit"]


def test_second_tab_waits_for_lock_and_gets_stale_notice(page, faulty_network):
    second = page.context.new_page()
    second.goto("/play")
    post_requests = record_post_requests(second)
    faulty_network.post_allowed.clear()
    with page.expect_request("**/play"):
        page.click(ROCK_BUTTON_SELECTOR)
    second.click("button[value=paper]")
    second.wait_for_timeout(300)
    assert post_requests == []
    faulty_network.post_allowed.set()
    expect(second.get_by_role("alert")).to_contain_text("out of date")
    for tab in (page, second):
        expect(tab.locator("#result")).to_have_attribute("data-player", "rock")
    assert (get_saved_round_count(page), len(post_requests)) == (1, 1)


def test_truncated_post_response_triggers_resync(page, faulty_network):
    faulty_network.truncated_methods = ("POST",)
    page.click(ROCK_BUTTON_SELECTOR)
    wait_for_round(page, 1)
    expect(page.get_by_role("alert")).to_have_count(0)
    faulty_network.truncated_methods = ()
    play_round(page)


def test_truncated_post_and_resync_keep_board_until_next_throw(page, faulty_network):
    faulty_network.truncated_methods = ("POST", "GET")
    page.click("#typing summary")
    page.keyboard.type("rock\n")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator("#typed")).to_have_value("rock")
    faulty_network.truncated_methods = ()
    page.click("#paper")
    wait_for_round(page, 1)
    expect(page.locator("#result")).to_have_attribute("data-player", "rock")
    assert get_saved_round_count(page) == 1


def test_stale_board_stays_if_redirect_target_is_truncated(page, faulty_network):
    second = page.context.new_page()
    second.goto("/play")
    play_round(second)
    faulty_network.truncated_methods = ("GET",)
    page.click("#paper")
    expect(page.get_by_role("alert")).to_contain_text("not answering")


def test_proxy_error_scores_nothing_and_play_resumes(page):
    page.route("**/play", lambda route: route.fulfill(status=502, body="Bad"), times=1)
    page.click(ROCK_BUTTON_SELECTOR)
    expect(page.get_by_role("alert")).to_contain_text("Throw again")
    play_round(page)


@pytest.mark.parametrize("fraction", [0.3, 0.5, 0.7, 0.9, 0.98])
@pytest.mark.parametrize("round_count", [1, 3], ids=["mid-match", "end of match"])
def test_truncated_response_without_content_length_triggers_resync(
    page, stub_computer_throw, round_count, fraction
):
    def truncate_response(route):
        response = route.fetch()
        body = response.body()[: int(len(response.body()) * fraction)]
        route.fulfill(body=body, content_type="text/html")

    stub_computer_throw("scissors")
    start_game(page, first_to="3")
    for _ in range(round_count - 1):
        play_round(page)
    page.route("**/play", truncate_response, times=1)
    with page.expect_navigation():
        page.press(ROCK_BUTTON_SELECTOR, "Enter")
    wait_for_round(page, round_count)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator("#rematch")).to_have_count(int(round_count == 3))
    assert get_tally(page) == (round_count, 0, 0)


def test_request_times_out_after_10_s_and_resync_after_3_s(page):
    methods = []
    page.clock.install(time=0)
    page.clock.pause_at(600)
    page.route("**/play", lambda route: methods.append(route.request.method))
    page.press(ROCK_BUTTON_SELECTOR, "Enter")
    for timeout_ms, expected_methods in [(10_000, ["POST"]), (3_000, ["POST", "GET"])]:
        wait_until(page, lambda expected=expected_methods: methods == expected)
        page.clock.run_for(timeout_ms - 10)
        page.wait_for_timeout(100)  # An early timeout would have taken effect by now.
        assert methods == expected_methods
        expect(page.locator(".board")).to_have_attribute("aria-busy", "true")
        page.clock.run_for(10)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    page.unroute("**/play")
    play_round(page)
