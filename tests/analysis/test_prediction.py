"""Learner shows the forecast that chose its throw after the round, never before."""

from dataclasses import replace

import pytest
from support.player import words

from rpsls_web import CLASSIC
from rpsls_web.analysis.prediction import Prediction
from rpsls_web.cookie.packing import pack_state
from rpsls_web.rules import LIZARD, PAPER, ROCK, SCISSORS, SPOCK
from rpsls_web.seal import SealedThrow


def test_forecast_is_hidden_after_rematch(player):
    player.set_options(opponent="learner", first_to="3")
    assert player.throw_to("win", "win", "win").find(id="forecast")
    assert player.start_rematch().find(id="forecast") is None


# Forecasts are in circle order: rock, Spock, paper, lizard, scissors.
CONFIDENT = (0.6, 0.1, 0.15, 0.1, 0.05)  # Best responses: Spock and paper.
SPLIT = (0.3, 0, 0.29, 0.29, 0.12)  # Best response: scissors, which loses to rock.
UNIFORM = (0.2,) * 5
NO_GUESS = "Learner had no guess."
CORRECT = "Called it! Learner expected rock."
WRONG = "Learner expected rock, and was wrong."
WRONGLY, RIGHTLY = "Learner wrongly expected rock, ", "Learner rightly expected rock, "
NOT_COUNTERED = "but did not throw what beats it."


@pytest.mark.parametrize(
    ("forecast", "player_throw", "computer_throw", "outcome", "expected_message"),
    [
        # Its throw beats its guess, by design or not.
        (CONFIDENT, ROCK, PAPER, "loss", CORRECT),
        (SPLIT, ROCK, PAPER, "loss", CORRECT),
        (CONFIDENT, SPOCK, PAPER, "loss", WRONGLY + "but paper beats Spock too."),
        (CONFIDENT, SCISSORS, SPOCK, "loss", WRONGLY + "but Spock beats scissors too."),
        (CONFIDENT, PAPER, PAPER, "tie", WRONG),
        (CONFIDENT, LIZARD, PAPER, "win", WRONG),
        # Its best response targets other throws.
        (SPLIT, ROCK, SCISSORS, "win", RIGHTLY + NOT_COUNTERED),
        ((0.4, 0, 0, 0.3, 0.3), ROCK, ROCK, "tie", RIGHTLY + NOT_COUNTERED),
        (SPLIT, PAPER, SCISSORS, "loss", WRONGLY + NOT_COUNTERED),
        (SPLIT, SCISSORS, SCISSORS, "tie", WRONGLY + NOT_COUNTERED),
        (SPLIT, SPOCK, SCISSORS, "win", WRONGLY + NOT_COUNTERED),
        # It throws at random.
        (CONFIDENT, ROCK, ROCK, "tie", RIGHTLY + NOT_COUNTERED),
        (CONFIDENT, ROCK, LIZARD, "win", RIGHTLY + NOT_COUNTERED),
        (CONFIDENT, PAPER, LIZARD, "loss", WRONGLY + NOT_COUNTERED),
        (CONFIDENT, LIZARD, LIZARD, "tie", WRONGLY + NOT_COUNTERED),
        (CONFIDENT, SCISSORS, LIZARD, "win", WRONGLY + NOT_COUNTERED),
        # No throw is likeliest.
        (UNIFORM, ROCK, PAPER, "loss", NO_GUESS),
        (UNIFORM, ROCK, ROCK, "tie", NO_GUESS),
        ((0.401, 0.399, 0.2, 0, 0), ROCK, LIZARD, "win", NO_GUESS),
    ],
)
def test_prediction_message_matches_guess_and_outcome(
    player, forecast, player_throw, computer_throw, outcome, expected_message
):
    page = render_round(player, forecast, player_throw, computer_throw)
    assert page.find(id="result")["data-outcome"] == outcome
    message_element = page.find(id="forecast")
    assert words(message_element) == expected_message
    assert message_element["data-expected"] == (
        "" if expected_message == NO_GUESS else "rock"
    )
    assert bool(message_element.find(class_="correct-guess")) == (
        expected_message == CORRECT
    )
    # With no earlier round, no count can support the guess.
    expected_reasons = (
        [] if expected_message == NO_GUESS else ["It had no clear reason."]
    )
    assert [words(reason) for reason in page.select("#reason")] == expected_reasons


def render_round(player, forecast, player_throw, computer_throw):
    """Return the play page after a round in which Learner had `forecast`."""
    player.set_options(opponent="learner")
    game = replace(
        player.game.play(player_throw, SealedThrow(computer_throw, "00")),
        forecast=forecast,
    )
    player.session_data |= pack_state(player.saved._replace(game=game))
    return player.visit("/play")


def test_probability_is_never_displayed_as_0_or_100_percent(player):
    cells = render_round(player, (1, 0, 0, 0, 0), ROCK, PAPER).select(
        "#probabilities td"
    )
    assert [words(cell) for cell in cells] == [">99%", *["<1%"] * 4]


def test_accuracy_is_hidden_until_five_guesses(player):
    player.set_options(opponent="learner")
    guess_count = 0
    while guess_count < 5:
        assert player.visit("/score").find(id="guesses") is None
        guess_count += bool(player.throw("rock").find(id="forecast")["data-expected"])
    assert "of its 5 guesses" in words(player.visit("/score").find(id="guesses"))


def test_prediction_without_guess_has_no_reason():
    rounds = [CLASSIC.resolve(SCISSORS, ROCK)] * 5
    assert Prediction((0.2, 0.4, 0.4), rounds).reason is None


def test_reason_follows_forecast_and_excludes_latest_round(player):
    player.set_options(rules="classic", opponent="learner")
    game = player.game
    for throw in (ROCK, ROCK, PAPER, ROCK, SCISSORS):
        game = game.play(throw, SealedThrow(SCISSORS, "00"))
    game = replace(game, forecast=(0.5, 0.25, 0.25))
    player.session_data |= pack_state(player.saved._replace(game=game))
    reason = player.visit("/play").select_one("#scoreboard #forecast + #reason")
    assert words(reason) == "Of your last 4 throws before this one, 3 were rock."


def test_random_opponent_shows_no_prediction(player):
    for page in player.throw("rock"), player.visit("/score"):
        assert page.select(".prediction, #probabilities, #reason, #guesses") == []
