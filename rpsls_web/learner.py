"""An opponent that predicts the player's next throw, and plays a best response.

The model is online softmax regression (multinomial logistic regression) on n-gram
features. The best response to its forecast is limited by a risk budget.

A *signal* is one value per round, such as the player's throw, and a *context* is an
n-gram: the last n values of a signal. Its earlier matches in the history give two
*features*: that the player repeats what they threw next then, and that they counter
what the computer threw next then. For example:

    player     rock  paper  scissors  rock  paper  ?
    computer   rock  rock   rock      paper rock

The context "the player's last throw" is paper, which matches round 2. In round 3 the
player threw scissors, so the repeat feature predicts scissors. The computer threw rock,
so the counter feature predicts paper. Two more features need no context. People tend to
choose their least recently used throw, which here is scissors. And some choose one
throw more frequently than the others.

The *forecast* is the softmax of the weighted sum of the features. After each round, one
step of stochastic gradient descent on the log loss moves weight to the features that
were right. A feature that is reliably wrong gets a negative weight: that is how the
learner second-guesses the player.

A pure best response is itself predictable, so the learner plays a *mixed strategy*,
which approaches the uniform distribution as its *risk budget* runs out. The budget
changes by the expected payoff of each round and cannot go below zero. So no player's
expected lead can exceed INITIAL_RISK_BUDGET plus RISK_BUDGET_PER_ROUND for each round.
A *cautious* learner reserves most of the budget in the opening rounds, so that a
memorized sequence of throws cannot reliably win a short match.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from math import exp, sqrt
from operator import mul
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from .history import append_round, build_decoding_table
from .rules import RuleSet, Throw

MAX_CONTEXT_MATCHES = 10  # Only the most recent matches of a context are counted.
MATCH_DECAY = 0.8  # The weight of a context match, relative to the next newer one.
SMOOTHING_PSEUDOCOUNT = 2.0  # Added to the denominator, to damp rare contexts.
LEARNING_RATE = 0.1
LEAST_RECENT_HALF_WEIGHT_ROUNDS = 30  # That feature has decayed to half by this round.
FREQUENCY_WINDOW = 100  # The frequency feature counts throws over this many rounds.
# The frequency feature rises from 0 to 1 between these z-scores of a throw's count.
MIN_Z_SCORE, MAX_Z_SCORE = 1.5, 3.0
DECIMAL_PLACES = (
    4  # Values are rounded when computed, so the cookie stores them exactly.
)
INITIAL_RISK_BUDGET = 8.0
RISK_BUDGET_PER_ROUND = 0.01  # Added each round, so that an exhausted budget recovers.
FULL_EXPLOITATION_BUDGET = 3.0  # With a smaller risk budget, some throws are random.
OPENING_ROUND_COUNT = 15  # Most matches to five wins are over by then.
OPENING_BUDGET_RESERVE = 6.5  # What a cautious learner does not risk in the opening.


class ContextSpec(NamedTuple):
    """An n-gram's signal and length, and the initial weights of its two features."""

    signal: str
    length: int
    repeat_weight: float
    counter_weight: float


# tests/benchmarks/fit_learner.py fits the initial weights to the games that Erik
# Brockbank and Edward Vul (2024) recorded and published under CC0.
CONTEXTS = (
    ContextSpec("player", 0, -0.23, 0.48),
    ContextSpec("player", 1, 0.21, 0.18),
    ContextSpec("player", 2, 0.31, -0.09),
    ContextSpec("player", 3, 0.23, 0.01),
    ContextSpec("player", 5, 0.28, -0.05),
    ContextSpec("computer", 1, 0.24, 0.37),
    ContextSpec("computer", 3, 0.55, 0.29),
    ContextSpec("both", 1, 0.17, -0.22),
    ContextSpec("both", 2, 0.67, 0.07),
    ContextSpec("outcome", 1, 0.66, 0.17),
    ContextSpec("move", 0, 0.40, 0.15),
    ContextSpec("move", 2, 0.61, 0.14),
    ContextSpec("move", 5, 0.77, 0.28),
)
LEAST_RECENT_WEIGHT = 0.32
FREQUENCY_WEIGHT = 1.2  # This weight was chosen by simulation, and is not fitted.
# These signals do not identify the throws. So their features predict an offset from the
# player's last throw in `ordered_throws`, such as "+1 after a win".
RELATIVE_SIGNALS = ("outcome", "move")
# The cookie stores weights under these keys, so contexts can be added and removed
# freely. Renaming a key, or a signal, would reset the stored weight.
INITIAL_WEIGHTS = MappingProxyType(
    {
        f"{context.signal} {context.length} {kind}": weight
        for context in CONTEXTS
        for kind, weight in [
            ("repeat", context.repeat_weight),
            ("counter", context.counter_weight),
        ]
    }
    | {"overdue": LEAST_RECENT_WEIGHT, "favourite": FREQUENCY_WEIGHT}
)


