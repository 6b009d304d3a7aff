"""The view functions. A GET renders the game; a POST validates, acts and redirects.

`guards.load_game` runs before each view, and sets `g.saved` from the session cookie.
Flask-WTF's `CSRFProtect` then checks the CSRF token of a POST.
"""

from flask import (
    Blueprint,
    Response,
    abort,
    current_app,
    g,
    redirect,
    render_template,
    request,
    url_for,
)
from flask.typing import ResponseReturnValue
from itsdangerous import want_bytes
from werkzeug.datastructures import MultiDict

from .analysis import stats
from .cookie import store
from .forms import OptionsForm, QuitForm, ThrowForm, parse_query_options
from .game import Game, Options
from .pages import charts, export
from .pages.errors import UnknownGameError
from .pages.guards import is_fetch_request

BLUEPRINT = Blueprint("game", __name__)
RECENT_ROUND_COUNT = 8
# A teacher may add options to the URL of any of these pages.
PAGE_ENDPOINTS = ("game.play", "game.show_score", "game.show_goodbye")


@BLUEPRINT.before_request
def redirect_options_to_menu() -> ResponseReturnValue | None:
    """Redirect a page whose query has options to the menu, which preselects them."""
    if request.endpoint in PAGE_ENDPOINTS and (options := parse_query_options()):
        return redirect(url_for(".show_menu", **options), 303)
    return None


@BLUEPRINT.get("/", strict_slashes=False)
def show_menu() -> str:
    """Render the menu, preselecting the query's options or else the game's."""
    game, query_options = g.saved.game, parse_query_options()
    # A GET has no CSRF token.
    form = OptionsForm(MultiDict(query_options), meta={"csrf": False})
    if not query_options:
        form.select_options(game.options)
    # Populate form.errors, so that the menu reports invalid query parameters.
    form.validate()
    return render_template("menu.html", game=game, form=form)


@BLUEPRINT.post("/new")
def set_options() -> ResponseReturnValue:
    """Start a game with the submitted options, or the next match of this game."""
    saved, game, form = g.saved, g.saved.game, OptionsForm()
    if not form.validate_on_submit():
        return render_template("menu.html", game=game, form=form), 422

    has_same_options = form.options == game.options
    is_current = form.targets_current_match(game)
    should_end_game = form.end.data == game.id
    should_set_options = is_current and not game.history
    should_rematch = is_current and game.is_match_over and has_same_options
    # The second request of a double click finds a new match with the same options.
    is_already_applied = has_same_options and not game.match.total

    if should_end_game:
        end_game(next_options=form.options)
    elif should_set_options:
        store.save(saved.set_options(form.options))
    elif should_rematch:
        store.save(saved._replace(game=game.start_rematch()))
    elif not is_already_applied:
        return redirect(url_for(".play", notice="other-match"), 303)
    return redirect(url_for(".play"), 303)


@BLUEPRINT.get("/play", strict_slashes=False)  # Accept a typed /play/ too.
def play() -> str:
    """Render the last round's result and the form for the next round."""
    return render_play_page(g.saved.game)


@BLUEPRINT.post("/play")
def play_round() -> ResponseReturnValue:
    """Play the submitted throw, if it is valid and its seal is current."""
    game = g.saved.game
    form = ThrowForm(game.options.rules)
    computer = game.find_throw_by_seal(form.seal.data, get_secret_keys())
    if computer is None:
        return redirect(url_for(".play", notice="stale"), 303)
    if not form.validate_on_submit():
        return render_play_page(game, invalid_field=form.throw), 422

    game = game.play(form.throw.data, computer)
    fragments = render_play_page(game) if is_fetch_request() else None
    # Save after rendering. If rendering raises, game.js resubmits the throw, so this
    # request must not have stored the round.
    store.save(g.saved._replace(game=game))
    return fragments or redirect(url_for(".play"), 303)


@BLUEPRINT.get("/score", strict_slashes=False)
def show_score() -> str:
    """Render the tally and recent rounds, plus statistics after enough rounds."""
    game = g.saved.game
    recent_rounds = list(reversed(game.numbered_rounds.items()))[:RECENT_ROUND_COUNT]
    if game.tally.total < stats.MIN_ROUNDS_FOR_STATS:
        return render_template("score.html", game=game, recent_rounds=recent_rounds)
    return render_template(
        "score.html",
        game=game,
        recent_rounds=recent_rounds,
        p_value=stats.compute_sign_test_p_value(game.tally.wins, game.tally.losses),
        outcome_bars=charts.build_outcome_bars(game),
        throw_bars=charts.build_throw_bars(game),
        chart=charts.build_lead_chart(game),
    )


@BLUEPRINT.get("/score.csv")
@BLUEPRINT.get("/games/<game_id>.csv")
def download_game(game_id: str | None = None) -> Response:
    """Send the game `game_id`, or else the current game, as a CSV attachment."""
    game = g.saved.find_game(game_id) if game_id else g.saved.game
    if game is None:
        raise UnknownGameError
    filename = f"rounds-{game.options.rules.name}-{game.id[:8]}.csv"
    headers = {"Content-Disposition": f"attachment; filename={filename}"}
    return Response(export.format_csv(game), mimetype="text/csv", headers=headers)


@BLUEPRINT.post("/quit")
def quit_game() -> ResponseReturnValue:
    """End the game that the form identifies, unless it has already ended."""
    game, form = g.saved.game, QuitForm()
    if not form.validate_on_submit():
        abort(400)
    if form.game.data == game.id:
        end_game(next_options=game.options)
    return redirect(url_for(".show_goodbye"), 303)


@BLUEPRINT.get("/goodbye", strict_slashes=False)
def show_goodbye() -> str:
    """Render the final tally of the last ended game."""
    return render_template(
        "goodbye.html", game=g.saved.game, ended_game=g.saved.ended_game
    )


def end_game(next_options: Options) -> None:
    """End `g.saved.game`, on Quit or from the menu, and start the next game."""
    store.save(g.saved.quit_game(store.generate_game_id(), next_options))


def render_play_page(game: Game, **context: object) -> str:
    """Render the play page, or only its changed fragments for a fetch request."""
    last_round = game.last if game.match.total else None
    return render_template(
        "play.html",
        is_fetch_request=is_fetch_request(),
        game=game,
        last=last_round,
        prediction=last_round and game.prediction,
        seal=None if game.is_match_over else compute_next_seal(game),
        **context,
    )


def compute_next_seal(game: Game) -> str:
    """Return the next round's seal. Debug mode checks that it is deterministic."""
    sample_count = 20 if current_app.debug else 1  # Fewer could match by chance.
    seal, *other_seals = {
        game.seal_next_throw(get_secret_keys()[0]).seal for _ in range(sample_count)
    }
    if other_seals:
        raise RuntimeError(
            "Sample the computer's throw from `rng` alone, as in `rng.choice(...)`. "
            "It is sampled for the seal and again for the round, and must be the same."
        )
    return seal


def get_secret_keys() -> list[bytes]:
    """Return SECRET_KEY, which seals new throws, followed by its fallbacks."""
    config = current_app.config
    return [
        want_bytes(key)
        for key in (config["SECRET_KEY"], *config["SECRET_KEY_FALLBACKS"])
    ]
