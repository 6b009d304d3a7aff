"""After a page load, stray clicks are blocked and the keyboard focus is restored."""

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    finish_match,
    get_element_center,
    hide_added_links,
    pause_animations,
    play_round,
    start_game,
    wait_for_round,
)

# Seek the page's animations to `time`, and hit-test for a control at `x`, `y`.
HIT_TEST_SCRIPT = """([x, y, time]) => {
    for (const animation of document.getAnimations()) animation.currentTime = time;
    return !!document.elementFromPoint(x, y).closest("a, button");
}"""


def is_clickable(page, selector, elapsed_ms):
    return page.evaluate(
        HIT_TEST_SCRIPT, [*get_element_center(page, selector), elapsed_ms]
    )


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
@pytest.mark.parametrize("path", ["/", "/play", "/score", "/goodbye", "/nowhere"])
def test_click_overlay_blocks_pointer_for_under_half_a_second(
    page_with_and_without_js, path, motion
):
    page, control = page_with_and_without_js, "main :is(.primary, #rock) >> nth=0"
    page.emulate_media(reduced_motion=motion)
    pause_animations(page)
    page.goto(path)
    assert not is_clickable(page, control, elapsed_ms=350)
    overlay_opacity = page.evaluate(
        "getComputedStyle(document.body, '::after').opacity"
    )
    assert float(overlay_opacity) > 0.3
    assert is_clickable(page, control, elapsed_ms=499)


def test_click_overlay_does_not_block_keyboard_input(page_with_and_without_js):
    pause_animations(page_with_and_without_js)
    page_with_and_without_js.goto("/play")
    play_round(page_with_and_without_js)


def test_throw_without_js_blocks_only_clicked_button(new_page):
    page = new_page(java_script_enabled=False)
    pause_animations(page)
    page.goto("/play")
    play_round(page)
    assert is_clickable(page, "#paper", elapsed_ms=0)
    assert not is_clickable(page, ROCK_BUTTON_SELECTOR, elapsed_ms=199)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_css("opacity", "0.4")
    assert is_clickable(page, ROCK_BUTTON_SELECTOR, elapsed_ms=201)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_css("opacity", "1")


def test_stale_tab_reloads_without_overlay_and_refocuses_throw(
    page_with_and_without_js,
):
    page, other = page_with_and_without_js, page_with_and_without_js.context.new_page()
    other.goto("/play")
    play_round(other)
    pause_animations(page)
    page.press("#paper", "Enter")
    expect(page.locator("#notices")).to_contain_text("out of date")
    expect(page.locator("#paper")).to_be_focused()
    assert page.title().startswith("Your last press was out of date")
    assert is_clickable(page, ROCK_BUTTON_SELECTOR, elapsed_ms=0)


@pytest.mark.parametrize("name", ["rock", "spock"])
@pytest.mark.parametrize("size", [(360, 640), (1280, 720)], ids=str)
def test_throw_without_js_restores_focus_without_scrolling(new_page, size, name):
    viewport = dict(zip(("width", "height"), size, strict=True))
    page = new_page(java_script_enabled=False, viewport=viewport)
    hide_added_links(page)
    start_game(page, opponent="learner", first_to="10")
    play_round(page, name)
    expect(page.locator(f"#{name}")).to_be_focused()
    page.keyboard.press("Enter")
    wait_for_round(page, 2)
    assert page.evaluate("scrollY") == 0


def test_rematch_receives_focus_after_half_a_second(page):
    page.clock.install(time=0)
    start_game(page, first_to="3")
    page.clock.pause_at(600)
    finish_match(page, "paper")
    page.clock.run_for(490)
    page.keyboard.press("Enter")
    expect(page.locator("#paper")).to_be_focused()
    expect(page.get_by_role("alert")).to_contain_text("The match is over")
    page.clock.run_for(20)
    expect(page.get_by_role("button", name="Rematch")).to_be_focused()


@pytest.mark.parametrize("size", [(360, 560), (568, 320), (1280, 720)], ids=str)
def test_notice_does_not_overlap_any_button(new_page, size):
    page = new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
    start_game(page, opponent="learner", first_to="3")
    finish_match(page)
    page.goto("/play?notice=stale")
    for text in ("out of date", "Press Rematch"):
        notice = page.locator(".notice", has_text=text)
        expect(notice).to_be_in_viewport(ratio=0.99)
        notice_box = notice.bounding_box()
        for button in page.locator(":is(button, .button):visible").all():
            box = button.bounding_box()
            assert any(
                box[axis] >= notice_box[axis] + notice_box[dimension]
                or notice_box[axis] >= box[axis] + box[dimension]
                for axis, dimension in [("x", "width"), ("y", "height")]
            )
        page.keyboard.press("r")
