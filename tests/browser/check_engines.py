"""User flows in Chromium, Firefox and WebKit, the engine of every browser on an iPad.

It needs all three, their drivers and a display, so pytest collects it only by name:
`xvfb-run -a pytest tests/browser/check_engines.py`.
"""

import csv
import time

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from support.selenium_browsers import launch_chromium, launch_firefox, launch_webkit


@pytest.fixture(params=[launch_chromium, launch_firefox, launch_webkit])
def session(request, tmp_path):
    with request.param(tmp_path) as session:
        yield session


def read_downloaded_rows(directory):
    files = directory.rglob("rounds-*.csv")
    return [
        row for path in files for row in csv.DictReader(path.read_text().splitlines())
    ]


def test_full_game_exports_csv_and_back_shows_current_state(session, url, tmp_path):
    session.driver.get(url)
    session.click_element("[name=opponent][value=learner]")
    session.click_element(".options button")
    session.wait_until(lambda: session.find_element(".js-enabled .board"))
    for round_count, name in enumerate(["rock", "spock", "lizard"], 1):
        session.click_element(f"button[value={name}]")
        session.wait_for_text("#scoreboard .caption", f"Round {round_count} ")
        assert session.find_element("#result").get_attribute("data-player") == name
    session.wait_for_text("#proof-status", "No cheating")
    session.click_element("#typing summary")
    session.send_keys("SPOCK\n")
    session.wait_for_text("#scoreboard .caption", "Round 4 ")

    session.click_element("a[href='/score']")
    session.wait_for_text(".headline", "4 rounds")
    session.click_element(".quit button")
    session.wait_for_text("h1", "Thanks for playing")
    assert session.get_round_count() == 4
    session.click_element("a[href$='.csv']")
    rows = session.wait_until(lambda: read_downloaded_rows(tmp_path))
    assert [row["player"] for row in rows] == ["rock", "spock", "lizard", "spock"]

    session.driver.back()
    session.wait_for_text(".headline", "Play a round")
    session.driver.back()
    session.wait_for_text("#scoreboard .caption", "Five throws")
    assert session.get_round_count() == 0
    session.wait_until(lambda: session.find_element(".js-enabled .board"))
    session.click_element("button[value=paper]")
    session.wait_for_text("#scoreboard .caption", "Round 1 ")

    # The menu was last rendered with no game, and must not be restored like that.
    session.driver.back()
    session.wait_for_text(".menu", "1 round")


def get_selected_rules(session):
    return session.find_element("[name=rules]:checked").get_attribute("value")


def start_game(session, rules):
    """Select `rules` on the menu, and click Play."""
    session.click_element(f"[name=rules][value={rules}]")
    session.click_element(".options button")
    session.wait_until(
        lambda: session.find_element(f".js-enabled [data-rules={rules}]")
    )


def test_back_to_options_url_and_forward_changes_nothing(session, url):
    session.driver.get(f"{url}/?rules=classic")
    start_game(session, "rpsls")
    session.driver.back()
    session.wait_until(lambda: get_selected_rules(session) == "classic")
    assert session.find_element(".card").text.split()[-1] == "Play"
    session.driver.forward()
    session.wait_for_text("#scoreboard .caption", "Five throws")
    session.driver.refresh()
    session.wait_for_text("#scoreboard .caption", "Five throws")


def test_back_to_menu_selects_current_options(session, url):
    session.driver.get(url)
    start_game(session, "classic")
    session.click_element(".brand")
    start_game(session, "rpsls")
    for page in (".menu", ".play", ".menu"):
        session.driver.back()
        session.wait_until(lambda page=page: session.find_element(page))
    session.wait_until(lambda: get_selected_rules(session) == "rpsls")
    session.click_element(".options button")
    session.wait_for_text("#scoreboard .caption", "Five throws")


def wait_for_player_throw(session, round_count):
    """Wait for round `round_count`, and return the player's throw in it."""
    session.wait_for_text("#scoreboard .caption", f"Round {round_count} ")
    return session.find_element("#result").get_attribute("data-player")


@pytest.mark.parametrize("key", [Keys.ENTER, Keys.SPACE], ids=["Enter", "Space"])
@pytest.mark.parametrize("is_typing", [False, True], ids=["keys", "typing"])
def test_second_key_press_on_rematch_plays_no_round(session, url, key, is_typing):
    session.driver.get(f"{url}/?first_to=3")
    start_game(session, "rpsls")
    if is_typing:
        session.click_element("#typing summary")
    while not session.find_element("#match-end").text:
        round_count = session.get_round_count()
        session.send_keys("paper\n" if is_typing else "p")
        assert wait_for_player_throw(session, round_count + 1) == "paper"
    session.wait_until(lambda: session.find_element("#rematch :focus"))
    session.send_keys(key)
    # A key sent before the next page has set the focus would hide the bug.
    session.wait_for_text(".js-enabled #scoreboard .caption", "Match 2")
    session.wait_until(lambda: session.find_element("main :focus"))
    session.send_keys(key)
    time.sleep(0.5)  # A round would have been played by now.
    assert (session.get_round_count(), session.find_element("#throw-error").text) == (
        0,
        "",
    )
    session.send_keys(" scissor \n" if is_typing else "s")
    assert wait_for_player_throw(session, 1) == "scissors"


def test_enter_after_click_repeats_clicked_throw(session, url):
    session.driver.get(url)
    start_game(session, "rpsls")
    session.click_element("#typing summary")
    shift_tab = ActionChains(session.driver).key_down(Keys.SHIFT)
    shift_tab.send_keys(Keys.TAB * 3).key_up(Keys.SHIFT).perform()
    session.wait_until(lambda: session.find_element("#lizard:focus"))
    session.click_element("#rock")
    assert wait_for_player_throw(session, 1) == "rock"
    session.send_keys(Keys.ENTER)
    assert wait_for_player_throw(session, 2) == "rock"
