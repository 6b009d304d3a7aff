"""Layout in Chromium: no overflow, no layout shift, and no axe violations."""

from itertools import pairwise

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    finish_match,
    get_element_center,
    hide_added_links,
    play_round,
    start_game,
    wait_for_animations,
    wait_for_round,
)

from rpsls_web.pages.board import compute_layout
from rpsls_web.rules import CLASSIC, RPSLS

PHONE, LAPTOP = (360, 640), (1280, 720)
NARROW, ZOOMED_LAPTOP = (320, 568), (640, 360)


# By design, #match-status is on the card's edge and the reason may be below the board.
CARD_OVERFLOW_SCRIPT = """
() => [...document.querySelectorAll(".card")].flatMap((card) => {
    const cardBox = card.getBoundingClientRect(), range = document.createRange();
    const exempt =
        ".visually-hidden, #match-status *, #reason, details:not([open]) form *";
    const elements = [...card.querySelectorAll(`:not(${exempt})`)];
    const texts = elements.flatMap((element) => [...element.childNodes])
        .filter((node) => node.data);
    return texts.filter((text) => {
        range.selectNode(text);
        const box = range.getBoundingClientRect();
        const inside = box.left >= cardBox.left && box.right <= cardBox.right;
        return box.width && !(inside && box.bottom <= cardBox.bottom);
    }).map((text) => text.data.trim()).filter(Boolean);
})"""


def open_page(new_page, size, **options):
    viewport = dict(zip(("width", "height"), size, strict=True))
    return new_page(viewport=viewport, reduced_motion="reduce", **options)


def visit_all_states(page):
    """Navigate to every page and state, and yield its name."""

    def visit_paths(*paths):
        for path in paths:
            page.goto(path)
            yield path

    yield from visit_paths("/", "/score", "/goodbye", "/nowhere", "/play")
    seen = set()
    while len(seen) < 3:
        play_round(page)
        if (outcome := page.get_attribute("#result", "data-outcome")) not in seen:
            seen.add(outcome)
            yield outcome
    for summary in page.locator("summary").all():
        summary.click()
    page.fill("#typed", "w" * 100)
    page.press("#typed", "Enter")
    expect(page.get_by_role("alert")).to_be_visible()
    yield "invalid move, everything open"
    page.get_by_text("Type a throw").click()
    for _ in range(10):
        play_round(page)
    yield from visit_paths("/play?notice=stale", "/", "/?rules=chess", "/score")
    page.get_by_role("button", name="Quit").click()
    page.wait_for_url("**/goodbye")
    yield "final tally"
    start_game(page, rules="classic", opponent="learner", first_to="3")
    yield "a new game after another"
    finish_match(page)
    page.get_by_text("Show the working").click()
    yield "match over"
    yield from visit_paths("/goodbye", "/score")
    page.get_by_role("button", name="Quit").click()
    page.wait_for_url("**/goodbye")
    yield "final tally of matches"
    page.goto("/score")
    page.context.clear_cookies()
    page.get_by_role("button", name="Quit").click()
    expect(page.get_by_role("alert")).to_be_visible()
    yield "no cookie"


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=str)
def test_pages_have_no_axe_violations(new_page, size, theme):
    page = open_page(new_page, size, color_scheme=theme)
    options = {
        "resultTypes": ["violations"],
        "rules": {"target-size": {"enabled": True}},
    }
    for state in visit_all_states(page):
        page.evaluate("document.getAnimations().forEach((item) => item.finish())")
        results = Axe().run(page, options=options)
        assert results.violations_count == 0, f"{state}: {results.generate_report()}"


@pytest.mark.parametrize(
    ("size", "font_size"), [(NARROW, 16), (ZOOMED_LAPTOP, 16), (PHONE, 24)], ids=str
)
def test_pages_have_no_horizontal_or_card_overflow(new_page, size, font_size):
    page = open_page(new_page, size)
    devtools = page.context.new_cdp_session(page)
    devtools.send("Page.enable")
    devtools.send("Page.setFontSizes", {"fontSizes": {"standard": font_size}})
    for state in visit_all_states(page):
        overflow = page.eval_on_selector("html", "e => e.scrollWidth - e.clientWidth")
        assert overflow <= 0, state
        assert page.evaluate(CARD_OVERFLOW_SCRIPT) == [], state
    expect(page.locator("html")).to_have_css("font-size", f"{font_size}px")


