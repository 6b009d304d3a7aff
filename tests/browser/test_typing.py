"""Typed throws: letters go into the input, and each name plays one round."""

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    TYPING_SUMMARY_SELECTOR,
    finish_match,
    get_saved_round_count,
    get_tally,
    play_round,
    record_post_requests,
    set_network_latency,
    start_game,
    wait_for_round,
)


@pytest.mark.parametrize("method", ["click", "Enter", "Space"])
def test_letters_typed_immediately_after_opening_reach_input(page, method):
    if method == "click":
        page.click(TYPING_SUMMARY_SELECTOR)
    else:
        page.press(TYPING_SUMMARY_SELECTOR, method)
    page.keyboard.type("SPOCK")
    expect(page.locator("#typed")).to_have_value("SPOCK")
    assert get_saved_round_count(page) == 0


def test_next_name_can_be_typed_while_request_is_pending(page):
    set_network_latency(page, 500)
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("rock")
    page.get_by_role("button", name="Throw", exact=True).click()
    page.keyboard.type("spock")
    wait_for_round(page, 1)
    expect(page.locator("#typed")).to_have_value("spock")
    assert get_saved_round_count(page) == 1


def test_shortcuts_work_after_input_is_closed(page):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.press(TYPING_SUMMARY_SELECTOR, "Enter")
    page.keyboard.press("r")
    wait_for_round(page, 1)


def test_double_enter_plays_one_round_without_error(page):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.evaluate("void (performance.now = () => 0)")  # No time passes.
    page.fill("#typed", "\uff52\uff4f\uff43\uff4b")
    page.keyboard.press("Enter")
    wait_for_round(page, 1)
    page.keyboard.press("Enter")
    page.wait_for_timeout(400)
    expect(page.get_by_role("alert")).to_have_count(0)
    assert sum(get_tally(page)) == 1


def test_empty_name_shows_error(page_with_and_without_js):
    page = page_with_and_without_js
    page.click(TYPING_SUMMARY_SELECTOR)
    page.press("#typed", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("nothing was typed")


def test_empty_name_shows_error_after_double_enter_interval(page):
    page.clock.install(time=0)
    page.click(TYPING_SUMMARY_SELECTOR)
    page.clock.pause_at(600)
    post_requests = record_post_requests(page)
    page.keyboard.type("rock\n")
    wait_for_round(page, 1)
    for delay_ms in (490, 20):
        page.clock.run_for(delay_ms)
        page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("nothing was typed")
    assert (len(post_requests), page.locator(".rejection").count()) == (2, 0)


def test_played_name_is_not_restored_when_later_click_fails(page):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("spock\n")
    wait_for_round(page, 1)
    page.context.set_offline(True)
    page.click("#rock")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator("#typed")).to_have_value("")


def test_shortcut_hints_are_hidden_while_input_is_open(page):
    shortcut_buttons = page.locator("[aria-keyshortcuts]")
    page.click(TYPING_SUMMARY_SELECTOR)
    expect(shortcut_buttons).to_have_count(0)
    page.reload()
    expect(page.locator(".js-enabled #typed")).to_be_visible()
    expect(shortcut_buttons).to_have_count(0)
    page.click(TYPING_SUMMARY_SELECTOR)
    expect(shortcut_buttons).to_have_count(5)


@pytest.mark.parametrize("name", ["rock", "rok"])
def test_input_and_result_are_both_visible_without_js(new_page, name):
    page = new_page(java_script_enabled=False, viewport={"width": 360, "height": 640})
    page.goto("/play")
    page.click(TYPING_SUMMARY_SELECTOR)
    page.fill("#typed", name)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("#typed")).to_be_focused()
    for selector in ("#typed", "#scoreboard"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)


def test_error_on_phone_keeps_input_in_viewport(new_page):
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto("/play")
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("rok\n")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.locator("#typed")).to_be_in_viewport(ratio=0.95)


def test_name_is_restored_after_network_error(page):
    page.route("**/play", lambda route: route.abort())
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("lizard\n")
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.locator("#typed")).to_have_value("lizard")


@pytest.mark.parametrize("focus", ["#rock", "#shortcuts", ".brand", None])
def test_letters_reach_open_input_from_any_focus(page, focus):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.focus(focus) if focus else page.click("#scoreboard")
    page.keyboard.type("spock")
    expect(page.locator("#typed")).to_have_value("spock")
    assert get_saved_round_count(page) == 0


@pytest.mark.parametrize("details_state", ["open", "closed"])
@pytest.mark.parametrize("kind", ["input", "textarea", "editable", "shadow"])
def test_input_added_by_extension_receives_its_letters(page, kind, details_state):
    if details_state == "open":
        page.click(TYPING_SUMMARY_SELECTOR)
    page.evaluate(
        """(kind) => {
        const tag = { editable: "div", shadow: "input" }[kind] ?? kind;
        window.field = document.createElement(tag);
        field.contentEditable = kind === "editable";
        let host = document.body.appendChild(document.createElement("div"));
        if (kind === "shadow") host = host.attachShadow({ mode: "closed" });
        host.appendChild(field).focus();
    }""",
        kind,
    )
    page.keyboard.type("lookup")
    assert page.evaluate("field.value ?? field.textContent") == "lookup"
    assert get_saved_round_count(page) == 0


def test_input_stays_open_across_rematch_and_stale_reload(page):
    start_game(page, first_to="3")
    page.click(TYPING_SUMMARY_SELECTOR)
    finish_match(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Rematch").click()
    expect(page.locator(".js-enabled .board")).to_be_focused()
    page.keyboard.type(" spock \n")
    wait_for_round(page, 1)
    expect(page.locator("#result")).to_have_attribute("data-player", "spock")

    other = page.context.new_page()
    other.goto("/play")
    play_round(other)
    page.keyboard.type("rock\n")
    expect(page.get_by_role("alert")).to_contain_text("out of date")
    page.wait_for_load_state()
    page.keyboard.type("spock")
    expect(page.locator("#typed")).to_have_value("spock")
    assert sum(get_tally(page)) == 2


def test_invalid_throw_does_not_replace_last_result(page):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("rock\n")
    wait_for_round(page, 1)
    elements = [
        page.query_selector(selector) for selector in ("#result", "[role=status] p")
    ]
    page.keyboard.type("banana\n")
    expect(page.get_by_role("alert")).to_contain_text("banana")
    assert all(element.evaluate("e => e.isConnected") for element in elements)


def test_next_name_replaces_rejected_name(page):
    page.click(TYPING_SUMMARY_SELECTOR)
    page.keyboard.type("rok\n")
    expect(page.get_by_role("alert")).to_contain_text("rok")
    page.keyboard.type("lizard\n")
    expect(page.locator("#result")).to_have_attribute("data-player", "lizard")