@dataclass(frozen=True)
class Learner:
    """An immutable model of one player. Create one with `Learner(rules)`."""

    rules: RuleSet
    history: str = field(default="", repr=False)
    weights: tuple[float, ...] = field(
        default=tuple(INITIAL_WEIGHTS.values()), repr=False
    )
    risk_budget: float = INITIAL_RISK_BUDGET
    cautious: bool = False

    def __post_init__(self) -> None:
        """Raise TypeError now, not in the first round, if `rules` is not a RuleSet."""
        if not isinstance(self.rules, RuleSet):
            raise TypeError(
                f"Expected a RuleSet such as CLASSIC or RPSLS, not {self.rules!r}"
            )

    def choose(self, rng: Random) -> Throw:
        """Sample the next throw from `mixed_strategy`."""
        return rng.choices(self.ordered_throws, self.mixed_strategy)[0]

    def observe(self, player: Throw, computer: Throw) -> "Learner":
        """Return the learner trained on one more round.

        Raise ValueError if `rules` does not allow one of the throws.
        """
        history = append_round(self.history, self.rules.resolve(player, computer))
        player_index = self.ordered_throws.index(player)
        weights = self.apply_gradient_step(player_index)
        payoffs = [row[player_index] for row in build_payoff_matrix(self.rules)]
        expected_payoff = dot(self.mixed_strategy, payoffs)
        risk_budget = self.risk_budget + expected_payoff + RISK_BUDGET_PER_ROUND
        return Learner(self.rules, history, weights, risk_budget, self.cautious)

    def apply_gradient_step(self, player_index: int) -> tuple[float, ...]:
        """Return the weights after one gradient descent step on the log loss.

        `player_index` is the index in `ordered_throws` of the player's actual throw.
        """
        residuals = [
            (index == player_index) - probability
            for index, probability in enumerate(self.forecast)
        ]
        gradient = [-dot(feature, residuals) for feature in self.features]
        return tuple(
            round(weight - LEARNING_RATE * derivative, DECIMAL_PLACES)
            for weight, derivative in zip(self.weights, gradient, strict=True)
        )

    @cached_property
    def ordered_throws(self) -> tuple[Throw, ...]:
        """The allowed throws, in the order of features, forecast and mixed strategy."""
        return get_ordered_throws(self.rules)

    @cached_property
    def features(self) -> tuple[list[float], ...]:
        """One feature per weight, each with a value from 0 to 1 for every throw."""
        signals = extract_signals(self.history, self.rules)
        throw_count = len(self.ordered_throws)
        context_features = [
            feature
            for context in CONTEXTS
            for feature in compute_context_features(context, signals, throw_count)
        ]
        return (
            *context_features,
            compute_least_recent_feature(signals["player"], throw_count),
            compute_frequency_feature(signals["player"], throw_count),
        )

    @cached_property
    def forecast(self) -> tuple[float, ...]:
        """The probability of each throw being the player's next."""
        values_by_throw = zip(*self.features, strict=True)
        logits = [dot(self.weights, values) for values in values_by_throw]
        return tuple(
            round(probability, DECIMAL_PLACES) for probability in softmax(logits)
        )

    @cached_property
    def mixed_strategy(self) -> tuple[float, ...]:
        """The probability of each throw being the learner's next."""
        expected_payoffs = [
            round(dot(self.forecast, row), DECIMAL_PLACES)
            for row in build_payoff_matrix(self.rules)
        ]
        best_mask = [payoff == max(expected_payoffs) for payoff in expected_payoffs]
        exploitation = self.exploitation_probability
        return tuple(
            exploitation * is_best / sum(best_mask)
            + (1 - exploitation) / len(best_mask)
            for is_best in best_mask
        )

    @property
    def exploitation_probability(self) -> float:
        """The probability of playing a best response instead of a random throw."""
        is_opening = len(self.history) < OPENING_ROUND_COUNT
        reserve = OPENING_BUDGET_RESERVE if self.cautious and is_opening else 0
        return min(1.0, max(0.0, self.risk_budget - reserve) / FULL_EXPLOITATION_BUDGET)


@cache
def get_ordered_throws(rules: RuleSet) -> tuple[Throw, ...]:
    """Return the allowed throws in the order of `rules.circle`."""
    return tuple(sorted(rules.throws, key=rules.get_number))


@cache
def build_payoff_matrix(rules: RuleSet) -> tuple[tuple[int, ...], ...]:
    """Return the computer's payoffs (1, 0 or -1), indexed by [computer][player]."""
    throws = get_ordered_throws(rules)
    return tuple(
        tuple(rules.decide_winner(computer, player).points for player in throws)
        for computer in throws
    )


