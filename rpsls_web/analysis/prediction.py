"""Learner's prediction for a round, which is shown only after that round."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..learner import get_ordered_throws
from ..rules import WIN, Round, RuleSet, Throw
from .reasons import explain_guess
from .stats import round_half_up


class GuessCounts(NamedTuple):
    """Learner's correct guesses, and the rounds in which it had a guess."""

    correct_count: int = 0
    total_count: int = 0

    def add(self, guess: Throw | None, actual: Throw) -> "GuessCounts":
        """Return the counts after a round in which the player threw `actual`."""
        if guess is None:
            return self
        return GuessCounts(self.correct_count + (guess is actual), self.total_count + 1)


@dataclass(frozen=True)
class Prediction:
    """The `forecast` that chose the computer's throw in the last of `rounds`."""

    forecast: tuple[float, ...]
    rounds: list[Round]

    @property
    def rules(self) -> RuleSet:
        """The rule set of `rounds`."""
        return self.rounds[-1].rules

    @property
    def probabilities(self) -> dict[Throw, float]:
        """The forecast probability of each throw, in display order."""
        throws = get_ordered_throws(self.rules)
        # A softmax is never 0 or 1, but rounding can store it as either.
        clamped = [min(max(value, 0.001), 0.999) for value in self.forecast]
        return {throw: clamped[throws.index(throw)] for throw in self.rules.throws}

    @property
    def uniform_probability(self) -> float:
        """The probability of each throw under a uniform forecast."""
        return 1 / len(self.forecast)

    @cached_property
    def guess(self) -> Throw | None:
        """The likeliest throw, or None if it is not unique."""
        return find_likeliest_throw(self.rules, self.forecast)

    @property
    def is_guess_countered(self) -> bool:
        """Whether the computer's throw beats `guess`."""
        guess, computer = self.guess, self.rounds[-1].computer
        return guess is not None and self.rules.decide_winner(computer, guess) is WIN

    @property
    def reason(self) -> str | None:
        """The explanation of `guess` from the preceding rounds, if there is one."""
        if self.guess is None:
            return None
        return explain_guess(self.guess, self.rounds[:-1], self.rules)


def find_likeliest_throw(rules: RuleSet, forecast: tuple[float, ...]) -> Throw | None:
    """Return the likeliest throw, or None if another rounds to the same percentage."""
    percentages = [round_half_up(100 * probability) for probability in forecast]
    if percentages.count(max(percentages)) > 1:
        return None
    return get_ordered_throws(rules)[percentages.index(max(percentages))]
