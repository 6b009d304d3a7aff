"""The rules module, checked against explicit tables of every pair of throws."""

from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest
from support.rule_tables import EXPECTED_ROUNDS

from rpsls_web import CLASSIC, RPSLS, Throw, name_to_number, number_to_name, rpsls
from rpsls_web.history import build_decoding_table
from rpsls_web.rules import LIZARD, PAPER, ROCK, SCISSORS, SPOCK


@pytest.mark.parametrize(
    ("rules", "player", "computer", "outcome", "sentence"), EXPECTED_ROUNDS
)
def test_resolve_returns_expected_outcome_and_sentence_for_every_pair(
    rules, player, computer, outcome, sentence
):
    played_round = rules.resolve(Throw[player.upper()], Throw[computer.upper()])
    assert (played_round.player.slug, played_round.computer.slug) == (player, computer)
    assert (played_round.outcome, played_round.sentence) == (outcome, sentence)


@pytest.mark.parametrize("rules", [RPSLS, CLASSIC])
def test_verbs_agree_with_modular_formula(rules):
    pairs = product(rules.throws, repeat=2)
    wins = [pair for pair in pairs if rules.resolve(*pair).outcome == "win"]
    assert sorted(wins) == sorted((winner, loser) for winner, _, loser in rules.verbs)
    expected_win_count = (len(rules.throws) - 1) / 2
    assert set(Counter(winner for winner, _ in wins).values()) == {expected_win_count}


def test_name_to_number_and_number_to_name_are_inverses():
    names = ["rock", "Spock", "paper", "lizard", "scissors"]
    assert [number_to_name(number) for number in range(5)] == names
    assert [name_to_number(name) for name in names] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    "name",
    [
        "SCISSORS",
        "Scissor",
        " scissors\r\n",
        "\xa0scissor",
        "\uff33\uff43issors\u3000",
        "scissors\u200b",
        "\ufeff scis\xadsors \u200e",
        "scissors\ufe0f",
        "\u3164scissors",
    ],
)
def test_throw_name_ignores_case_width_and_invisible_characters(name):
    assert name_to_number(name) == 4


@pytest.mark.parametrize(
    "suffix",
    [
        *".!…,;:)]}>\"'”’»\uff0e\u3002\u3001\uff0c\uff09",
        *("?!", "...", " !", ". ", ".\u200e\n", ").", '"),'),
    ],
)
def test_throw_name_ignores_trailing_punctuation(suffix):
    assert name_to_number(f"Lizard{suffix}") == 3


@pytest.mark.parametrize(
    "name",
    ["", " ", "r", "rok", "rocks", "ro ck", "0", 0, None, ".", "r.", "ro.ck", ".rock"],
)
def test_unknown_throw_name_raises_value_error(name):
    with pytest.raises(ValueError, match="rock, paper, scissors, lizard or Spock"):
        name_to_number(name)


@pytest.mark.parametrize("number", [-1, 5, 1.0, True, "1", None])
def test_invalid_throw_number_raises_value_error(number):
    with pytest.raises(ValueError, match="0 to 4"):
        number_to_name(number)


def test_classic_rules_reject_lizard():
    with pytest.raises(ValueError, match="rock, paper or scissors"):
        CLASSIC.read_throw("lizard")
    with pytest.raises(ValueError, match="rock, paper or scissors"):
        CLASSIC.resolve(Throw.ROCK, Throw.LIZARD)


@pytest.mark.parametrize(
    ("computer", "number", "difference", "winner"),
    [
        ("rock", 0, 0, "Player and Computer tie!"),
        ("Spock", 1, 4, "Computer wins!"),
        ("lizard", 3, 2, "Player wins!"),
    ],
)
def test_round_str_shows_throws_arithmetic_and_winner(
    computer, number, difference, winner
):
    rounds = (rpsls("rock", rng=Random(seed)) for seed in range(100))
    assert str(
        next(round_ for round_ in rounds if round_.computer == number)
    ).splitlines() == [
        "Player chooses rock",
        f"Computer chooses {computer}",
        "Player's number is 0",
        f"Computer's number is {number}",
        f"Difference modulo 5 is {difference}",
        winner,
    ]


def test_rpsls_without_rng_samples_all_throws_and_prints_nothing(capsys):
    assert {rpsls("rock").computer for _ in range(300)} == set(RPSLS.throws)
    assert capsys.readouterr().out == ""


def test_rule_set_throws_are_in_display_order():
    assert RPSLS.throws == (ROCK, PAPER, SCISSORS, LIZARD, SPOCK)
    assert CLASSIC.throws == (ROCK, PAPER, SCISSORS)


def test_resolve_accepts_numbers_and_rejects_names():
    assert RPSLS.resolve(0, 1) == RPSLS.resolve(ROCK, SPOCK)
    assert RPSLS.resolve(0, 1).computer is SPOCK
    with pytest.raises(ValueError, match=r"Expected a Throw.*not 'rock'.*read_throw"):
        RPSLS.resolve("rock", "paper")


def test_classic_rules_use_five_throw_numbers():
    text = str(CLASSIC.resolve(ROCK, SCISSORS))
    assert "Computer's number is 4\nDifference modulo 5 is 1" in text


def test_history_encoding_matches_released_letters():
    assert "".join(sorted(build_decoding_table(RPSLS))) == "abcdefghijklmnopqrstuvwxy"
    assert "".join(sorted(build_decoding_table(CLASSIC))) == "acekmouwy"
    for rules in (RPSLS, CLASSIC):
        assert build_decoding_table(rules)["o"] == rules.resolve(PAPER, SCISSORS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"verbs": CLASSIC.verbs[1:]}, "rock over scissors is missing from verbs"),
        (
            {"verbs": (*CLASSIC.verbs, (ROCK, "tears", PAPER))},
            "rock over paper in verbs contradicts circle",
        ),
        ({"verbs": CLASSIC.verbs * 2}, "is a duplicate"),
        (
            {"circle": (ROCK, SCISSORS, PAPER)},
            "rock over scissors in verbs contradicts circle",
        ),
        ({"circle": (ROCK, PAPER, LIZARD)}, "each throw exactly once"),
        ({"circle": (ROCK, SPOCK, PAPER, SCISSORS)}, "half of the others"),
        ({"throws": (ROCK, SPOCK, PAPER)}, "half of the others"),
        ({"keys": "RPP"}, "one unique letter per throw"),
        ({"keys": "RP"}, "one unique letter per throw"),
    ],
)
def test_inconsistent_rule_set_raises_value_error(changes, message):
    with pytest.raises(ValueError, match=message):
        replace(CLASSIC, **changes)
