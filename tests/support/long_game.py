"""Generate a long, irregular game, and compute its statistics independently.

The package supplies only the throws' names, and Learner's forecast for each round,
which tests/test_learner.py checks. Everything else is computed here.
"""

import re
from collections import Counter
from fractions import Fraction
from itertools import accumulate, groupby, pairwise
from math import comb, floor
from random import Random
from typing import NamedTuple

from rpsls_web import CLASSIC, RPSLS, Learner, Throw

from .habit_players import HABITS
from .model import GameModel, count_outcomes
from .rule_tables import EXPECTED_ROUNDS

MAX_HISTORY_LENGTH = 300
THROW_NAMES = ("rock", "paper", "scissors", "lizard", "spock")
THROW_WEIGHTS = (6, 10, 5, 4, 5)  # The bias to paper is the expected habit.


class Round(NamedTuple):
    player: Throw
    computer: Throw
    outcome: str
    sentence: str


def generate_rounds(rules, segments, seed):
    """Return each segment's wins, losses and ties, shuffled, with matching throws."""
    rng, rounds = Random(seed), []
    table = [row for rule_set, *row in EXPECTED_ROUNDS if rule_set.name == rules]
    for wins, losses, ties in segments:
        outcomes = ["win"] * wins + ["loss"] * losses + ["tie"] * ties
        for outcome in rng.sample(outcomes, len(outcomes)):
            rows = [row for row in table if row[2] == outcome]
            weights = [THROW_WEIGHTS[THROW_NAMES.index(row[0])] for row in rows]
            player, computer, _, sentence = rng.choices(rows, weights)[0]
            throws = Throw[player.upper()], Throw[computer.upper()]
            rounds.append(Round(*throws, outcome, sentence))
    return rounds


def round_half_up(number):
    return floor(number + Fraction(1, 2))


class ReferenceGame:
    """The full list of rounds, and the statistics that follow from it."""

    def __init__(self, rules, opponent, first_to):
        self.model, self.rounds = GameModel(0, (rules, opponent, first_to)), []
        self.first_to = int(first_to or 0)
        throw_count, rule_set = (3, CLASSIC) if rules == "classic" else (5, RPSLS)
        self.throws = [Throw[name.upper()] for name in THROW_NAMES[:throw_count]]
        self.learner = None
        if opponent == "learner":
            self.learner = Learner(rule_set, cautious=bool(first_to))
        self.probabilities = {}
        self.guess = None
        self.correct_guess_count = 0
        self.guess_count = 0

    def add_round(self, round_):
        self.model = self.model.append_outcomes(round_.outcome[0])
        self.rounds.append(round_)
        if learner := self.learner:
            forecast = map(Fraction, map(str, learner.forecast))
            self.probabilities = dict(
                zip(learner.ordered_throws, forecast, strict=True)
            )
            percentages = {
                throw: round_half_up(100 * probability)
                for throw, probability in self.probabilities.items()
            }
            likeliest = [
                throw
                for throw in percentages
                if percentages[throw] == max(percentages.values())
            ]
            self.guess = likeliest[0] if len(likeliest) == 1 else None
            self.guess_count += self.guess is not None
            self.correct_guess_count += self.guess is round_.player
            self.learner = learner.observe(round_.player, round_.computer)

    def start_rematch(self):
        self.model = self.model.start_rematch()

    @property
    def tally(self):
        return count_outcomes(self.model.outcomes)

    @property
    def match(self):
        return count_outcomes(self.model.match_outcomes[-1])

    @property
    def history_window(self):
        """The rounds that the game stores, keyed by round number."""
        return dict(list(enumerate(self.rounds, 1))[-MAX_HISTORY_LENGTH:])

    @property
    def leads(self):
        """The lead before the history window, and after each round in it."""
        deltas = ({"w": 1, "l": -1, "t": 0}[letter] for letter in self.model.outcomes)
        return list(accumulate(deltas, initial=0))[-MAX_HISTORY_LENGTH - 1 :]

    @property
    def streak(self):
        letters = self.model.outcomes
        return len(letters) - len(letters.rstrip(letters[-1]))

    def get_longest_streak(self, letter):
        runs = groupby(self.model.outcomes)
        return max(len(list(run)) for outcome, run in runs if outcome == letter)

    def count_throws(self, side):
        return Counter(getattr(round_, side) for round_ in self.history_window.values())

    @property
    def p_value(self):
        """The fraction of all win and loss sequences with a lead at least as large."""
        wins, losses, _ = self.tally
        tail_count = sum(comb(wins + losses, n) for n in range(min(wins, losses) + 1))
        return Fraction(2 * tail_count, 2 ** (wins + losses))

    def list_valid_reasons(self):
        """Yield every count about the guess that the README lets Learner report."""
        previous_rounds, guess = list(self.history_window.values())[:-1], self.guess
        throws = [round_.player for round_ in previous_rounds]
        for window in throws[-10:], throws[-100:]:
            yield (
                f"Of your last {len(window)} throws before this one, "
                f"{window.count(guess)} were {guess}."
            )
        for length in range(1, 6):
            context, indexes = throws[-length:], range(length, len(throws))
            successors = [
                throws[index]
                for index in indexes
                if throws[index - length : index] == context
            ][-10:]
            yield (
                f"Lately, after {'–'.join(map(str, context))} you had thrown {guess} "
                f"{successors.count(guess)} of {len(successors)} times."
            )
        for habit, get_candidates in HABITS:
            after, action = re.match(
                r"(?:After a (\w+) you |You )?(.+)", habit
            ).groups()
            transitions = [
                pair
                for pair in pairwise(previous_rounds[-21:])
                if after in (None, pair[0].outcome)
            ]
            hits = sum(
                current.player in get_candidates(previous, self.throws)
                for previous, current in transitions
            )
            count = f"{hits} of {len(transitions)} recent"
            condition = (
                f"After {count} {pluralize_noun(after)}"
                if after
                else f"In {count} rounds"
            )
            yield f"{condition}, you had {action.replace('threw', 'thrown')}."


def pluralize_noun(noun):
    return "losses" if noun == "loss" else f"{noun}s"