@pytest.mark.parametrize(
    ("rules", "opponent"), [("rpsls", "learner"), ("classic", "random")]
)
@pytest.mark.parametrize("size", [PHONE, (390, 664), LAPTOP], ids=str)
def test_board_fits_viewport_and_buttons_never_move(new_page, size, rules, opponent):
    page = open_page(new_page, size)
    hide_added_links(page)
    start_game(page, rules=rules, opponent=opponent, first_to="10")
    buttons = page.locator("button[name=throw]").all()
    boxes = [button.bounding_box() for button in buttons]
    while not page.locator("#rematch").count():
        play_round(page, "scissors")
        assert [button.bounding_box() for button in buttons] == boxes
        assert page.evaluate(CARD_OVERFLOW_SCRIPT) == []
        if opponent == "learner":
            expect(page.locator("#scoreboard .prediction")).to_be_in_viewport(ratio=1)
    page.goto("/play?notice=stale")
    assert [button.bounding_box() for button in buttons] == boxes
    for element in [
        *buttons,
        *page.locator("#scoreboard, #rematch, nav, .notice").all(),
    ]:
        expect(element).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("rules", [RPSLS, CLASSIC], ids=lambda rules: rules.name)
def test_button_centers_match_computed_layout(page, rules):
    start_game(page, rules=rules.name)
    box = page.locator("#marks").bounding_box()
    origin, unit = complex(box["x"], box["y"]), box["width"] / 100
    for throw, position in compute_layout(rules).positions.items():
        button = complex(*get_element_center(page, f"button[value={throw.slug}]"))
        assert abs(button - (origin + complex(position.x, position.y) * unit)) < 1


@pytest.mark.parametrize("method", ["hover", "focus"])
def test_hover_or_focus_shows_verbs_of_throw(page, method):
    verbs = page.locator(".board text:visible")
    expect(verbs).to_have_count(0)
    getattr(page, method)("button[value=lizard]")
    expect(verbs).to_have_text(["poisons", "eats"])
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_have_accessible_description(
        "Beats scissors and lizard"
    )


def test_highlight_filter_applies_to_whole_svg_for_webkit(page):
    page.hover(ROCK_BUTTON_SELECTOR)
    expect(page.locator("svg.arrows.rock")).to_have_css("filter", "brightness(0.62)")


def test_only_deciding_arrow_is_highlighted_after_throw(page_with_and_without_js):
    page = page_with_and_without_js
    visible_verbs = page_with_and_without_js.locator(".arrows text:visible")
    page.click(ROCK_BUTTON_SELECTOR)
    wait_for_round(page, 1)
    page.hover(ROCK_BUTTON_SELECTOR)
    expect(visible_verbs).to_have_count(0)
    page.hover("button[value=lizard]")
    expect(visible_verbs).to_have_text(["poisons", "eats"])


def test_hovering_again_restores_highlight(page):
    page.click(ROCK_BUTTON_SELECTOR)
    wait_for_round(page, 1)
    page.mouse.move(0, 0)
    page.hover(ROCK_BUTTON_SELECTOR)
    expect(page.locator(".arrows text:visible")).to_have_count(2)


def test_board_scales_to_fill_projector(new_page):
    page = open_page(new_page, (1920, 1080))
    page.goto("/play")
    play_round(page)
    lowest = page.locator("button[value=spock]").bounding_box()
    assert 0.85 * 1080 < lowest["y"] + lowest["height"] < 1080
    size = page.eval_on_selector(
        "#result .result-text", "e => getComputedStyle(e).fontSize"
    )
    assert float(size.removesuffix("px")) >= 28


def test_landscape_phone_menu_shows_play_button(new_page):
    page = open_page(new_page, (844, 390))
    page.goto("/")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_in_viewport(
        ratio=1
    )


def test_touch_layout_shows_rules_hides_shortcuts_and_separates_quit(new_page):
    page = open_page(new_page, PHONE, has_touch=True, is_mobile=True)
    hide_added_links(page)
    page.goto("/play")
    page.tap(ROCK_BUTTON_SELECTOR)
    expect(page.locator("#proof-status")).not_to_be_empty()
    expect(page.get_by_text("Read the rules")).to_be_in_viewport(ratio=1)
    expect(page.locator("#shortcuts")).to_be_hidden()
    assert (
        page.eval_on_selector(
            ROCK_BUTTON_SELECTOR, "e => getComputedStyle(e, '::after').content"
        )
        == "none"
    )
    score = page.get_by_role("link", name="Score", exact=True).bounding_box()
    quit_button = page.get_by_role("button", name="Quit").bounding_box()
    assert quit_button["x"] - score["x"] - score["width"] >= 16


@pytest.mark.parametrize("size", [(390, 664), PHONE, (360, 560), NARROW], ids=str)
def test_longest_prediction_does_not_move_or_cover_buttons(new_page, size):
    page = open_page(new_page, size)
    start_game(page, opponent="learner", first_to="3")
    play_round(page)
    before = page.locator(".board-container").bounding_box()
    page.locator(".prediction").evaluate(
        """(element) => element.innerHTML = `
        <p id="forecast">Learner wrongly expected <b>scissors</b>, but did not throw
          what beats it.</p>
        <p id="reason">Lately, after scissors–scissors–scissors–scissors–lizard you had
          thrown scissors 10 of 10 times.
        </p>`"""
    )
    assert page.locator(".board-container").bounding_box() == before
    reason = page.locator("#reason").bounding_box()
    if size[1] >= 640:
        assert reason["y"] + reason["height"] < before["y"]
    else:
        assert reason["y"] > before["y"] + before["height"]
        assert (
            reason["y"] + reason["height"]
            <= page.locator("#sealed").bounding_box()["y"]
        )


