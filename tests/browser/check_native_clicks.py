"""Rapid clicks and double clicks, with native mouse events in a headed browser.

It needs xdotool and a display, so pytest collects it only by name:
`xvfb-run -a pytest tests/browser/check_native_clicks.py`. A slow machine delays clicks
and responses, so each click is evaluated by its own timestamp.
"""

import pytest
from playwright.sync_api import sync_playwright
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    get_saved_round_count,
    pause_animations,
)
from support.chromium import launch_chromium
from support.native_input import Mouse, run_xdotool

DOUBLE_CLICK_MS = 200


@pytest.fixture(scope="module")
def browser():
    with (
        sync_playwright() as playwright,
        launch_chromium(playwright, headless=False) as browser,
    ):
        yield browser


def move_mouse_to_rock(new_page, has_javascript):
    mouse = Mouse(new_page(no_viewport=True), has_javascript)
    mouse.page.goto("/play")
    mouse.move_to(ROCK_BUTTON_SELECTOR)
    return mouse


def test_rapid_clicks_with_js_are_each_played_or_rejected(new_page):
    mouse, played_clicks = move_mouse_to_rock(new_page, has_javascript=True), []
    clicks = mouse.click(count=20, interval_ms=250)
    assert len(clicks) == 20
    for click in clicks:
        if played_clicks and click.time - played_clicks[-1].time < DOUBLE_CLICK_MS:
            continue
        assert click.is_rejected == click.is_busy
        if not click.is_busy:
            played_clicks.append(click)
    assert get_saved_round_count(mouse.page) == len(played_clicks) > 1


def test_rapid_clicks_without_js_play_once_per_ready_page(new_page):
    mouse = move_mouse_to_rock(new_page, has_javascript=False)
    clicks = mouse.click(count=20, interval_ms=400)
    # The button's lockout may start a few frames after the page's first paint.
    ready_clicks = [click for click in clicks if click.page_age > DOUBLE_CLICK_MS + 80]
    assert all(click.is_on_button for click in ready_clicks)
    pages = {click.page_load_time for click in clicks if click.is_on_button}
    assert get_saved_round_count(mouse.page) == len(pages) > 1


def test_double_click_with_js_plays_one_round(new_page):
    mouse = move_mouse_to_rock(new_page, has_javascript=True)
    first, second = mouse.click(count=2, interval_ms=30)
    assert second.time - first.time < DOUBLE_CLICK_MS
    assert not second.is_rejected
    assert get_saved_round_count(mouse.page) == 1


@pytest.mark.parametrize(("interval_ms", "expected_round_count"), [(180, 1), (220, 2)])
def test_double_click_without_js_plays_one_round(
    new_page, interval_ms, expected_round_count
):
    # The worst case is an instant response, so that the page's age at the second click
    # equals `interval_ms`. Its animations are paused there, however slow the machine.
    mouse = move_mouse_to_rock(new_page, has_javascript=False)
    page = mouse.page
    pause_animations(page)
    with page.expect_navigation():
        run_xdotool("click", 1)
    page.wait_for_function("() => performance.getEntriesByType('paint').length")
    page.evaluate(
        "(age) => document.getAnimations().forEach((item) => (item.currentTime = age))",
        interval_ms,
    )
    assert len(mouse.click(count=1)) == 1
    assert get_saved_round_count(page) == expected_round_count
