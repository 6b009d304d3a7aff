"""Template filters and globals, and the fragment cache."""

from collections.abc import MutableMapping
from contextvars import Context
from functools import lru_cache
from typing import Any

from flask import Flask, current_app
from flask.templating import Environment
from markupsafe import Markup

from ..analysis.stats import (
    MIN_GUESSES_FOR_STATS,
    MIN_ROUNDS_FOR_STATS,
    compute_outcome_probabilities,
    round_half_up,
)
from ..game import OPPONENTS
from ..history import MAX_HISTORY_LENGTH
from ..rules import RPSLS
from ..text import join_with_or
from .board import HEIGHT, WIDTH, compute_layout
from .notices import get_current_notice, get_visible_flashes


class FlatGlobalsEnvironment(Environment):
    """Flask's Jinja environment, with faster macro imports."""

    def make_globals(self, d: MutableMapping[str, Any] | None) -> dict[str, Any]:
        """Return a plain dict per template. Jinja's ChainMap slows a round by 7%."""
        return {**self.globals, **(d or {})}


def init_app(app: Flask) -> None:
    """Configure Jinja. Call this before any use of `app.jinja_env`."""
    app.jinja_environment = FlatGlobalsEnvironment
    app.add_template_filter(group_thousands, "grouped")
    for function in (
        escape_nonprintable,
        format_frequency,
        format_lead,
        format_percent,
        format_signed,
        format_svg_percent,
        join_with_or,
        pluralize_count,
        round_half_up,
    ):
        app.add_template_filter(function)
    render_cached = lru_cache(render_without_context)

    def render_cached_fragment(template: str, **values: object) -> Markup:
        """Render from the cache, which is cleared if templates auto-reload."""
        if app.jinja_env.auto_reload:
            render_cached.cache_clear()
        return render_cached(template, **values)

    app.jinja_env.globals.update(
        drawing=render_cached_fragment,
        get_current_notice=get_current_notice,
        get_visible_flashes=get_visible_flashes,
        compute_layout=compute_layout,
        compute_outcome_probabilities=compute_outcome_probabilities,
        BOARD_VIEW_BOX=f"0 0 {WIDTH} {HEIGHT}",
        MIN_GUESSES_FOR_STATS=MIN_GUESSES_FOR_STATS,
        MIN_ROUNDS_FOR_STATS=MIN_ROUNDS_FOR_STATS,
        OPPONENTS=OPPONENTS,
        MAX_HISTORY_LENGTH=MAX_HISTORY_LENGTH,
        TITLE_THROWS=RPSLS.throws,
    )


def render_without_context(template: str, **values: object) -> Markup:
    """Render a `template` that is shared by all players, with no request context."""
    render = current_app.jinja_env.get_template(template).render
    try:
        # An empty Context has no request, so player data cannot leak into the cache.
        return Markup(Context().run(render, values))
    except RuntimeError as error:
        error.add_note(f"{template} is cached: pass what it needs to drawing().")
        raise


def format_percent(fraction: float) -> str:
    """Format `fraction` as "38%". Only 0 gives "0%", and only 1 gives "100%"."""
    rounded = round_half_up(100 * fraction)
    if 0 < fraction < 1 and rounded in (0, 100):
        return "<1%" if rounded == 0 else ">99%"
    return f"{rounded}%"


def format_svg_percent(fraction: float) -> str:
    """Format `fraction` as an SVG length: "37.5%"."""
    return f"{fraction:.1%}"


def format_frequency(probability: float) -> str:
    """Format `probability` as "4 games out of 10" or "7 games out of 100"."""
    for game_count in (10, 100, 1000):
        if probability * game_count >= 1:
            hit_count = round_half_up(probability * game_count)
            return f"{pluralize_count(hit_count, 'game')} out of {game_count:,}"
    return "fewer than 1 game out of 1,000"


def group_thousands(number: int) -> str:
    """Format `number` with thousands separators: "1,200"."""
    return f"{number:,}"


def pluralize_count(count: int, singular: str, plural: str | None = None) -> str:
    """Format `count` with its noun: "1 round", "1,200 rounds"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def format_signed(number: int) -> str:
    """Format `number` with its sign, for an axis label."""
    return f"{number:+,}".replace("-", "\N{MINUS SIGN}") if number else "0"


def format_lead(lead: int) -> str:
    """Format `lead` as "3 ahead", "1 behind" or "level"."""
    if lead == 0:
        return "level"
    return f"{lead:,} ahead" if lead > 0 else f"{-lead:,} behind"


def escape_nonprintable(text: str) -> str:
    """Escape invisible characters, which would make an error message look wrong."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
