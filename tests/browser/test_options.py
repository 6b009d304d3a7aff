"""The primary button of the menu always starts the game whose options are shown."""

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    finish_match,
    get_element_center,
    get_tally,
    play_round,
    start_game,
    wait_for_animations,
)

OPTIONS_URL = "/?rules=classic&opponent=learner&first_to=3"
SIZES = ((360, 560), (390, 664), (844, 390), (1280, 720), (1920, 950))


@pytest.fixture(params=[True, False], ids=["js", "no js"])
def phone_page(new_page, request):
    viewport = {"width": 390, "height": 664}
    return new_page(viewport=viewport, java_script_enabled=request.param)


def find_primary_button(page):
    """Return the only button that is styled as primary."""
    background_script = "button => getComputedStyle(button).backgroundColor"
    buttons = page.locator(".button:visible").all()
    (button,) = [
        button
        for button in buttons
        if button.evaluate(background_script) == "rgb(34, 31, 56)"
    ]
    return button


def click_primary_button(page, options):
    expect(find_primary_button(page)).to_be_in_viewport(ratio=1)
    find_primary_button(page).click()
    expect(page.locator("#scoreboard .caption")).to_contain_text(options)


@pytest.mark.parametrize(
    ("initial_options", "radio_selector", "expected_caption"),
    [
        ({}, "[value=learner]", "Five throws · Learner opponent"),
        (
            {"rules": "classic", "opponent": "learner"},
            "[name=first_to][value='3']",
            "Classic · Learner opponent · first to 3",
        ),
    ],
)
def test_selecting_one_option_keeps_the_others(
    phone_page, initial_options, radio_selector, expected_caption
):
    start_game(phone_page, **initial_options)
    play_round(phone_page)
    phone_page.goto("/")
    phone_page.click("summary")
    phone_page.check(radio_selector)
    click_primary_button(phone_page, expected_caption)


@pytest.mark.parametrize("path", ["/", OPTIONS_URL, "/?rules=chess"])
def test_open_options_show_both_buttons_and_round_count(phone_page, path):
    start_game(phone_page, opponent="learner", first_to="3")
    finish_match(phone_page)
    tally = get_tally(phone_page)
    phone_page.goto(path)
    if path == "/":
        phone_page.click("summary")
    play_on_link = phone_page.get_by_role("link", name="Play on")
    expect(find_primary_button(phone_page)).to_contain_text("End this game")
    for element in (
        find_primary_button(phone_page),
        play_on_link,
        phone_page.get_by_text(f"{sum(tally)} rounds"),
    ):
        expect(element).to_be_in_viewport(ratio=1)
    play_on_link.click()
    phone_page.wait_for_url("**/play")
    assert get_tally(phone_page) == tally


def click_twice(page, selector):
    """Click one position twice, with the second click on the page that follows."""
    page.hover(selector)
    position = get_element_center(page, selector)
    with page.expect_navigation():
        page.mouse.click(*position)
    wait_for_animations(page)
    page.mouse.click(*position)
    page.wait_for_timeout(700)  # A form that this click submitted would be done by now.


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_toggling_options_does_not_move_summary(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    play_round(page)
    page.goto("/")
    boxes = []
    for _ in range(3):
        boxes.append(
            [page.locator(selector).bounding_box() for selector in ("h1", "summary")]
        )
        page.click("summary")
    assert boxes[0] == boxes[1] == boxes[2]


@pytest.mark.parametrize("size", [(390, 844), (844, 390), (1280, 720)], ids=str)
def test_menu_position_is_stable_across_states(page, size):
    def get_heading_y(path):
        page.goto(path)
        return page.locator("h1").bounding_box()["y"]

    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    initial_y = get_heading_y("/")
    start_game(page)
    play_round(page)
    assert get_heading_y("/") == pytest.approx(initial_y, abs=25)
    # It is taller, and is centered too.
    assert get_heading_y(OPTIONS_URL) == pytest.approx(initial_y, abs=45)


def test_tab_order_follows_visual_order_in_open_menu(phone_page):
    start_game(phone_page)
    play_round(phone_page)
    phone_page.goto("/")
    phone_page.press("summary", "Enter")
    heights = []
    for _ in range(7):
        phone_page.keyboard.press("Tab")
        heights.append(phone_page.evaluate("document.activeElement.offsetTop"))
    expect(phone_page.get_by_role("button", name="Quit")).to_be_focused()
    assert heights == sorted(heights)


def test_second_click_on_score_does_not_hit_quit(page):
    play_round(page)
    page.goto("/goodbye")
    click_twice(page, "a[href='/score']")
    expect(page.locator(".headline")).to_contain_text("1 round")


@pytest.mark.parametrize("size", [*SIZES, (360, 640)], ids=str)
def test_second_click_on_play_on_does_not_end_game(page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    start_game(page, first_to="3")
    finish_match(page)
    tally = get_tally(page)
    page.goto("/")
    page.click("summary")
    click_twice(page, "text=Play on")
    page.goto("/score")
    assert get_tally(page) == tally


def test_wait_hint_is_shown_only_without_js(new_page):
    for has_javascript in (True, False):
        page = new_page(java_script_enabled=has_javascript)
        page.goto("/play")
        assert page.locator("#no-js-hint").is_visible() is not has_javascript
