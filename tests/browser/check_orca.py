"""What the Orca screen reader announces in Firefox, with native key events.

It needs those programs and a display, so pytest collects it only by name:
`xvfb-run -a pytest tests/browser/check_orca.py`.
"""

import pytest
from support.orca import start_orca_session
from support.player import make_app
from support.servers import run_server, run_server_in_thread

ENTER = "Return"
WIN, LOSS = "You win! Paper covers rock.", "Computer wins! Rock crushes lizard."
TIE = "Tie with rock! Both threw rock."
MATCH_POINT = "Match point to you"


@pytest.fixture
def url(stub_computer_throw):
    stub_computer_throw("rock")
    with run_server_in_thread(make_app()) as url:
        yield url


@pytest.fixture
def orca(tmp_path_factory):
    # The name is short, because a Unix socket's path has a length limit.
    with start_orca_session(tmp_path_factory.mktemp("orca")) as orca:
        yield orca


def test_each_round_is_announced_once_starting_with_winner(orca, url):
    browser = orca.browser

    def focus_element(selector):
        browser.driver.execute_script(
            "arguments[0].focus()", browser.find_element(selector)
        )
        orca.read_speech()

    def play_with_key(key):
        before = browser.get_round_count()
        return orca.press_keys(key, until=lambda: browser.get_round_count() > before)

    def play_with_name(name):
        orca.press_keys(*name)  # Let Orca catch up, or it reads out the last letter.
        return play_with_key(ENTER)

    browser.driver.get(f"{url}/?first_to=5")
    orca.read_speech()
    heading = orca.press_keys("h")[-1]
    assert heading.split()[:5] == ["Rock", "Paper", "Scissors", "Lizard", "Spock"]
    focus_element(".primary")
    orca.press_keys(ENTER, until=lambda: browser.find_element(".js-enabled .board"))

    focus_element("#paper")
    assert play_with_key(ENTER) == [f"{WIN} You 1, computer 0."]
    focus_element("#rock")
    assert play_with_key(ENTER) == [f"{TIE} You 1, computer 0."]
    assert play_with_key("space") == [f"{TIE} You 1, computer 0."]

    assert "Focus mode" in orca.press_keys("Insert+a")
    assert play_with_key("l") == [f"{LOSS} You 1, computer 1."]
    assert play_with_key("p") == [f"{WIN} You 2, computer 1."]
    assert play_with_key("p") == [f"{WIN} You 3, computer 1."]

    focus_element("#typing summary")
    utterances_on_open = orca.press_keys(ENTER)
    assert "Name of the throw entry." in utterances_on_open
    assert "invalid" not in " ".join(utterances_on_open)
    assert play_with_name("lizard") == [f"{LOSS} You 3, computer 2."]
    orca.press_keys(*"banana")
    utterances = orca.press_keys(ENTER, until=lambda: browser.find_element(".error"))
    # Orca may also announce the field, as its value is cleared and restored.
    field_utterances = ("Selection deleted.", "banana", "selected")
    assert [
        utterance for utterance in utterances if utterance not in field_utterances
    ] == ["Invalid move: “banana”. Choose rock, paper, scissors, lizard or Spock."]
    assert play_with_name("paper") == [f"{WIN} You 4, computer 2. {MATCH_POINT}"]
    assert play_with_name("rock") == [f"{TIE} You 4, computer 2. {MATCH_POINT}"]
    last, *rest = play_with_name("paper")
    assert last == f"{WIN} You 5, computer 2. You win the match"
    assert "Rematch push button." in rest
    assert "win" not in " ".join(rest)

    utterances_on_load = orca.press_keys(
        ENTER, until=lambda: browser.find_element(".js-enabled .board:focus")
    )
    assert "form Your throw." in utterances_on_load
    orca.press_keys(ENTER)
    assert browser.get_round_count() == 0
    assert "Rock push button." in orca.press_keys("Tab")
    assert play_with_key(ENTER) == [f"{TIE} You 0, computer 0."]


def test_first_failed_request_is_announced(orca):
    browser = orca.browser
    with run_server() as url:
        browser.driver.get(f"{url}/play#rock")
        orca.read_speech()
    utterances = orca.press_keys(ENTER, until=lambda: browser.find_element(".notice"))
    assert utterances == ["The server is not answering. Throw again when it’s back."]
