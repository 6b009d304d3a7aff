"""Export the rounds in a game's history window as CSV."""

import csv
from io import StringIO

from ..game import Game

# The last four allow many players' files to be merged in one spreadsheet.
COLUMNS = (
    "round",
    "player",
    "computer",
    "outcome",
    "game",
    "rules",
    "opponent",
    "match",
)


def format_csv(game: Game) -> str:
    """Return a header and one row per round. Without matches, "match" is empty."""
    buffer, options = StringIO(), game.options
    writer = csv.writer(buffer)
    writer.writerow(COLUMNS)
    rows = zip(game.numbered_rounds.items(), game.match_numbers, strict=True)
    for (round_number, round_), match_number in rows:
        writer.writerow(
            [
                round_number,
                round_.player.slug,
                round_.computer.slug,
                round_.outcome,
                game.id,
                options.rules.name,
                options.opponent,
                match_number if options.has_matches else None,
            ]
        )
    return buffer.getvalue()
