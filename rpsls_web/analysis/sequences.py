"""Detect a short sequence of throws that the player repeats periodically.

A *slip* is a wrong throw, an extra throw, or a jump to another index in the sequence.
Against the sequence rock, paper, scissors, each of these has one slip:

    rock paper scissors rock rock scissors rock paper
    rock paper scissors paper scissors rock paper scissors
"""

from collections import Counter
from collections.abc import Iterator
from operator import is_
from typing import NamedTuple

from ..rules import Throw

SEQUENCE_LENGTHS = tuple(range(2, 11))
MIN_REPETITIONS = 3  # A sequence is reported only after this many full periods.
MIN_ROUND_COUNT = 18  # With fewer, random players match some sequence too often.
MIN_ROUNDS_PER_SLIP = 13  # With more slips, a less specific habit fits better.
# A sequence must fit clearly better than always making the most common throw. So it may
# have one slip for this many throws that differ from that one.
MIN_OTHER_THROWS_PER_SLIP = 3
MIN_PERIODIC_SUFFIX_LENGTH = 24  # Exact rounds needed by a sequence that starts late.
MIN_PERIODIC_FRACTION = 0.45  # Of the throws, those that must recur one period later.
# A sequence that fits well is among the most common windows, so only these are tried.
CANDIDATE_WINDOW_COUNT = 3


class Repetition(NamedTuple):
    """A sequence, and its number of slips in the last `round_count` rounds."""

    sequence: tuple[Throw, ...]
    round_count: int
    slip_count: int

    def __str__(self) -> str:
        """Return the message that reports the sequence to the player."""
        count = self.slip_count
        slips_text = {0: "no slips", 1: "1 slip"}.get(count, f"{count} slips")
        return (
            f"You repeated the sequence {', '.join(map(str, self.sequence))}: "
            f"{slips_text} in your last {self.round_count} throws."
        )


def find_repetitions(throws: list[Throw]) -> Iterator[Repetition]:
    """Yield the sequences that `throws` or its suffix follows, shortest first."""
    if len(throws) < MIN_ROUND_COUNT:
        return
    other_throw_count = len(throws) - max(Counter(throws).values())
    max_slip_count = min(
        len(throws) // MIN_ROUNDS_PER_SLIP,
        other_throw_count // MIN_OTHER_THROWS_PER_SLIP,
    )
    for period in SEQUENCE_LENGTHS:
        if sequence := find_most_common_sequence(throws, period):
            slip_count = count_slips(throws, sequence)
            if slip_count <= max_slip_count:
                yield Repetition(sequence, len(throws), slip_count)
        suffix = find_periodic_suffix(throws, period)
        min_length = max(MIN_PERIODIC_SUFFIX_LENGTH, MIN_REPETITIONS * period)
        sequence = tuple(suffix[:period])
        if len(suffix) >= min_length and is_primitive(sequence):
            yield Repetition(sequence, len(suffix), 0)


def find_periodic_suffix(throws: list[Throw], period: int) -> list[Throw]:
    """Return the longest suffix of `throws` that repeats exactly with `period`."""
    start = len(throws) - period
    while start > 0 and throws[start - 1] is throws[start - 1 + period]:
        start -= 1
    return throws[start:]


def find_most_common_sequence(
    throws: list[Throw], period: int
) -> tuple[Throw, ...] | None:
    """Return the most common sequence of `period` throws, up to rotation.

    Return None if it is not primitive, or has fewer than MIN_REPETITIONS periods.
    """
    # A cheap early exit for throws that are far from periodic.
    match_count = sum(map(is_, throws, throws[period:]))
    if match_count < MIN_PERIODIC_FRACTION * (len(throws) - period):
        return None
    windows = Counter(zip(*(throws[start:] for start in range(period)), strict=False))

    def count_rotations(window: tuple[Throw, ...]) -> int:
        """Count `window` in any rotation, as rock, paper equals paper, rock."""
        return sum(windows[rotation] for rotation in set(list_rotations(window)))

    candidates = [window for window, _ in windows.most_common(CANDIDATE_WINDOW_COUNT)]
    sequence = max(candidates, key=count_rotations)
    # After the first period, each throw that follows the sequence ends one more window.
    has_enough_periods = count_rotations(sequence) > (MIN_REPETITIONS - 1) * period
    if not (has_enough_periods and is_primitive(sequence)):
        return None
    # Report the rotation with which the player started.
    return next(window for window in windows if window in list_rotations(sequence))


def is_primitive(sequence: tuple[Throw, ...]) -> bool:
    """Return whether `sequence` is not itself a repetition of a shorter sequence."""
    return len(set(list_rotations(sequence))) == len(sequence)


def list_rotations(sequence: tuple[Throw, ...]) -> list[tuple[Throw, ...]]:
    """Return the cyclic rotations of `sequence`."""
    return [sequence[index:] + sequence[:index] for index in range(len(sequence))]


def count_slips(throws: list[Throw], sequence: tuple[Throw, ...]) -> int:
    """Return the fewest slips that turn a repeated `sequence` into `throws`."""
    # Greedy matching: count a slip only when no index in the sequence still fits.
    period, slip_count = len(sequence), 0
    indexes = all_indexes = list(range(period))
    for throw in throws:
        indexes = [index + 1 for index in indexes if sequence[index % period] is throw]
        if not indexes:
            slip_count += 1
            indexes = all_indexes  # After a slip, play may resume at any index.
    return slip_count
