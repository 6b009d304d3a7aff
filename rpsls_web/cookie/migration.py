"""Migrate cookies of older formats to the values that packing.py reads.

Format 1 had one match per game, and only a summary of the last ended game. Its learner
was 25 Base64-encoded doubles: the risk budget, then two weights for each context.
"""

import struct
from base64 import b64decode
from typing import Any

FORMAT_1_CONTEXTS = (
    *("player 0", "player 1", "player 3", "player 5", "computer 1", "computer 3"),
    *("both 1", "both 2", "outcome 1", "move 0", "move 2", "move 5"),
)


def migrate_from_format_1(values: dict[str, Any]) -> dict[str, Any]:
    """Convert the session `values` from format 1 to format 2."""
    game = values["game"]
    game |= {"match": game["tally"], "matches": [0, 0, 0], "lengths": []}
    game |= {"forecast": [], "calls": [0, 0]}
    if game["learner"]:
        game["learner"] = migrate_learner(game["learner"])
    summary = values["ended"]
    is_unplayed = bool(summary) and summary["tally"] == [0, 0, 0]
    return values | {
        "format": 2,
        "game": game,
        "ended": None,
        "summary": None if is_unplayed else summary,
        "quit_unplayed": is_unplayed,
    }


def migrate_learner(encoded_learner: str) -> dict[str, Any]:
    """Decode a format 1 learner, and key each weight by the name of its feature."""
    risk_budget, *weights = struct.unpack("<25d", b64decode(encoded_learner))
    keys = [
        f"{context} {kind}"
        for context in FORMAT_1_CONTEXTS
        for kind in ("repeat", "counter")
    ]
    return {"bankroll": risk_budget, "weights": dict(zip(keys, weights, strict=True))}