@pytest.mark.parametrize("size", [(568, 320), (360, 560)], ids=str)
def test_small_viewport_shows_result_and_buttons_together(new_page, size):
    page = open_page(new_page, size)
    hide_added_links(page)
    start_game(page, opponent="learner", first_to="3")
    play_round(page)
    for element in page.locator("#result, button[name=throw]").all():
        expect(element).to_be_in_viewport(ratio=1)


# The font size of each text element outside the board, in CSS pixels.
FONT_SIZES_SCRIPT = """
() => [...document.querySelectorAll("body *:not(.board-container *)")]
    .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
    .map((element) => parseFloat(getComputedStyle(element).fontSize))"""


@pytest.mark.parametrize("window", [(1366, 650), (1920, 1080), (1024, 768)], ids=str)
def test_zooming_in_never_shrinks_text(new_page, window):
    page = open_page(new_page, window)
    start_game(page, opponent="learner")
    for _ in range(10):
        play_round(page)
    for path in ("/play", "/", "/score", "/goodbye"):
        page.goto(path)
        sizes_by_zoom = []
        for zoom in (1, 1.1, 1.25, 1.5, 1.75, 2):
            # A browser zooms by fitting fewer, larger CSS pixels in its window.
            width, height = (round(side / zoom) for side in window)
            page.set_viewport_size({"width": width, "height": height})
            sizes_by_zoom.append(
                [size * zoom for size in page.evaluate(FONT_SIZES_SCRIPT)]
            )
        for smaller, larger in pairwise(sizes_by_zoom):
            assert all(b > 0.995 * a for a, b in zip(smaller, larger, strict=True)), (
                path
            )
        if window == (1366, 650):
            assert all(
                b > a for a, b in zip(sizes_by_zoom[0], sizes_by_zoom[2], strict=True)
            ), path


def test_score_cards_are_not_split_in_print(page):
    for _ in range(10):
        play_round(page)
    page.goto("/score")
    # Columns break as printed pages do, and unlike pages they can be measured.
    fragment_counts = page.evaluate("""() => {
        document.body.style.cssText = "columns: 2; column-fill: auto; height: 700px";
        const cards = [...document.querySelectorAll(".card")];
        return cards.map((card) => card.getClientRects().length);
    }""")
    assert fragment_counts == [1] * 5


def test_verb_has_no_outline_for_recoloring_extensions(page):
    page.hover(ROCK_BUTTON_SELECTOR)
    verb = page.locator(".board text:visible").first
    expect(verb).to_have_css("stroke", "none")
    expect(verb).to_have_css("text-shadow", "none")


@pytest.mark.parametrize("size", [(1366, 650), (844, 390), (568, 320)], ids=str)
def test_board_stays_in_viewport_while_rules_are_scrolled(new_page, size):
    page = open_page(new_page, size)
    page.goto("/play")
    page.get_by_text("Read the rules").click()
    page.locator("#grid").evaluate("(table) => table.scrollIntoView({ block: 'end' })")
    page.keyboard.press("r")
    wait_for_round(page, 1)
    assert page.evaluate("scrollY") > 0
    for element in page.locator("button[name=throw], #marks circle").all():
        # An SVG shape that is fully visible can measure 0.9999998.
        expect(element).to_be_in_viewport(ratio=0.9999)


def select_by_double_click(page, x, y):
    page.evaluate("getSelection().removeAllRanges()")
    page.mouse.dblclick(x, y)
    return page.evaluate("getSelection().toString()").strip()


@pytest.mark.parametrize("size", [PHONE, LAPTOP], ids=str)
def test_double_click_on_summary_or_beside_throw_selects_nothing(new_page, size):
    page = open_page(new_page, size)
    page.goto("/play")
    play_round(page)
    wait_for_animations(page)
    for button in page.locator("button[name=throw]").all():
        box = button.bounding_box()
        center_y = box["y"] + box["height"] / 2
        for x in box["x"] - 10, box["x"] + box["width"] + 10:
            assert select_by_double_click(page, x, center_y) == ""
    summary = page.get_by_text("Read the rules")
    summary.dblclick(position={"x": 40, "y": 20})
    assert page.evaluate("getSelection().toString()") == ""


@pytest.mark.parametrize(
    "selector", ["#result strong", "#rematch p", "#proof", "#working code >> nth=0"]
)
def test_results_seals_and_proofs_are_selectable(page, selector):
    start_game(page, first_to="3")
    finish_match(page)
    page.get_by_text("Show the working").click()
    page.locator(selector).click(click_count=3)
    assert page.inner_text(selector) in page.evaluate("getSelection().toString()")
