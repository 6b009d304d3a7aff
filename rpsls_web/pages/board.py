"""The geometry of the board: a button position per throw, and an arrow per rule.

Lengths are percentages of the board's width. The origin is its top left corner, and the
y axis points down, as in SVG.
"""

from collections.abc import Iterable
from functools import cache
from math import atan2, cos, degrees, hypot, pi, sin
from typing import NamedTuple

from ..rules import Round, RuleSet, Throw

WIDTH, HEIGHT = 100, 96
RADIUS = 38  # The distance from the center of the polygon to a button.
MAX_BUTTON_WIDTH = 24
ARROW_GAP = 3  # An arrow stops this far short of a button.


class ButtonPosition(NamedTuple):
    """The center of a throw's button, and its keyboard shortcut."""

    x: float
    y: float
    key: str

    @property
    def side(self) -> str:
        """The half of the board that it is in, so that its key hint faces outward."""
        return "left" if self.x < WIDTH / 2 else "right"


class Arrow(NamedTuple):
    """A rule, as an arrow from `winner` to `loser` with its midpoint at `x`, `y`."""

    winner: Throw
    verb: str
    loser: Throw
    x: float
    y: float
    angle: float  # In degrees, clockwise from pointing right.
    half_length: float

    @property
    def is_pointing_left(self) -> bool:
        """Whether its verb must be rotated by 180 degrees to be upright."""
        return abs(self.angle) > 90


class Board(NamedTuple):
    """The button positions, clockwise from the top, and the arrows between them."""

    positions: dict[Throw, ButtonPosition]
    arrows: list[Arrow]
    button_width: float
    center_y: float  # The y coordinate of the polygon's center.

    def get_arrows_from(self, winner: Throw) -> list[Arrow]:
        """Return the arrows from `winner` to the throws that it beats."""
        return [arrow for arrow in self.arrows if arrow.winner is winner]

    def find_deciding_arrow(self, played_round: Round) -> Arrow | None:
        """Return the arrow between the throws of `played_round`, or None for a tie."""
        throws = {played_round.player, played_round.computer}
        return next(
            (arrow for arrow in self.arrows if {arrow.winner, arrow.loser} == throws),
            None,
        )

    def get_ring_radius(self, gap: float) -> float:
        """Return the radius of a ring that is `gap` away from a button."""
        return round(self.button_width / 2 + gap, 1)


@cache
def compute_layout(rules: RuleSet) -> Board:
    """Position the throws of `rules` on a regular polygon, centered on the board."""
    # Taking every second throw of the circle positions each one after a throw that it
    # beats, and puts the long verbs on the long arrows.
    stride_order = rules.circle[::2] + rules.circle[1::2]
    order = [throw for throw in stride_order if throw in rules.throws]
    angle_step = 2 * pi / len(order)
    # The polygon has a vertex at the top but an edge at the bottom.
    center_y = HEIGHT / 2 + RADIUS * (1 - cos(angle_step / 2)) / 2
    positions = {
        throw: ButtonPosition(
            x=round(WIDTH / 2 + RADIUS * sin(index * angle_step), 1),
            y=round(center_y - RADIUS * cos(index * angle_step), 1),
            key=rules.keys[rules.throws.index(throw)],
        )
        for index, throw in enumerate(order)
    }
    # Buttons shrink as the throw count grows, to leave room for arrows between them.
    side_length = 2 * RADIUS * sin(angle_step / 2)
    button_width = min(MAX_BUTTON_WIDTH, round(0.55 * side_length))

    arrows = []
    for winner, verb, loser in rules.verbs:
        start, end = positions[winner], positions[loser]
        delta_x, delta_y = end.x - start.x, end.y - start.y
        length = hypot(delta_x, delta_y) - button_width - 2 * ARROW_GAP
        x, y = round(start.x + delta_x / 2, 1), round(start.y + delta_y / 2, 1)
        angle = round(degrees(atan2(delta_y, delta_x)), 1)
        arrows.append(Arrow(winner, verb, loser, x, y, angle, round(length / 2, 1)))
    return Board(positions, arrows, button_width, round(center_y, 1))


def render_layout_css(rule_sets: Iterable[RuleSet]) -> str:
    """Return the layouts as CSS custom properties, which style.css applies."""
    lines = []
    for rules in rule_sets:
        board, selector = compute_layout(rules), f'[data-rules="{rules.name}"]'
        lines.append(
            f"{selector} {{ --button-width: {board.button_width}; "
            f"--center-y: {board.center_y}%; }}"
        )
        for throw, (x, y, _) in board.positions.items():
            lines.append(f"{selector} .{throw.slug} {{ --x: {x}%; --y: {y}%; }}")
    return "\n".join(lines)
