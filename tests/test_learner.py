"""Learner: its features and training, its payoffs and its risk budget."""

import dataclasses
from collections import Counter
from itertools import accumulate, product
from random import Random
from statistics import mean

import pytest
from support.opening_search import simulate_matches
from support.player import SECRET_KEY
from support.rule_tables import parse_throw_keys
from support.strategies import (
    STRATEGIES,
    simulate_best_response,
    simulate_biased_player,
    simulate_learner_payoffs,
)

from rpsls_web.cookie.packing import pack_learner
from rpsls_web.game import Game, Options
from rpsls_web.learner import (
    CONTEXTS,
    INITIAL_RISK_BUDGET,
    RISK_BUDGET_PER_ROUND,
    Learner,
    extract_signals,
    find_context_matches,
)
from rpsls_web.rules import CLASSIC, LIZARD, PAPER, ROCK, RPSLS, SCISSORS

for_each_rule_set = pytest.mark.parametrize(
    "rules", [RPSLS, CLASSIC], ids=lambda rules: rules.name
)


def test_learner_is_immutable_and_hashable():
    untrained = Learner(CLASSIC)
    trained = untrained.observe(ROCK, PAPER)
    trained.choose(Random(1))
    assert untrained == Learner(CLASSIC) != trained
    assert {trained} == {Learner(CLASSIC).observe(ROCK, PAPER)}
    with pytest.raises(dataclasses.FrozenInstanceError):
        untrained.risk_budget = 0


def test_observe_rejects_throw_outside_rule_set():
    with pytest.raises(ValueError, match="rock, paper or scissors"):
        Learner(CLASSIC).observe(LIZARD, ROCK)


@for_each_rule_set
def test_first_throw_is_uniform(rules):
    rng, learner = Random(1), Learner(rules)
    counts = Counter(learner.choose(rng) for _ in range(6000))
    expected_count = 6000 / len(rules.throws)
    assert counts == pytest.approx(dict.fromkeys(rules.throws, expected_count), rel=0.1)


@pytest.mark.parametrize(
    ("signal", "length", "expected_indexes"),
    [
        (b"abcabdab", 2, [5, 2]),
        (b"aaaa", 2, [3, 2]),
        (b"abc", 0, [2, 1]),
        (b"abc", 1, []),
        (b"aa", 3, []),
        (b"", 0, []),
        (b"a" * 50, 1, list(range(49, 39, -1))),
    ],
)
def test_find_context_matches_yields_newest_first(signal, length, expected_indexes):
    assert list(find_context_matches(signal, length)) == expected_indexes


@for_each_rule_set
@pytest.mark.parametrize("strategy_name", STRATEGIES)
def test_learner_beats_deterministic_strategies(rules, strategy_name):
    games = [
        simulate_learner_payoffs(STRATEGIES[strategy_name], rules, 100, seed)
        for seed in range(3)
    ]
    assert mean(mean(payoffs[20:]) for payoffs in games) >= 0.8


@for_each_rule_set
def test_best_response_lead_is_bounded_by_risk_budget(rules):
    payoffs = simulate_best_response(rules, 500, seed=1)
    for round_count, total in enumerate(accumulate(payoffs), 1):
        assert total >= -(INITIAL_RISK_BUDGET + RISK_BUDGET_PER_ROUND * round_count)
    assert mean(payoffs[:100]) >= -0.10


@for_each_rule_set
def test_cautious_learner_does_not_risk_reserve_in_opening(rules):
    payoffs = simulate_best_response(rules, 20, seed=1, cautious=True)
    assert -1.5 - 15 * RISK_BUDGET_PER_ROUND <= sum(payoffs[:15]) < -1
    assert sum(payoffs[15:]) < -3


def test_exhausted_risk_budget_recovers_against_constant_player():
    learner, rng = Learner(CLASSIC, risk_budget=0.0), Random(1)
    for _ in range(40):
        learner = learner.observe(ROCK, learner.choose(rng))
    assert learner.mixed_strategy == (0, 1, 0)


@for_each_rule_set
def test_learner_in_cookie_equals_learner_trained_directly(player, rules):
    player.set_options(rules=rules.name, opponent="learner")
    game_id = player.session_data["game"]["id"]
    game, learner = Game.new(game_id, Options(rules, "learner")), Learner(rules)
    throws = Random(1).choices(rules.throws, k=310)
    player.seed_rounds(throws[:290])
    player.throw_many(throw.slug for throw in throws[290:])
    for throw in throws:
        computer = game.seal_next_throw(SECRET_KEY.encode())
        game = game.play(throw, computer)
        learner = learner.observe(throw, computer.throw)
    saved = player.session_data["game"]
    assert (saved["learner"], saved["history"]) == (
        pack_learner(learner),
        learner.history,
    )


def test_learner_beats_constant_player_over_http(player):
    player.set_options(opponent="learner")
    assert player.throw_many(["spock"] * 40)[20:] == ["loss"] * 20


def test_learner_with_rule_set_name_raises_type_error():
    with pytest.raises(TypeError, match="CLASSIC or RPSLS, not 'classic'"):
        Learner("classic")


