"""A full game in Chromium, and common mistakes. A plain `pytest` runs these."""

from collections import Counter
from hashlib import sha256
from itertools import cycle

import pytest
from playwright.sync_api import expect
from support.browser_actions import get_tally, play_round, wait_for_round

ERROR_SELECTOR = "[role=alert]:not(.flash)"


@pytest.mark.parametrize("has_javascript", [True, False], ids=["js", "no js"])
def test_match_rematch_score_and_quit_keep_exact_tally(new_page, has_javascript):
    page, outcomes = new_page(java_script_enabled=has_javascript), Counter()
    names = cycle(["paper", "scissors", "rock"])

    def play_and_check_round():
        name, round_count, seal = (
            next(names),
            sum(get_tally(page)),
            page.text_content("#seal"),
        )
        page.click(f"button[value={name}]")
        wait_for_round(page, round_count + 1)
        expect(page.locator("#result")).to_have_attribute("data-player", name)
        assert sha256(page.text_content("#proof").encode()).hexdigest() == seal
        expect(page.locator("#proof-status")).to_have_text(
            "No cheating last round" * has_javascript
        )
        expect(page.locator(ERROR_SELECTOR)).to_have_count(0)
        outcomes[page.get_attribute("#result", "data-outcome")] += 1

    def get_observed_tally():
        return outcomes["win"], outcomes["loss"], outcomes["tie"]

    page.goto("/")
    page.get_by_label("Classic").check()
    page.get_by_label("3 wins").check()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("button[name=throw]")).to_have_count(3)
    page.wait_for_load_state()
    while 3 not in get_observed_tally()[:2]:
        play_and_check_round()
    winner = "You win" if outcomes["win"] == 3 else "Computer wins"
    expect(page.locator("#rematch h2")).to_have_text(f"{winner} the match")
    assert get_tally(page) == get_observed_tally()

    rematch = page.get_by_role("button", name="Rematch", exact=True)
    if has_javascript:
        expect(rematch).to_be_focused()
    rematch.click()
    expect(page.locator("#scoreboard .caption")).to_contain_text("Match 2")
    page.wait_for_load_state()
    play_and_check_round()

    page.get_by_role("link", name="Score", exact=True).click()
    expect(page.get_by_role("heading", name="Recent rounds")).to_be_visible()
    assert get_tally(page) == get_observed_tally()
    page.get_by_role("button", name="Quit", exact=True).click()
    expect(page.locator("h1")).to_have_text("Thanks for playing")
    page.reload()
    assert get_tally(page) == get_observed_tally()
    page.get_by_role("link", name="Play again", exact=True).click()
    expect(page.locator("#scoreboard .caption")).to_contain_text("Classic")
    assert get_tally(page) == (0, 0, 0)


def test_shortcut_mistyped_name_and_stale_tab_are_handled(page):
    stale_tab = page.context.new_page()
    stale_tab.goto("/play")
    page.keyboard.press("k")
    expect(page.locator("#result")).to_have_attribute("data-player", "spock")

    page.get_by_text("Type a throw").click()
    page.keyboard.type("rok\n")
    expect(page.locator(ERROR_SELECTOR)).to_contain_text("Invalid move: “rok”")
    page.keyboard.type(" Lizard\n")
    expect(page.locator("#result")).to_have_attribute("data-player", "lizard")
    expect(page.locator(ERROR_SELECTOR)).to_have_count(0)

    stale_tab.click("button[value=rock]")
    expect(stale_tab.locator(ERROR_SELECTOR)).to_contain_text("out of date")
    wait_for_round(stale_tab, 2)
    play_round(stale_tab)
