"""Playwright helpers that act on a page, and read its state."""

import time

from playwright.sync_api import expect

ROCK_BUTTON_SELECTOR = "button[value=rock]"
TYPING_SUMMARY_SELECTOR = "#typing summary"


def get_tally(page):
    return tuple(
        int(page.inner_text(f"#{name}")) for name in ("wins", "losses", "ties")
    )


def wait_until(page, condition):
    """Process Playwright's events until `condition()` is true, for at most 10 s."""
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline, "The condition was still false after 10 s"
        page.wait_for_timeout(10)


def wait_for_round(page, round_count):
    expect(page.locator("#scoreboard .caption")).to_contain_text(
        f"Round {round_count} "
    )
    page.wait_for_load_state()


def play_round(page, name="rock"):
    """Play a round with the keyboard, which never counts as a double click."""
    round_count = sum(get_tally(page))
    page.press(f"button[value={name}]", "Enter")
    wait_for_round(page, round_count + 1)


def get_saved_round_count(page):
    """Return the cookie's round count, once no more requests are pending."""
    expect(page.locator("[aria-busy]")).to_have_count(0)
    page.wait_for_timeout(400)  # An unexpected extra round would be stored by now.
    page.goto("/score")
    return sum(get_tally(page))


def get_element_center(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def finish_match(page, name="rock"):
    while not page.locator("#rematch").count():
        play_round(page, name)


def set_network_latency(page, latency_ms):
    conditions = {
        "downloadThroughput": -1,
        "uploadThroughput": -1,
        "latency": latency_ms,
    }
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", {"offline": False, **conditions})


def wait_for_animations(page):
    page.wait_for_function("() => !document.getAnimations().length")


def pause_animations(page):
    """Pause every animation at its start, on this page and after navigations."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})


def hide_added_links(page):
    """Hide header links that a student has added, which may push the board down."""
    rule = 'header a:not([href="/"], [href="/play"], [href="/score"]) {display: none}'

    def append_rule(route):
        response = route.fetch()
        route.fulfill(response=response, body=response.text() + rule)

    page.route("**/static/style.css?*", append_rule)


def record_post_requests(page):
    """Return a list to which each POST request of `page` is appended."""
    requests = []
    page.on(
        "request", lambda request: request.method == "POST" and requests.append(request)
    )
    return requests


def start_game(page, **options):
    page.goto("/")
    for name, value in options.items():
        page.check(f"[name={name}][value='{value}']")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_url("**/play")
    page.wait_for_load_state()