def train_learner(player, computer):
    learner = Learner(CLASSIC)
    for player_throw, computer_throw in zip(
        parse_throw_keys(player), parse_throw_keys(computer), strict=True
    ):
        learner = learner.observe(player_throw, computer_throw)
    return learner


def get_context_features(learner, signal, length):
    """Return a context's repeat and counter features, for rock, paper and scissors."""
    index = [context[:2] for context in CONTEXTS].index((signal, length))
    return learner.features[2 * index : 2 * index + 2]


def test_context_features_match_docstring_example():
    repeat, counter = get_context_features(train_learner("RPSRP", "RRRPR"), "player", 1)
    assert (repeat, counter) == ([0, 0, 1 / 3], [0, 1 / 3, 0])


def test_older_context_matches_have_decayed_weight():
    repeat, _ = get_context_features(train_learner("RPRSR", "RRRRR"), "player", 1)
    assert repeat == pytest.approx([0, 0.8 / 3.8, 1 / 3.8])


def test_outcome_context_predicts_offset_from_last_throw():
    # After winning with rock the player switched to paper. Now scissors has won.
    repeat, counter = get_context_features(train_learner("RPS", "SPP"), "outcome", 1)
    assert (repeat, counter) == ([1 / 3, 0, 0], [0, 1 / 3, 0])


def test_gradient_step_moves_weight_to_correct_feature():
    before = train_learner("RPSRP", "RRRPR")
    after = before.observe(SCISSORS, ROCK)
    index = 2 * [context[:2] for context in CONTEXTS].index(("player", 1))
    assert after.weights[index] > before.weights[index]
    assert after.weights[index + 1] < before.weights[index + 1]


def test_least_recent_feature_decays_with_round_count():
    assert train_learner("RPSRP", "RRRPR").features[-2] == [0, 0, 30 / 35]
    assert train_learner("R" * 30, "R" * 30).features[-2] == [0, 0.25, 0.25]
    assert train_learner("RP", "RR").forecast[2] > 0.36


def test_cautious_opening_is_never_deterministic():
    learners = [Learner(CLASSIC, cautious=True)]
    for _ in range(3):
        pairs = list(product(CLASSIC.throws, repeat=2))
        learners = [learner.observe(*pair) for learner in learners for pair in pairs][
            ::2
        ]
        assert max(max(learner.mixed_strategy) for learner in learners) < 0.95


@pytest.mark.parametrize(("keys", "first_to"), [("RPPRPR", 3), ("RPPRPSSRRS", 5)])
def test_fixed_opening_does_not_reliably_win_matches(keys, first_to):
    opening, rng = parse_throw_keys(keys), Random(1)
    assert (
        mean(simulate_matches(opening, CLASSIC, first_to, 1, rng)[0] for _ in range(60))
        <= 0.8
    )
    assert (
        mean(
            mean(simulate_matches(opening, CLASSIC, first_to, 10, rng))
            for _ in range(4)
        )
        <= 0.3
    )


def test_risk_budget_changes_by_expected_payoff():
    learner = train_learner("RRRR", "PPPP")
    rock, paper, scissors = learner.mixed_strategy
    after = learner.observe(ROCK, SCISSORS)
    assert after.risk_budget == pytest.approx(
        learner.risk_budget + paper - scissors + RISK_BUDGET_PER_ROUND
    )
    assert rock + paper + scissors == pytest.approx(1)


def test_relative_offset_is_measured_from_previous_throw():
    # After winning with paper the player switched to scissors. Now scissors has won.
    repeat, _ = get_context_features(train_learner("PSS", "RSP"), "outcome", 1)
    assert repeat == [1 / 3, 0, 0]


def test_extract_signals_returns_expected_values():
    signals = extract_signals(train_learner("PSRS", "RSPR").history, CLASSIC)
    assert {name: list(signal) for name, signal in signals.items()} == {
        "player": [1, 2, 0, 2],
        "computer": [0, 2, 1, 0],
        "both": [3, 8, 1, 6],
        "outcome": [1, 0, 2, 2],
        "move": [1, 3, 5, 8],
    }


def test_frequency_feature_scales_between_z_score_bounds():
    # In 18 uniform throws, each count has mean 6 and standard deviation 2.
    for rock_count, expected_value in [
        (9, 0),
        (10, 1 / 3),
        (11, 2 / 3),
        (12, 1),
        (18, 1),
    ]:
        keys = ("R" * rock_count + "PS" * 9)[:18]
        assert train_learner(keys, "R" * 18).features[-1] == pytest.approx(
            [expected_value, 0, 0]
        )
    assert train_learner("R" * 100 + "RPS" * 34, "R" * 202).features[-1] == [0, 0, 0]


@pytest.mark.parametrize(("rules", "bias"), [(RPSLS, 0.5), (CLASSIC, 0.6)])
def test_learner_exploits_biased_player_within_30_rounds(rules, bias):
    games = [simulate_biased_player(rules, bias, 30, seed) for seed in range(60)]
    assert mean(map(mean, games)) >= 0.15


@pytest.mark.parametrize(("first_to", "cautious"), [("", False), ("10", True)])
def test_learner_is_cautious_only_in_matches(player, first_to, cautious):
    player.set_options(rules="classic", opponent="learner", first_to=first_to)
    player.throw("rock")
    assert (min(player.game.learner.mixed_strategy) > 0) is cautious
