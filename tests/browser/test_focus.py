"""The game never moves the focus to a throw that the player has not just activated."""

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    TYPING_SUMMARY_SELECTOR,
    finish_match,
    get_saved_round_count,
    get_tally,
    play_round,
    record_post_requests,
    start_game,
    wait_for_round,
)


def activate_and_wait_for_focus(page, control, key="Enter"):
    """Activate `control` with `key`, and wait until the next page has set the focus.

    A key sent earlier could miss a wrongly focused element, and so hide the bug.
    """
    with page.expect_navigation():
        page.press(control, key)
    expect(page.locator("main :focus")).to_have_count(1)
    page.wait_for_timeout(100)  # The focus must not move again.


def play_full_match(page):
    """Play a match with paper, and return its number of rounds."""
    start_game(page, first_to="3")
    finish_match(page, "paper")
    return sum(get_tally(page))


@pytest.mark.parametrize("key", ["Enter", "Space"])
def test_second_key_press_on_rematch_plays_no_round(page_with_and_without_js, key):
    page = page_with_and_without_js
    round_count = play_full_match(page_with_and_without_js)
    activate_and_wait_for_focus(page, "#rematch button", key)
    page.keyboard.press(key)
    assert get_saved_round_count(page) == round_count


@pytest.mark.parametrize(("width", "height"), [(1093, 494), (360, 500)])
def test_space_scrolls_page_except_from_board_form(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    play_full_match(page)
    activate_and_wait_for_focus(page, "#rematch button", "Space")
    before = page.evaluate("scrollY")
    page.keyboard.press("Space")
    page.wait_for_timeout(400)  # A smooth scroll would have started by now.
    assert page.evaluate("scrollY") == before
    expect(page.locator("#wins")).to_be_in_viewport(ratio=1)
    page.click("#wins")
    page.keyboard.press("Space")
    page.wait_for_function("(before) => scrollY > before", arg=before)


def test_second_key_press_on_play_on_plays_no_round(page_with_and_without_js):
    page = page_with_and_without_js
    round_count = play_full_match(page_with_and_without_js)
    activate_and_wait_for_focus(page, "#rematch button")
    page.goto("/")
    activate_and_wait_for_focus(page, "text=Play on")
    page.keyboard.press("Enter")
    assert get_saved_round_count(page) == round_count


def test_typing_after_rematch_without_js_plays_no_round(new_page):
    page = new_page(java_script_enabled=False)
    round_count = play_full_match(page)
    activate_and_wait_for_focus(page, "#rematch button")
    page.keyboard.type("scissors\n")
    assert get_saved_round_count(page) == round_count


def test_board_form_has_no_outline_and_tabs_to_first_throw(
    page_with_and_without_js,
):
    page = page_with_and_without_js
    play_full_match(page)
    activate_and_wait_for_focus(page, "#rematch button")
    expect(page.locator(":focus")).to_have_css("outline-style", "none")
    page.keyboard.press("Tab")
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_be_focused()
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_css("outline-style", "solid")


def test_shortcuts_work_immediately_after_rematch(page):
    play_full_match(page)
    activate_and_wait_for_focus(page, "#rematch button")
    page.keyboard.press("l")
    expect(page.locator("#result")).to_have_attribute("data-player", "lizard")


def test_second_enter_on_rematch_submits_no_empty_name(page):
    start_game(page, first_to="3")
    page.click(TYPING_SUMMARY_SELECTOR)
    finish_match(page)
    activate_and_wait_for_focus(page, "#rematch button")
    post_requests = record_post_requests(page)
    page.keyboard.type("\nrok\n")
    expect(page.get_by_role("alert")).to_contain_text("“rok”")
    expect(page.locator("#typed")).to_be_focused()
    assert len(post_requests) == 1


@pytest.mark.parametrize("method", ["click", "tap"])
def test_clicked_throw_takes_focus_from_open_input(new_page, method):
    page = new_page(has_touch=True, is_mobile=method == "tap")
    page.goto("/play")
    page.click(TYPING_SUMMARY_SELECTOR)
    getattr(page, method)(ROCK_BUTTON_SELECTOR)
    wait_for_round(page, 1)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_be_focused()


def test_reload_does_not_refocus_earlier_throw(page):
    page.goto("/score")
    page.goto("/play#lizard")  # game.js loads this after a truncated response.
    play_round(page, "paper")
    page.reload()
    page.wait_for_timeout(100)  # No throw may receive the focus in this time.
    page.keyboard.press("Enter")
    assert get_saved_round_count(page) == 1
