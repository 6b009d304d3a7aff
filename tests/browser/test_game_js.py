"""game.js: in-place updates, proof verification and keyboard shortcuts."""

import re

import pytest
from playwright.sync_api import expect
from support.browser_actions import (
    ROCK_BUTTON_SELECTOR,
    finish_match,
    get_element_center,
    get_saved_round_count,
    play_round,
    record_post_requests,
    set_network_latency,
    wait_for_animations,
    wait_for_round,
)


def test_throw_sends_one_request_and_keeps_focus_and_open_details(page):
    page.get_by_text("Show the working").click()
    page.wait_for_load_state("networkidle")
    requests = []
    page.on("request", lambda request: requests.append(request.method))
    play_round(page, "spock")
    play_round(page, "spock")
    expect(page.locator("button[value=spock]")).to_be_focused()
    expect(page.locator("#proof")).to_be_visible()
    assert requests == ["POST", "POST"]


def test_valid_proof_is_confirmed(page):
    expect(page.get_by_text("No cheating")).to_have_count(0)
    play_round(page)
    expect(page.locator("#proof-status")).to_have_text("No cheating last round")


@pytest.mark.parametrize(
    ("pattern", "forgery"),
    [(r'(id="proof">\w+:)', r"\g<1>0"), (r'(data-computer=")', r"\1not-")],
    ids=["another proof", "another throw"],
)
def test_forged_proof_or_throw_shows_warning(page, pattern, forgery):
    def forge_response(route):
        response = route.fetch()
        route.fulfill(response=response, body=re.sub(pattern, forgery, response.text()))

    page.route("**/play", forge_response)
    play_round(page)
    expect(page.get_by_role("alert")).to_contain_text("does not match")
    expect(page.locator("#proof-status")).to_be_empty()


def test_proof_is_not_confirmed_without_web_crypto(new_page, url):
    page = new_page()
    page.goto(url.replace("127.0.0.1", "classroom.test") + "/play")
    assert page.evaluate("crypto.subtle") is None
    play_round(page)
    play_round(page)
    expect(page.locator("#proof-status")).to_be_empty()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_rapid_clicks_on_different_buttons_all_count(page):
    page.hover(ROCK_BUTTON_SELECTOR)
    for round_number, name in enumerate(["rock", "paper"] * 3, 1):
        page.mouse.click(*get_element_center(page, f"button[value={name}]"))
        wait_for_round(page, round_number)


def test_input_is_ignored_while_request_is_pending(page):
    set_network_latency(page, 1000)
    post_requests = record_post_requests(page)
    page.keyboard.type("rps")
    page.mouse.click(*get_element_center(page, "button[value=lizard]"))
    wait_for_round(page, 1)
    assert len(post_requests) == 1


@pytest.mark.parametrize("key", ["r", "Enter", "Space"])
def test_held_key_plays_one_round(page, key):
    page.focus(ROCK_BUTTON_SELECTOR)
    for _ in range(5):
        page.keyboard.down(key)
        page.wait_for_timeout(50)  # The interval of key repeat.
    page.keyboard.up(key)
    assert get_saved_round_count(page) == 1


def test_key_repeat_is_prevented_only_for_shortcuts(page):
    page.evaluate("window.unhandledKeys = []")
    page.evaluate(
        "void (onkeydown = (e) => e.defaultPrevented || unhandledKeys.push(e.key))"
    )
    for key in "rrrxx":
        page.keyboard.down(key)
    assert page.evaluate("unhandledKeys") == ["x", "x"]


def test_each_shortcut_plays_its_throw_and_has_hint(page):
    keys = {"r": "rock", "p": "paper", "s": "scissors", "l": "lizard", "K": "spock"}
    for round_number, (key, name) in enumerate(keys.items(), 1):
        page.keyboard.press(key)
        wait_for_round(page, round_number)
        expect(page.locator("#result")).to_have_attribute("data-player", name)
        hint = page.eval_on_selector(
            f"button[value={name}]",
            "b => (({content, display}) => [content, display])"
            "(getComputedStyle(b, '::after'))",
        )
        assert hint == [f'"{key.upper()}" / ""', "block"]


def test_shortcuts_ignore_modifiers_and_text_input(page):
    for modifier in ("Control", "Alt", "Meta"):
        page.keyboard.press(f"{modifier}+k")
    page.get_by_text("Type a throw").click()
    page.locator("#typed").press_sequentially("spock")
    expect(page.locator("#typed")).to_have_value("spock")
    assert get_saved_round_count(page) == 0


def test_disabled_shortcuts_persist_across_tabs_and_reloads(page):
    page.get_by_label("letter keys").uncheck()
    second = page.context.new_page()
    second.goto("/play")
    page.reload()
    for tab in (page, second):
        tab.keyboard.press("r")
        expect(tab.locator("[aria-keyshortcuts]")).to_have_count(0)
    assert get_saved_round_count(page) == 0


