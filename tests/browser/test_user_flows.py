"""Common user flows keep the score exact, with and without JavaScript."""

from urllib.parse import urlsplit

from flask import Flask, session
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    get_element_center,
    get_saved_round_count,
    get_tally,
    play_round,
    record_post_requests,
    set_network_latency,
    wait_for_round,
    wait_until,
)
from support.servers import run_server, run_server_in_thread


def test_enter_submits_typed_name_and_keeps_input_open(page_with_and_without_js):
    page = page_with_and_without_js
    page.get_by_text("Type a throw").click()
    page.fill("#typed", "<i>rok")
    page.press("#typed", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Invalid move: “<i>rok”")
    expect(page.locator("#typed")).to_have_value("<i>rok")
    for round_number, name in enumerate(["Lizard", "SPOCK"], 1):
        page.fill("#typed", name)
        page.press("#typed", "Enter")
        wait_for_round(page, round_number)
        expect(page.locator("#result")).to_have_attribute("data-player", name.lower())
        expect(page.locator("#typed")).to_be_focused()
        expect(page.locator("#typed")).to_have_value("")
        expect(page.get_by_role("alert")).to_have_count(0)


def test_later_rounds_fetch_no_static_file(page_with_and_without_js):
    play_round(page_with_and_without_js)
    sizes = []
    devtools = page_with_and_without_js.context.new_cdp_session(
        page_with_and_without_js
    )
    devtools.send("Network.enable")
    devtools.on(
        "Network.loadingFinished",
        lambda event: sizes.append(event["encodedDataLength"]),
    )
    play_round(page_with_and_without_js)
    wait_until(page_with_and_without_js, lambda: any(sizes))
    page_with_and_without_js.wait_for_timeout(200)  # No further download may follow.
    assert sum(size > 0 for size in sizes) == 1  # The rest came from the cache.


def test_reload_does_not_resubmit_form(page_with_and_without_js):
    play_round(page_with_and_without_js)
    before = get_tally(page_with_and_without_js)
    post_requests = record_post_requests(page_with_and_without_js)
    page_with_and_without_js.reload()
    assert (get_tally(page_with_and_without_js), post_requests) == (before, [])


def test_overlapping_clicks_without_js_play_one_round(new_page):
    page = new_page(java_script_enabled=False)
    page.goto("/play")
    page.hover(ROCK_BUTTON_SELECTOR)
    set_network_latency(page, 1000)
    page.mouse.dblclick(*get_element_center(page, ROCK_BUTTON_SELECTOR))
    wait_for_round(page, 1)
    assert get_saved_round_count(page) == 1


def test_back_never_replays_submitted_form(page_with_and_without_js):
    page = page_with_and_without_js
    old_seal = page.text_content("#seal")
    play_round(page)
    page.get_by_role("link", name="Score", exact=True).click()
    page.wait_for_url("**/score")
    page.go_back()
    wait_for_round(page, 1)
    assert page.text_content("#seal") != old_seal
    # A browser that does restore the old form sends the old seal.
    page.eval_on_selector(
        "[name=seal]", "(field, seal) => field.value = seal", old_seal
    )
    page.press(ROCK_BUTTON_SELECTOR, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("out of date")
    assert get_saved_round_count(page) == 1


def test_stale_tab_resyncs_to_current_round(page_with_and_without_js):
    first = page_with_and_without_js
    second = page_with_and_without_js.context.new_page()
    second.goto("/play")
    play_round(first, "paper")
    second.click(ROCK_BUTTON_SELECTOR)
    expect(second.get_by_role("alert")).to_contain_text("out of date")
    expect(second.locator("#result")).to_have_attribute("data-player", "paper")
    play_round(second)
    expect(second.get_by_role("alert")).to_have_count(0)
    assert "notice" not in second.url
    assert get_saved_round_count(first) == 2


def test_tab_from_ended_game_loads_new_board(page_with_and_without_js):
    stale_tab = page_with_and_without_js
    current_tab = page_with_and_without_js.context.new_page()
    current_tab.goto("/")
    current_tab.get_by_role("button", name="Quit").click()
    current_tab.get_by_role("link", name="Change options").click()
    current_tab.get_by_label("Classic").check()
    current_tab.get_by_role("button", name="Play", exact=True).click()
    play_round(current_tab)
    stale_tab.click("button[value=lizard]")
    expect(stale_tab.locator("button[name=throw]")).to_have_count(3)
    assert get_saved_round_count(stale_tab) == 1


def test_cleared_cookies_show_error_page_with_remedy(page_with_and_without_js):
    page_with_and_without_js.context.clear_cookies()
    page_with_and_without_js.click(ROCK_BUTTON_SELECTOR)
    expect(page_with_and_without_js.get_by_role("alert")).to_contain_text(
        "Allow cookies"
    )
    page_with_and_without_js.get_by_role("link", name="Back to the game").click()
    page_with_and_without_js.get_by_role("button", name="Play", exact=True).click()
    play_round(page_with_and_without_js)


def test_slow_static_response_does_not_undo_throw(page):
    held_routes = []
    page.route("**/*?slow", lambda route: held_routes.append((route, route.fetch())))
    page.evaluate("void (window.slow = fetch('/static/style.css?slow'))")
    wait_until(page, lambda: held_routes)
    play_round(page)
    route, response = held_routes[0]
    route.fulfill(response=response)
    assert page.evaluate("window.slow.then(response => response.ok)")
    assert get_saved_round_count(page) == 1


def test_other_flask_app_on_same_host_does_not_affect_score(page):
    other = Flask("other")
    other.secret_key = "another key"
    other.add_url_rule("/", "index", lambda: session.setdefault("user", "someone"))
    play_round(page)
    with run_server_in_thread(other) as other_url:
        page.goto(other_url)
    assert {cookie["name"] for cookie in page.context.cookies()} == {"rpsls", "session"}
    assert get_saved_round_count(page) == 1


def test_server_outage_shows_notice_and_play_resumes(new_page):
    page = new_page(viewport={"width": 360, "height": 512})
    with run_server() as url:
        page.goto(f"{url}/play")
        play_round(page)
    page.press(ROCK_BUTTON_SELECTOR, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    with run_server(urlsplit(url).port):
        play_round(page)
    expect(page.get_by_role("alert")).to_have_count(0)
