"""Learner's reason is a count that the player can verify against the history."""

from random import Random
from statistics import mean

import pytest
from support.rule_tables import parse_throw_keys
from support.strategies import STRATEGIES, list_confident_reasons, simulate_game

from rpsls_web import CLASSIC, RPSLS
from rpsls_web.analysis.reasons import explain_guess, find_least_recent_reason


@pytest.mark.parametrize(
    ("player_keys", "computer_keys", "guess", "expected_reason"),
    [
        ("RRPR", "SSSS", "R", "Of your last 4 throws before this one, 3 were rock."),
        (
            "SSRSSSPSSSSRSP",
            "RPS" * 5,
            "S",
            "Of your last 14 throws before this one, 10 were scissors.",
        ),
        (
            "RPPR" * 5 + "S" * 6,
            "RPS" * 9,
            "S",
            "Lately, after scissors you had thrown scissors 5 of 5 times.",
        ),
        (
            "RP" * 5 + "R",
            "RPS" * 4,
            "P",
            "Lately, after rock you had thrown paper 5 of 5 times.",
        ),
        (
            "RPSPPRPSRRPSPRP",
            "R" * 15,
            "S",
            "Lately, after rock–paper you had thrown scissors 3 of 3 times.",
        ),
        (
            "RSPPRS",
            "SPPRSR",
            "R",
            "In 5 of 5 recent rounds, you had copied the computer's last throw.",
        ),
        (
            "R" + "SPPRSRR" * 4,
            "SPPRSRR" * 4 + "P",
            "P",
            "In 20 of 20 recent rounds, you had copied the computer's last throw.",
        ),
        (
            "RRPPSSR",
            "SPRSPRS",
            "R",
            "After 3 of 3 recent wins, you had repeated your throw.",
        ),
        ("SRPR", "RRRR", "S", "You had gone longest without scissors."),
        ("RP", "RR", "S", "You had not yet thrown scissors."),
        (
            "RPSRRP",
            "RPSSRR",
            "P",
            "In 5 of 5 recent rounds, "
            "you had thrown what beats the computer's last throw.",
        ),
        ("RPS", "RRR", "S", None),
        ("R", "R", "S", "You had not yet thrown paper or scissors."),
        # A single occurrence is not a reason, overall or in a context.
        ("R", "R", "R", None),
        ("RPSPR", "RRRSS", "P", None),
        ("", "", "S", None),
    ],
)
def test_explain_guess_returns_expected_reason(
    player_keys, computer_keys, guess, expected_reason
):
    previous_rounds = list(
        map(
            CLASSIC.resolve,
            parse_throw_keys(player_keys),
            parse_throw_keys(computer_keys),
        )
    )
    assert (
        explain_guess(*parse_throw_keys(guess), previous_rounds, CLASSIC)
        == expected_reason
    )


@pytest.mark.parametrize("rules", [RPSLS, CLASSIC], ids=lambda rules: rules.name)
@pytest.mark.parametrize("name", STRATEGIES)
def test_confident_prediction_almost_always_has_reason(rules, name):
    games = [
        simulate_game(STRATEGIES[name], rules, 40, "learner", Random(seed))
        for seed in range(3)
    ]
    assert (
        mean(bool(reason) for game in games for reason in list_confident_reasons(game))
        >= 0.9
    )


def test_copying_player_gets_copying_reason():
    game = simulate_game(
        STRATEGIES["copy the computer"], RPSLS, 40, "learner", Random(1)
    )
    *_, last = list_confident_reasons(game)
    assert (
        last == "In 20 of 20 recent rounds, you had copied the computer's last throw."
    )


@pytest.mark.parametrize(
    ("player_keys", "guess", "expected_reason"),
    [
        ("RPS", "K", "You had not yet thrown lizard or Spock."),
        ("RP", "K", None),
        # Each throw is followed once by each other throw, and never by itself.
        ("RKPLSRPSKLRLKSPRSLPKR", "P", None),
    ],
)
def test_pattern_that_fits_most_throws_gives_no_reason(
    player_keys, guess, expected_reason
):
    previous_rounds = [
        RPSLS.resolve(throw, throw) for throw in parse_throw_keys(player_keys)
    ]
    assert (
        explain_guess(*parse_throw_keys(guess), previous_rounds, RPSLS)
        == expected_reason
    )


def test_latest_loss_is_not_counted_as_trial():
    # Rounds 1, 3, 5 and 7 are losses. The player copies the first three.
    previous_rounds = list(
        map(CLASSIC.resolve, parse_throw_keys("RPPSSRR"), parse_throw_keys("PRSSRSP"))
    )
    assert explain_guess(*parse_throw_keys("P"), previous_rounds, CLASSIC) == (
        "After 3 of 3 recent losses, you had copied the computer's throw."
    )


def test_tied_reactions_are_ranked_by_hits_in_full_history():
    # Every throw beats the computer's last. From round 4, each also loses to the last
    # of the player's own.
    player_keys, computer_keys = "RRP" + "RSP" * 8, "SRS" + "PRS" * 8
    previous_rounds = list(
        map(
            CLASSIC.resolve,
            parse_throw_keys(player_keys),
            parse_throw_keys(computer_keys),
        )
    )
    assert explain_guess(*parse_throw_keys("R"), previous_rounds, CLASSIC) == (
        "In 20 of 20 recent rounds, "
        "you had thrown what beats the computer's last throw."
    )


@pytest.mark.parametrize(
    ("round_count", "expected_reason"),
    [
        (298, "You had not yet thrown Spock."),
        (299, "You had not thrown Spock for a long time."),
    ],
)
def test_least_recent_reason_says_not_yet_only_for_complete_history(
    round_count, expected_reason
):
    throws = parse_throw_keys("RPSL" * 75)[:round_count]
    assert (
        find_least_recent_reason(*parse_throw_keys("K"), throws, RPSLS)
        == expected_reason
    )