def test_match_end_disables_throws_and_focuses_rematch(page):
    page.goto("/")
    page.check("[name=first_to][value='3']")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_url("**/play")
    finish_match(page)
    expect(page.locator(ROCK_BUTTON_SELECTOR)).to_be_disabled()
    post_requests = record_post_requests(page)
    rematch = page.get_by_role("button", name="Rematch")
    expect(rematch).to_be_focused()
    page.press(ROCK_BUTTON_SELECTOR, "r")
    expect(page.get_by_role("alert")).to_contain_text("The match is over")
    expect(rematch).to_be_focused()
    page.get_by_role("alert").evaluate("notice => notice.remove()")
    page.get_by_text("Type a throw").click()
    page.press("#typed", "r")
    page.press("#typed", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("The match is over")
    rematch.click()
    expect(page.locator("#scoreboard .caption")).to_contain_text("Match 2")
    assert [request.url.split("/")[-1] for request in post_requests] == ["new"]
    play_round(page)


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
def test_result_animates_each_round_unless_motion_is_reduced(page, motion):
    page.emulate_media(reduced_motion=motion)
    page.evaluate("""() => {
        window.animationCount = 0;
        onanimationstart = (event) => {
            animationCount += event.target.matches("strong");
        };
    }""")
    outcomes = []
    while len(outcomes) < 2 or outcomes[-1] != outcomes[-2]:
        play_round(page)
        outcomes.append(page.get_attribute("#result", "data-outcome"))
        wait_for_animations(page)
    assert page.evaluate("animationCount") == (
        0 if motion == "reduce" else len(outcomes)
    )


def test_javascript_error_is_not_reported_as_server_failure(browser, url):
    with browser.new_context() as context:  # `new_page` fails on any error.
        page = context.new_page()
        page.goto(f"{url}/play")
        page.evaluate("void (Element.prototype.replaceChildren = null)")
        with page.expect_event("pageerror"):
            page.click(ROCK_BUTTON_SELECTOR)
        expect(page.locator("[aria-busy], [role=alert]")).to_have_count(0)


@pytest.mark.parametrize(
    ("key", "code", "name"),
    [
        ("\N{CYRILLIC SMALL LETTER KA}", "KeyR", "rock"),
        ("\N{GREEK SMALL LETTER PI}", "KeyP", "paper"),
        ("\N{DEVANAGARI VOWEL SIGN E}", "KeyS", "scissors"),
        ("p", "KeyR", "paper"),  # This is Dvorak.
        ("o", "KeyS", None),
        (";", "KeyP", None),
        ("ö", "KeyL", None),
    ],
)
def test_shortcuts_work_on_other_keyboard_layouts(page, key, code, name):
    page.dispatch_event("body", "keydown", {"key": key, "code": code})
    if name:
        expect(page.locator("#result")).to_have_attribute("data-player", name)
    else:
        assert get_saved_round_count(page) == 0


def test_game_works_with_safari_15_features_only(new_page):
    page = new_page()
    page.add_init_script("""
        const Original = FormData;
        window.FormData = class extends Original { constructor(form) { super(form) } };
        delete AbortSignal.timeout;
        delete SubmitEvent.prototype.submitter;
        delete Navigator.prototype.locks;
    """)
    page.goto("/play")
    page.click("button[value=lizard]")
    expect(page.locator("#result")).to_have_attribute("data-player", "lizard")
    styles = page.request.get("/static/style.css").text()
    assert not re.search(r"cq[whi]\b|@container|color-mix|\b(sin|cos)\(", styles)


def test_game_works_when_locks_and_storage_are_denied(new_page):
    page = new_page()
    page.add_init_script("""
        const error = new DOMException("denied", "SecurityError");
        navigator.locks.query = navigator.locks.request = () => Promise.reject(error);
        Object.defineProperty(window, "localStorage", { get() { throw error } });
    """)
    page.goto("/play")
    page.keyboard.press("r")
    wait_for_round(page, 1)


def test_unknown_fragment_from_other_release_reloads_page(page):
    def append_fragment(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text() + '<p id="new"></p>')

    page.route("**/play", append_fragment, times=1)
    with page.expect_navigation():
        page.click(ROCK_BUTTON_SELECTOR)
    wait_for_round(page, 1)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_preferences_are_written_under_released_storage_keys(page):
    page.get_by_label("letter keys").uncheck()
    page.get_by_text("Type a throw").click()
    page.wait_for_function("() => sessionStorage.length")
    assert page.evaluate("({ ...localStorage })") == {"rpsls-shortcuts": "false"}
    assert page.evaluate("({ ...sessionStorage })") == {"rpsls-typing": "true"}


def test_preferences_are_read_from_released_storage_keys(page):
    page.evaluate("localStorage.setItem('rpsls-shortcuts', 'false')")
    page.evaluate("sessionStorage.setItem('rpsls-typing', 'true')")
    page.reload()
    expect(page.get_by_label("letter keys")).not_to_be_checked()
    expect(page.get_by_label("Name of the throw")).to_be_visible()
