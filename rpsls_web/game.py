"""A game as an immutable value: playing a round returns a new game.

A *game* lasts from its first round until Quit, and its *options* are fixed for that
long. Its *tally* and streaks count every round, while its history keeps only the most
recent ones, the *history window*. A *match* is the part of a game that ends at a set
number of wins, and a rematch continues the game.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from .analysis.habits import describe_strongest_habit
from .analysis.prediction import GuessCounts, Prediction, find_likeliest_throw
from .history import (
    MAX_HISTORY_LENGTH,
    append_round,
    build_decoding_table,
    decode_history,
)
from .learner import Learner
from .rules import LOSS, RPSLS, TIE, WIN, Outcome, Round, RuleSet, Throw
from .seal import SealedThrow, seal_throw

MATCH_LENGTHS = (3, 5, 10)
MAX_STORED_MATCHES = MAX_HISTORY_LENGTH // min(MATCH_LENGTHS)


class Options(NamedTuple):
    """The options selected on the menu. Without `first_to`, there are no matches."""

    rules: RuleSet = RPSLS
    opponent: str = "random"
    first_to: int | None = None

    @property
    def has_matches(self) -> bool:
        """Whether the game is played in matches."""
        return self.first_to is not None

    def create_learner(self) -> Learner:
        """Return an untrained learner, which is cautious if there are matches."""
        return Learner(self.rules, cautious=self.has_matches)


class Tally(NamedTuple):
    """A count for each outcome, from the player's perspective."""

    wins: int = 0
    losses: int = 0
    ties: int = 0

    @property
    def total(self) -> int:
        """The sum of wins, losses and ties."""
        return sum(self)

    @property
    def lead(self) -> int:
        """Wins minus losses."""
        return self.wins - self.losses

    def get_count(self, outcome: Outcome) -> int:
        """Return the count for `outcome`."""
        return {WIN: self.wins, LOSS: self.losses, TIE: self.ties}[outcome]

    def add(self, outcome: Outcome) -> "Tally":
        """Return the tally with the count for `outcome` incremented."""
        return Tally(
            self.wins + (outcome is WIN),
            self.losses + (outcome is LOSS),
            self.ties + (outcome is TIE),
        )


