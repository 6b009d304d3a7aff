"""The rules of the game, implemented once for the views and for Python callers.

A *throw* is what one side shows. A *round* is a throw from each side, and its
*outcome* is from the player's perspective. A *rule set* numbers its throws around a
*circle*, in which each throw beats the half that precedes it:

    0 rock, 1 Spock, 2 paper, 3 lizard, 4 scissors

Paper (2) beats Spock (1) and rock (0), and rock beats scissors (4) and lizard (3).
"""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from itertools import product
from random import Random, SystemRandom
from types import MappingProxyType

from .text import join_with_or, normalize_text


class Throw(IntEnum):
    """The throws of all rule sets. A new member takes the next unused value."""

    ROCK = 0
    SPOCK = 1
    PAPER = 2
    LIZARD = 3
    SCISSORS = 4

    @property
    def slug(self) -> str:
        """The lowercase name, used in forms, proofs and CSV files."""
        return self.name.lower()

    def __str__(self) -> str:
        """Return the name for use in a sentence, where only Spock is capitalized."""
        return "Spock" if self is Throw.SPOCK else self.slug


class Outcome(StrEnum):
    """The result of a round, from the player's perspective."""

    WIN = "win"
    LOSS = "loss"
    TIE = "tie"

    @property
    def plural(self) -> str:
        """The plural noun: "wins", "losses" or "ties"."""
        return "losses" if self is LOSS else f"{self}s"

    @property
    def points(self) -> int:
        """The change in the player's lead: 1, -1 or 0."""
        return 1 if self is WIN else -1 if self is LOSS else 0


ROCK = Throw.ROCK
SPOCK = Throw.SPOCK
PAPER = Throw.PAPER
LIZARD = Throw.LIZARD
SCISSORS = Throw.SCISSORS
WIN, LOSS, TIE = Outcome
THROWS_BY_NAME = MappingProxyType(
    {throw.slug: throw for throw in Throw} | {"scissor": SCISSORS}
)


@dataclass(frozen=True)
class Round:
    """Both throws, the outcome and the deciding rule: "Spock vaporizes rock"."""

    player: Throw
    computer: Throw
    outcome: Outcome
    sentence: str
    rules: "RuleSet" = field(repr=False, compare=False)

    @property
    def difference(self) -> int:
        """The player's number minus the computer's, modulo the circle's length."""
        return self.rules.compute_difference(self.player, self.computer)

    def __str__(self) -> str:
        """Return the throws, the arithmetic and the winner, one per line."""
        winner_messages = {WIN: "Player wins!", LOSS: "Computer wins!"}
        return (
            f"Player chooses {self.player}\n"
            f"Computer chooses {self.computer}\n"
            f"Player's number is {self.rules.get_number(self.player)}\n"
            f"Computer's number is {self.rules.get_number(self.computer)}\n"
            f"Difference modulo {self.rules.modulus} is {self.difference}\n"
            f"{winner_messages.get(self.outcome, 'Player and Computer tie!')}"
        )