def dot(left: Iterable[float], right: Iterable[float]) -> float:
    """Return the dot product of two vectors."""
    return float(sum(map(mul, left, right)))


def softmax(logits: list[float]) -> list[float]:
    """Convert `logits` to probabilities that sum to 1."""
    # Subtracting the maximum prevents overflow, and does not change the result.
    exponentials = [exp(logit - max(logits)) for logit in logits]
    return [exponential / sum(exponentials) for exponential in exponentials]


@cache
def build_signal_tables(rules: RuleSet) -> dict[str, dict[int, int]]:
    """Return a `str.translate` table per signal, from history letters to its values."""
    throws, throw_count = get_ordered_throws(rules), len(rules.throws)
    rows = [
        (ord(letter), throws.index(round_.player), throws.index(round_.computer))
        for letter, round_ in build_decoding_table(rules).items()
    ]
    return {
        "player": {code: player for code, player, _ in rows},
        "computer": {code: computer for code, _, computer in rows},
        "both": {
            code: player * throw_count + computer for code, player, computer in rows
        },
        "outcome": {
            code: (player - computer) % throw_count for code, player, computer in rows
        },
    }


def extract_signals(history: str, rules: RuleSet) -> dict[str, bytes]:
    """Return each signal of `history` by name, with one byte per round."""
    signals = {
        name: history.translate(table).encode("latin-1")
        for name, table in build_signal_tables(rules).items()
    }
    # A move is the offset from the player's previous throw, combined with the outcome.
    player, throw_count = signals["player"], len(rules.throws)
    transitions = zip(player[:1] + player, player, signals["outcome"], strict=False)
    moves = [
        (current - previous) % throw_count * throw_count + outcome
        for previous, current, outcome in transitions
    ]
    return signals | {"move": bytes(moves)}


def compute_context_features(
    context: ContextSpec, signals: dict[str, bytes], throw_count: int
) -> list[list[float]]:
    """Return the repeat and counter features: smoothed, decayed counts of matches."""
    player, computer = signals["player"], signals["computer"]
    repeat_counts, counter_counts = [0.0] * throw_count, [0.0] * throw_count
    is_relative = context.signal in RELATIVE_SIGNALS
    winning_offsets = range(1, throw_count // 2 + 1)
    match_weight, total_weight = 1.0, SMOOTHING_PSEUDOCOUNT
    for next_index in find_context_matches(signals[context.signal], context.length):
        rotation = player[-1] - player[next_index - 1] if is_relative else 0
        repeat_counts[(player[next_index] + rotation) % throw_count] += match_weight
        for offset in winning_offsets:
            counter_index = (computer[next_index] + rotation + offset) % throw_count
            counter_counts[counter_index] += match_weight
        total_weight += match_weight
        match_weight *= MATCH_DECAY
    return [
        [count / total_weight for count in counts]
        for counts in (repeat_counts, counter_counts)
    ]


def compute_least_recent_feature(player_signal: bytes, throw_count: int) -> list[float]:
    """Return the feature of the least recently used throws. It decays over the game."""
    last_indexes = [player_signal.rfind(index) for index in range(throw_count)]
    mask = [last_index == min(last_indexes) for last_index in last_indexes]
    half_weight_rounds = LEAST_RECENT_HALF_WEIGHT_ROUNDS
    decay = half_weight_rounds / (half_weight_rounds + len(player_signal))
    return [decay * is_least_recent / sum(mask) for is_least_recent in mask]


def compute_frequency_feature(player_signal: bytes, throw_count: int) -> list[float]:
    """Return the feature of frequent throws: each count's z-score, scaled to 0..1."""
    window, probability = player_signal[-FREQUENCY_WINDOW:], 1 / throw_count
    if not window:
        return [0.0] * throw_count
    mean = len(window) * probability
    standard_deviation = sqrt(mean * (1 - probability))
    z_scores = [
        (window.count(index) - mean) / standard_deviation
        for index in range(throw_count)
    ]
    return [
        min(1.0, max(0.0, (z_score - MIN_Z_SCORE) / (MAX_Z_SCORE - MIN_Z_SCORE)))
        for z_score in z_scores
    ]


def find_context_matches(signal: bytes, length: int) -> Iterator[int]:
    """Yield the index after each earlier match of the last `length` values of `signal`.

    The newest match comes first. In "abcabdab", "ab" is followed by indexes 5 and 2.
    """
    if len(signal) <= length:
        return
    suffix, next_index = signal[len(signal) - length :], len(signal)
    for _ in range(MAX_CONTEXT_MATCHES):
        start = signal.rfind(suffix, 0, next_index - 1)
        next_index = start + length
        if start < 0 or next_index == 0:  # The first round has no predecessor.
            return
        yield next_index
