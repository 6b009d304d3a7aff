"""Recorded human games, for benchmarking the learner and fitting its weights.

The file is CSV with one game per row. Its columns `player` and `computer` are strings
of R, P and S, with one letter per round. README.md names its source.
"""

import csv
from pathlib import Path

from rpsls_web.learner import Learner
from rpsls_web.rules import CLASSIC


def read_games(path):
    """Return each game as a list of (player, computer)."""
    throws = dict(zip("RPS", CLASSIC.throws, strict=True))
    with Path(path).open(newline="", encoding="utf-8") as file:
        return [
            [
                (throws[player], throws[computer])
                for player, computer in zip(row["player"], row["computer"], strict=True)
            ]
            for row in csv.DictReader(file)
        ]


def replay_game(game):
    """Yield the learner before each round, and the person's throw in that round."""
    learner = Learner(CLASSIC)
    for player, computer in game:
        yield learner, player
        learner = learner.observe(player, computer)