@dataclass(frozen=True, repr=False)
class RuleSet:
    """A variant of the game. Cookies store its `name` and depend on its `circle`."""

    name: str
    label: str  # The menu shows the label, with the hint under it.
    hint: str
    throws: tuple[Throw, ...]  # In display order.
    keys: str  # The keyboard shortcut of each throw, as an uppercase letter.
    circle: tuple[Throw, ...]  # May include throws that are not in `throws`.
    verbs: tuple[tuple[Throw, str, Throw], ...]  # Each is (winner, verb, loser).

    def __post_init__(self) -> None:
        """Raise ValueError if the rule set is unbalanced or inconsistent."""
        if not len(self.throws) == len(self.keys) == len(set(self.keys)):
            raise ValueError(f"{self}: keys must have one unique letter per throw")
        if any(self.circle.count(throw) != 1 for throw in self.throws):
            raise ValueError(f"{self}: circle must contain each throw exactly once")

        pairs = product(self.throws, repeat=2)
        winning_pairs = Counter(
            (player, computer)
            for player, computer in pairs
            if self.decide_winner(player, computer) is WIN
        )
        win_counts = Counter(winner for winner, _ in winning_pairs)
        expected_win_count = (len(self.throws) - 1) / 2
        is_balanced = all(
            win_counts[throw] == expected_win_count for throw in self.throws
        )
        if self.modulus % 2 == 0 or not is_balanced:
            raise ValueError(f"{self}: each throw must beat half of the others")

        verb_pairs = Counter((winner, loser) for winner, _, loser in self.verbs)
        errors = [
            f"{winner} over {loser} in verbs contradicts circle or is a duplicate"
            for winner, loser in verb_pairs - winning_pairs
        ]
        errors += [
            f"{winner} over {loser} is missing from verbs"
            for winner, loser in winning_pairs - verb_pairs
        ]
        if errors:
            raise ValueError(f"{self}: {'; '.join(errors)}")

    def __repr__(self) -> str:
        """Show only `name`, which identifies the rule set."""
        return f"RuleSet(name={self.name!r})"

    @property
    def modulus(self) -> int:
        """The length of `circle`."""
        return len(self.circle)

    @property
    def choices_text(self) -> str:
        """The allowed throws as text: "rock, paper or scissors"."""
        return join_with_or(self.throws)

    @property
    def winning_differences(self) -> range:
        """The differences with which the player wins: 1 and 2 for five throws."""
        return range(1, self.modulus // 2 + 1)

    @property
    def losing_differences(self) -> range:
        """The differences with which the player loses: 3 and 4 for five throws."""
        return range(self.modulus // 2 + 1, self.modulus)

    def get_number(self, throw: Throw) -> int:
        """Return the index of `throw` in `circle`."""
        return self.circle.index(throw)

    def compute_difference(self, player: Throw, computer: Throw) -> int:
        """Return the player's number minus the computer's, modulo `modulus`."""
        return (self.get_number(player) - self.get_number(computer)) % self.modulus

    def decide_winner(self, player: Throw, computer: Throw) -> Outcome:
        """Return the player's outcome, from the difference of the two numbers."""
        difference = self.compute_difference(player, computer)
        if difference == 0:
            return TIE
        return WIN if difference in self.winning_differences else LOSS

    def read_throw(self, text: str) -> Throw:
        """Parse `text` as the name of an allowed throw, or raise ValueError.

        `text` is normalized first. A misspelled name is never fuzzy-matched.
        """
        throw = (
            THROWS_BY_NAME.get(normalize_text(text)) if isinstance(text, str) else None
        )
        if throw is None or throw not in self.throws:
            raise ValueError(f"Invalid move {text!r}: choose {self.choices_text}")
        return throw

    def choose_random_throw(self, rng: Random) -> Throw:
        """Sample an allowed throw uniformly, using `rng`."""
        return rng.choice(self.throws)

    def resolve(self, player: Throw, computer: Throw) -> Round:
        """Return the Round of two throws. Raise ValueError if either is not allowed."""
        for throw in (player, computer):
            if throw not in self.throws:
                raise ValueError(
                    f"Expected a Throw such as Throw.{self.throws[0].name} "
                    f"({self.choices_text}), not {throw!r}. "
                    "To parse a name, use read_throw."
                )
        player, computer = Throw(player), Throw(computer)
        outcome = self.decide_winner(player, computer)
        sentence = f"Both threw {player}"
        for winner, verb, loser in self.verbs:
            if (winner, loser) in ((player, computer), (computer, player)):
                sentence = f"{winner.name.title()} {verb} {loser}"
        return Round(player, computer, outcome, sentence, self)


RPSLS = RuleSet(
    name="rpsls",
    label="Five throws",
    hint="with lizard and Spock",
    throws=(ROCK, PAPER, SCISSORS, LIZARD, SPOCK),
    keys="RPSLK",
    circle=(ROCK, SPOCK, PAPER, LIZARD, SCISSORS),
    verbs=(
        (ROCK, "crushes", SCISSORS),
        (ROCK, "crushes", LIZARD),
        (PAPER, "covers", ROCK),
        (PAPER, "disproves", SPOCK),
        (SCISSORS, "cuts", PAPER),
        (SCISSORS, "decapitates", LIZARD),
        (LIZARD, "poisons", SPOCK),
        (LIZARD, "eats", PAPER),
        (SPOCK, "smashes", SCISSORS),
        (SPOCK, "vaporizes", ROCK),
    ),
)
CLASSIC = RuleSet(
    name="classic",
    label="Classic",
    hint="rock, paper, scissors",
    throws=(ROCK, PAPER, SCISSORS),
    keys="RPS",
    circle=RPSLS.circle,  # The same numbers and formula decide both games.
    verbs=(
        (ROCK, "breaks", SCISSORS),
        (PAPER, "covers", ROCK),
        (SCISSORS, "cut", PAPER),
    ),
)
# The menu offers these, in this order.
RULE_SETS = MappingProxyType({rules.name: rules for rules in (RPSLS, CLASSIC)})


def name_to_number(name: str) -> int:
    """Return the number of a throw: 1 for "Spock". Raise ValueError if unknown."""
    return RPSLS.get_number(RPSLS.read_throw(name))


def number_to_name(number: int) -> str:
    """Return "Spock" for 1. Raise ValueError unless `number` is an int from 0 to 4."""
    if type(number) not in (int, Throw) or not 0 <= number < RPSLS.modulus:
        raise ValueError(f"No throw has the number {number!r}: choose 0 to 4")
    return str(RPSLS.circle[number])


def rpsls(name: str, rng: Random | None = None) -> Round:
    """Play the throw `name` against a random throw, and return a printable Round."""
    computer = RPSLS.choose_random_throw(rng or SystemRandom())
    return RPSLS.resolve(RPSLS.read_throw(name), computer)
