"""The cookie format: serialize SavedState to JSON values, and deserialize it.

Format 2 is the set of keys that `pack_state` puts in Flask's session. Flask, Flask-WTF
and other views store their own keys beside them. The player can read the cookie but
cannot modify it, because it is signed. So its values are not validated again.

Every later release must be able to read a released format. A new field with a default
needs no new format. For any other change, increment FORMAT_VERSION, convert the old
format in migration.py, and add a recorded cookie to tests/cookie.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ..analysis.prediction import GuessCounts
from ..game import OPPONENTS, Game, Options, Tally
from ..learner import INITIAL_WEIGHTS, Learner
from ..rules import RULE_SETS
from .migration import migrate_from_format_1
from .saved import LegacyGameSummary, SavedState

FORMAT_VERSION = 2
# The fields of Game that are numbers or strings, and are stored under their own names.
# If an older cookie lacks one, the field takes its default.
PLAIN_FIELDS = ("id", "history", "streak", "nonce")


class UnsupportedCookieError(Exception):
    """The cookie has a format, rule set or opponent that this release lacks."""


def has_game(values: Mapping[str, Any]) -> bool:
    """Return whether the session has a game. Another view may have used it first."""
    return "format" in values


def upgrade_format(values: dict[str, Any]) -> dict[str, Any]:
    """Return `values` in the current format, or raise UnsupportedCookieError."""
    if not has_game(values):
        return values
    if values["format"] == 1:
        values = migrate_from_format_1(values)
    if values["format"] != FORMAT_VERSION:
        raise UnsupportedCookieError(f"unknown format {values['format']}")
    for game in filter(None, (values["game"], values["ended"])):
        rules, opponent, _ = game["options"]
        if rules not in RULE_SETS or opponent not in OPPONENTS:
            raise UnsupportedCookieError(
                f"unknown rule set or opponent: {rules}, {opponent}"
            )
    return values


def has_played_game(values: Mapping[str, Any]) -> bool:
    """Return whether the session has any rounds or an ended game."""
    return has_game(values) and any(
        (values["game"]["history"], values["ended"], values["summary"])
    )


def pack_state(saved: SavedState) -> dict[str, Any]:
    """Serialize `saved`. At most one of "ended" and "summary" is not null."""
    ended_game = saved.ended_game
    return {
        "format": FORMAT_VERSION,
        "game": pack_game(saved.game),
        "ended": pack_game(ended_game) if isinstance(ended_game, Game) else None,
        "summary": pack_summary(ended_game)
        if isinstance(ended_game, LegacyGameSummary)
        else None,
        "quit_unplayed": saved.has_quit_without_rounds,
    }


def unpack_state(values: Mapping[str, Any]) -> SavedState:
    """Deserialize the result of `pack_state`."""
    ended_game: Game | LegacyGameSummary | None = None
    if values["ended"]:
        ended_game = unpack_game(values["ended"])
    elif summary := values["summary"]:
        ended_game = LegacyGameSummary(
            summary["id"], Tally(*summary["tally"]), summary["habit"]
        )
    return SavedState(unpack_game(values["game"]), ended_game, values["quit_unplayed"])


def pack_game(game: Game) -> dict[str, Any]:
    """Serialize a current or ended game."""
    return {name: getattr(game, name) for name in PLAIN_FIELDS} | {
        "options": pack_options(game.options),
        "tally": list(game.tally),
        "longest": list(game.longest_streaks),
        "learner": game.learner and pack_learner(game.learner),
        "forecast": list(game.forecast),
        "calls": list(game.guess_counts),
        "match": list(game.match),
        "matches": list(game.previous_matches),
        "lengths": list(game.previous_match_lengths),
    }


def unpack_game(values: Mapping[str, Any]) -> Game:
    """Deserialize the result of `pack_game`."""
    options, learner_values = unpack_options(*values["options"]), values["learner"]
    return Game(
        **{name: values[name] for name in PLAIN_FIELDS if name in values},
        options=options,
        tally=Tally(*values["tally"]),
        longest_streaks=Tally(*values["longest"]),
        learner=learner_values
        and unpack_learner(learner_values, options, values["history"]),
        forecast=tuple(values["forecast"]),
        guess_counts=GuessCounts(*values["calls"]),
        match=Tally(*values["match"]),
        previous_matches=Tally(*values["matches"]),
        previous_match_lengths=tuple(values["lengths"]),
    )


def pack_options(options: Options) -> list[Any]:
    """Serialize `options`, with the names that the menu's form uses."""
    return [options.rules.name, options.opponent, options.first_to]


def unpack_options(rules: str, opponent: str, first_to: int | None) -> Options:
    """Deserialize the result of `pack_options`."""
    return Options(RULE_SETS[rules], opponent, first_to)


def pack_learner(learner: Learner) -> dict[str, Any]:
    """Serialize `learner` without its history, which the game stores."""
    weights = dict(zip(INITIAL_WEIGHTS, learner.weights, strict=True))
    return {"bankroll": learner.risk_budget, "weights": weights}


def unpack_learner(
    values: Mapping[str, Any], options: Options, history: str
) -> Learner:
    """Deserialize the result of `pack_learner`. A missing weight gets its default."""
    stored_weights = values["weights"]
    weights = tuple(
        stored_weights.get(key, initial_weight)
        for key, initial_weight in INITIAL_WEIGHTS.items()
    )
    return replace(
        options.create_learner(),
        history=history,
        weights=weights,
        risk_budget=values["bankroll"],
    )


def pack_summary(summary: LegacyGameSummary) -> dict[str, Any]:
    """Serialize an ended game that was migrated from format 1."""
    return {"id": summary.id, "tally": list(summary.tally), "habit": summary.habit}
