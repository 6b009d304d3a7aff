"""The data of the score page's charts, computed so that templates only render it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from ..analysis.stats import compute_outcome_probabilities
from ..game import Game
from ..rules import Outcome, Throw


@dataclass(frozen=True)
class Bar:
    """A count, with its bar's actual and expected lengths. A full bar has length 1."""

    count: int
    length: float
    expected_length: float


@dataclass(frozen=True)
class LeadChart:
    """The player's lead before the history window, and after each round in it.

    One unit is a round on the x axis and a win on the y axis. SVG's y axis points down,
    so a lead of 3 is at y = -3.
    """

    leads: list[int]

    @cached_property
    def bottom(self) -> int:
        """The lead at the lower edge."""
        return min(self.leads)

    @cached_property
    def top(self) -> int:
        """The lead at the upper edge. A constant lead still gets a height of 1."""
        return max(*self.leads, self.bottom + 1)

    @cached_property
    def baseline(self) -> int:
        """The lead from which the areas are filled: 0, clamped to the chart."""
        return max(self.bottom, min(0, self.top))

    @property
    def baseline_offset(self) -> float:
        """The baseline's distance from the top, as a fraction of the height."""
        return (self.top - self.baseline) / (self.top - self.bottom)

    @property
    def view_box(self) -> str:
        """The SVG viewBox: left, top, width and height."""
        return f"0 {-self.top} {len(self.leads) - 1} {self.top - self.bottom}"

    @property
    def line_points(self) -> str:
        """The SVG points of the lead's polyline."""
        return format_svg_points(self.leads)

    @property
    def ahead_points(self) -> str:
        """The SVG points of the area above the baseline."""
        return self.format_area_points(
            [max(lead, self.baseline) for lead in self.leads]
        )

    @property
    def behind_points(self) -> str:
        """The SVG points of the area below the baseline."""
        return self.format_area_points(
            [min(lead, self.baseline) for lead in self.leads]
        )

    def format_area_points(self, leads: list[int]) -> str:
        """Return the SVG points of the polygon between `leads` and the baseline."""
        start, end = f"0,{-self.baseline}", f"{len(leads) - 1},{-self.baseline}"
        return f"{start} {format_svg_points(leads)} {end}"


def format_svg_points(leads: list[int]) -> str:
    """Format one lead per round as an SVG `points` attribute."""
    return " ".join(f"{x},{-lead}" for x, lead in enumerate(leads))


def build_outcome_bars(game: Game) -> dict[Outcome, Bar]:
    """Return a bar for each outcome's fraction of all rounds."""
    bars, probabilities = {}, compute_outcome_probabilities(game.options.rules)
    for outcome, probability in probabilities.items():
        count = game.tally.get_count(outcome)
        bars[outcome] = Bar(count, count / game.tally.total, probability)
    return bars


def build_throw_bars(game: Game) -> dict[Throw, list[Bar]]:
    """Return both sides' bars for each throw, scaled to the largest count."""
    rounds, throws = game.rounds, game.options.rules.throws
    counts_by_side = (
        Counter(round_.player for round_ in rounds),
        Counter(round_.computer for round_ in rounds),
    )
    max_count = max(max(counts.values()) for counts in counts_by_side)
    expected_count = len(rounds) / len(throws)
    return {
        throw: [
            Bar(counts[throw], counts[throw] / max_count, expected_count / max_count)
            for counts in counts_by_side
        ]
        for throw in throws
    }


def build_lead_chart(game: Game) -> LeadChart:
    """Return the chart of the history window, ending at the whole game's lead."""
    deltas = [round_.outcome.points for round_ in game.rounds]
    return LeadChart(list(accumulate(deltas, initial=game.tally.lead - sum(deltas))))
