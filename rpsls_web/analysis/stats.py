"""Binomial tests, which compare observed counts with those of random play."""

from collections import Counter
from functools import cache
from math import exp, floor, lgamma, log
from typing import NamedTuple

from ..rules import Outcome, RuleSet

MIN_ROUNDS_FOR_STATS = 10  # With fewer, proportions and p-values are uninformative.
MIN_GUESSES_FOR_STATS = 5  # With fewer, Learner's accuracy is uninformative.


class BinomialSample(NamedTuple):
    """`hits` in `trials`, with the `probability` of a hit under the null hypothesis."""

    hits: int
    trials: int
    probability: float

    @property
    def expected_hits(self) -> float:
        """The mean number of hits under the null hypothesis."""
        return self.trials * self.probability

    @property
    def p_value(self) -> float:
        """The one-sided binomial test's p-value; 1 unless `hits` exceeds the mean."""
        return compute_binomial_tail(*self) if self.hits > self.expected_hits else 1.0


@cache
def compute_outcome_probabilities(rules: RuleSet) -> dict[Outcome, float]:
    """Return each outcome's probability, for any throw against a random throw."""
    player = rules.throws[0]
    counts = Counter(rules.decide_winner(player, computer) for computer in rules.throws)
    return {outcome: counts[outcome] / len(rules.throws) for outcome in Outcome}


def round_half_up(number: float) -> int:
    """Round halves up. The built-in `round` rounds half to even: 12.5 to 12."""
    # The inner round removes floating-point error: 100 * 0.145 is 14.499999999999998.
    return floor(round(number, 6) + 0.5)


def compute_binomial_tail(hits: int, trials: int, probability: float) -> float:
    """Return P(X >= hits) for a binomial X. `hits` must be at least the mean.

    The first term is computed in log space, and each later term from the previous one,
    until the sum converges. So 100,000 trials take about a thousand iterations, and no
    big integers.
    """
    misses = trials - hits
    log_coefficient = lgamma(trials + 1) - lgamma(hits + 1) - lgamma(misses + 1)
    term = exp(
        log_coefficient + hits * log(probability) + misses * log(1 - probability)
    )
    total = 0.0
    while total + term > total:
        total += term
        term *= (trials - hits) / (hits + 1) * probability / (1 - probability)
        hits += 1
    return total


def compute_sign_test_p_value(wins: int, losses: int) -> float:
    """Return the two-sided sign test's p-value for the lead `wins - losses`."""
    return min(1.0, 2 * compute_binomial_tail(max(wins, losses), wins + losses, 0.5))