@dataclass(frozen=True)
class Game:
    """The complete state of one game."""

    id: str
    options: Options = Options()
    tally: Tally = Tally()
    history: str = ""
    streak: int = 0  # The number of consecutive rounds with the latest outcome.
    longest_streaks: Tally = Tally()  # The longest streak of each outcome.
    # The last round's nonce, stored so that its proof survives key rotation.
    nonce: str = ""
    learner: Learner | None = None
    forecast: tuple[float, ...] = ()  # The learner's forecast for the last round.
    guess_counts: GuessCounts = GuessCounts()
    match: Tally = Tally()  # The rounds since the last rematch.
    previous_matches: Tally = Tally()  # The matches before the current one.
    previous_match_lengths: tuple[int, ...] = ()  # Their round counts.

    @classmethod
    def new(cls, id: str, options: Options = Options()) -> "Game":
        """Create a game with no rounds."""
        if not OPPONENTS[options.opponent].learns:
            return cls(id, options)
        return cls(id, options, learner=options.create_learner())

    @property
    def rounds(self) -> list[Round]:
        """The rounds in the history window, oldest first."""
        return decode_history(self.history, self.options.rules)

    @property
    def numbered_rounds(self) -> dict[int, Round]:
        """The rounds in the history window, keyed by their number in the game."""
        first_number = self.tally.total - len(self.history) + 1
        return dict(enumerate(self.rounds, first_number))

    @property
    def last(self) -> Round | None:
        """The latest round, or None before the first."""
        decoding_table = build_decoding_table(self.options.rules)
        return decoding_table[self.history[-1]] if self.history else None

    @property
    def revealed_throw(self) -> SealedThrow | None:
        """The computer's throw in the latest round, with its proof."""
        last = self.last
        return SealedThrow(last.computer, self.nonce) if last else None

    @property
    def is_match_over(self) -> bool:
        """Whether one side has won the current match."""
        return self.options.first_to in (self.match.wins, self.match.losses)

    @property
    def is_match_in_progress(self) -> bool:
        """Whether the current match has rounds and is not over."""
        return self.match.total > 0 and not self.is_match_over

    @property
    def matches(self) -> Tally:
        """The tally of finished matches."""
        if not self.is_match_over:
            return self.previous_matches
        return self.previous_matches.add(WIN if self.match.lead > 0 else LOSS)

    @property
    def match_number(self) -> int:
        """The current match's number, starting at 1."""
        return self.previous_matches.total + 1

    @property
    def match_token(self) -> str:
        """The `match` form field: "a1b2:3" for game a1b2 after 3 finished matches."""
        return f"{self.id}:{self.matches.total}"

    @property
    def prediction(self) -> Prediction | None:
        """Learner's prediction for the latest round, or None without one."""
        if not self.forecast:
            return None
        return Prediction(self.forecast, self.rounds)

    @property
    def match_numbers(self) -> list[int]:
        """The match number of each round in the history window, oldest first."""
        lengths = (*self.previous_match_lengths, self.match.total)
        first_number = self.match_number - len(self.previous_match_lengths)
        numbers = []
        for number, length in enumerate(lengths, first_number):
            numbers += [number] * min(length, MAX_HISTORY_LENGTH)
        return numbers[-MAX_HISTORY_LENGTH:]

    @property
    def habit(self) -> str | None:
        """The message for the strongest habit in the history window, or None."""
        return describe_strongest_habit(self.rounds, self.options.rules)

    def seal_next_throw(self, secret_key: bytes) -> SealedThrow:
        """Return the computer's next throw, determined by `secret_key` and the game."""
        rules, opponent, first_to = self.options
        # Open pages hold seals that depend on this format, so it must not change.
        round_name = f"{self.id}:{rules.name}:{opponent}:{first_to}:{self.tally.total}"
        choose_throw = partial(OPPONENTS[opponent].choose, self)
        return seal_throw(secret_key, round_name, choose_throw)

    def find_throw_by_seal(
        self, seal: str | None, secret_keys: list[bytes]
    ) -> SealedThrow | None:
        """Return the computer's next throw if `seal` matches it, and otherwise None.

        All `secret_keys` are tried, because during key rotation the seal may have been
        made with a fallback key.
        """
        if self.is_match_over:
            return None
        throws = map(self.seal_next_throw, secret_keys)
        return next((throw for throw in throws if throw.seal == seal), None)

    def play(self, player: Throw, computer: SealedThrow) -> "Game":
        """Return the game one round later. Raise ValueError if the match is over."""
        if self.is_match_over:
            first_to = self.options.first_to
            raise ValueError(f"Cannot play a round: the match has reached {first_to=}")
        last = self.last
        played_round = self.options.rules.resolve(player, computer.throw)
        outcome = played_round.outcome
        streak = self.streak + 1 if last and last.outcome is outcome else 1
        longest_streaks = self.longest_streaks
        if streak > longest_streaks.get_count(outcome):
            longest_streaks = longest_streaks.add(outcome)
        game = replace(
            self,
            tally=self.tally.add(outcome),
            match=self.match.add(outcome),
            history=append_round(self.history, played_round),
            streak=streak,
            longest_streaks=longest_streaks,
            nonce=computer.nonce,
        )
        if not self.learner:
            return game
        forecast = self.learner.forecast
        guess = find_likeliest_throw(self.options.rules, forecast)
        return replace(
            game,
            learner=self.learner.observe(player, computer.throw),
            forecast=forecast,
            guess_counts=self.guess_counts.add(guess, player),
        )

    def start_rematch(self) -> "Game":
        """Return the game with its next match started, if the current one is over."""
        if not self.is_match_over:
            return self
        lengths = (*self.previous_match_lengths, self.match.total)
        return replace(
            self,
            match=Tally(),
            previous_matches=self.matches,
            previous_match_lengths=lengths[-MAX_STORED_MATCHES:],
        )


class Opponent(NamedTuple):
    """An opponent's text on the menu, and the function that chooses its throw."""

    label: str
    hint: str
    choose: Callable[[Game, Random], Throw]
    learns: bool = False  # Whether its games have a Learner to train.


def throw_at_random(game: Game, rng: Random) -> Throw:
    """Sample a throw uniformly, ignoring the history."""
    return game.options.rules.choose_random_throw(rng)


def choose_learner_throw(game: Game, rng: Random) -> Throw:
    """Sample a throw from the mixed strategy of `game.learner`."""
    assert game.learner, "Game.new sets game.learner for an opponent with learns=True"
    return game.learner.choose(rng)


# The menu offers these, in this order. Cookies store their names.
OPPONENTS = MappingProxyType(
    {
        "random": Opponent("Random", "pure chance", throw_at_random),
        "learner": Opponent(
            "Learner", "studies your habits", choose_learner_throw, learns=True
        ),
    }
)
