"""A reference model of a game, which uses none of the package's code."""

from typing import NamedTuple


class GameModel(NamedTuple):
    """A game as a number, its options, and a string of w, l and t per match."""

    number: int
    options: tuple = ("rpsls", "random", "")
    match_outcomes: tuple = ("",)

    def list_match_wins(self, letter):
        return [
            str(match.count(letter)) == self.options[2] for match in self.match_outcomes
        ]

    @property
    def is_match_over(self):
        return self.list_match_wins("w")[-1] or self.list_match_wins("l")[-1]

    @property
    def matches(self):
        return sum(self.list_match_wins("w")), sum(self.list_match_wins("l"))

    @property
    def outcomes(self):
        return "".join(self.match_outcomes)

    @property
    def csv_rows(self):
        """Each round's outcome letter, and its match number as in the CSV."""
        return [
            (letter, str(number) if self.options[2] else "")
            for number, match in enumerate(self.match_outcomes, 1)
            for letter in match
        ]

    def append_outcomes(self, letters):
        return self._replace(
            match_outcomes=(
                *self.match_outcomes[:-1],
                self.match_outcomes[-1] + letters,
            )
        )

    def start_rematch(self):
        return self._replace(match_outcomes=(*self.match_outcomes, ""))


def count_outcomes(outcomes):
    return tuple(map(outcomes.count, "wlt"))
