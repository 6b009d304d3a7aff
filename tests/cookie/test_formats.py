"""Cookies that any release stored are read without loss by this one."""

import hashlib
import json
import struct
import time
from base64 import b64decode
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import pytest
from support.player import (
    Player,
    get_match_score,
    get_rounds_csv,
    make_app,
    tally,
    words,
)

from rpsls_web import RPSLS
from rpsls_web.cookie import packing
from rpsls_web.game import Tally

FEATURES_ADDED_SINCE_FORMAT_1 = (
    "player 2 repeat",
    "player 2 counter",
    "overdue",
    "favourite",
)


@pytest.fixture(autouse=True)
def frozen_clock(monkeypatch):
    """Freeze the clock, or the recorded cookies would eventually expire."""
    monkeypatch.setattr(time, "time", datetime(2027, 1, 1, tzinfo=UTC).timestamp)


def load_samples(version):
    path = Path(__file__).parent / f"format-{version}.json"
    return json.loads(path.read_text("utf-8"))


def restore_player(sample):
    player = Player(make_app(SECRET_KEY=sample["key"]))
    player.cookie = sample["cookie"]
    return player


@pytest.mark.parametrize(
    "sample",
    [
        sample
        for index in range(packing.FORMAT_VERSION)
        for sample in load_samples(index + 1)
    ],
)
def test_recorded_cookie_of_each_format_loads_without_loss(sample):
    player = restore_player(sample)
    assert player.get_tally() == tuple(sample["score"])
    rounds = get_rounds_csv(player).encode()
    assert hashlib.sha256(rounds).hexdigest() == sample["csv_sha256"]
    for path, phrases in sample["phrases"].items():
        page = words(player.visit(path))
        assert [phrase for phrase in phrases if phrase not in page] == []

    if player.game.is_match_over:
        player.start_rematch()
    player.throw("rock")
    assert player.session_data["format"] == packing.FORMAT_VERSION
    assert sum(player.get_tally()) == sum(sample["score"]) + 1
    goodbye = player.visit("/goodbye")
    assert all(
        phrase in words(goodbye) for phrase in sample["phrases"].get("/goodbye", [])
    )
    if any(sample["ended"]):
        assert tally(goodbye) == tuple(sample["ended"])


def test_format_1_migration_preserves_learner_values():
    player = restore_player(load_samples(1)[0])
    risk_budget, *weights = struct.unpack(
        "<25d", b64decode(player.session_data["game"]["learner"])
    )
    learner_values = packing.pack_learner(player.game.learner)
    assert learner_values["bankroll"] == risk_budget
    migrated_weights = [
        weight
        for name, weight in learner_values["weights"].items()
        if name not in FEATURES_ADDED_SINCE_FORMAT_1
    ]
    assert migrated_weights == weights
    assert learner_values["weights"]["computer 1 counter"] == weights[9]


def test_format_1_match_becomes_first_match():
    player = restore_player(load_samples(1)[2])
    assert (
        get_match_score(player.visit("/play"))
        == get_match_score(player.start_rematch())
        == (1, 0)
    )


def test_format_1_ended_game_has_no_csv_or_options():
    player = restore_player(load_samples(1)[1])
    goodbye = player.visit("/goodbye")
    assert goodbye.select("a[href$='.csv'], #play-learner") == []
    assert "This tally is kept until" in words(goodbye)
    link = player.visit("/").find(id="last-game")
    assert words(link) == "Last game: the computer won 13–9"
    assert (
        player.client.get(f"/games/{player.saved.ended_game.id}.csv").status_code == 404
    )


@pytest.mark.parametrize(
    "habit", ["Vous préférez la pierre", "石が好き\xa0<b>", "ы" * 200]
)
def test_stored_habit_text_preserves_unicode(habit):
    player = restore_player(load_samples(1)[1])
    session_data = player.session_data
    session_data["ended"]["habit"] = habit
    player.session_data = session_data
    player.throw("rock")
    assert player.visit("/goodbye").find(id="habit").text == habit


def test_spare_cookie_from_release_1_1_is_loaded():
    sample = load_samples(2)[0]
    player = restore_player(sample)
    player.client.set_cookie("rpsls-spare", sample["cookie"])
    player.cookie = load_samples(1)[0]["cookie"]  # This one has another key.
    assert player.get_tally() == tuple(sample["score"])


def test_cookie_with_two_full_games_is_under_2_kb(player):
    player.set_options(opponent="learner", first_to="3")
    rng = Random(1)
    player.seed_rounds(rng.choices(RPSLS.throws, k=700))
    large_tally = Tally(*(rng.randrange(10**8) for _ in Tally()))
    game = replace(player.game, tally=large_tally, previous_matches=large_tally)
    assert len(game.previous_match_lengths) == 100
    # The ended game gets a different history, or the two would compress together.
    ended = replace(
        game,
        id=rng.randbytes(12).hex(),
        nonce=rng.randbytes(16).hex(),
        history="".join(rng.sample(game.history, 300)),
        previous_match_lengths=tuple(rng.sample(game.previous_match_lengths, 100)),
    )
    saved = player.saved._replace(game=ended).quit_game("ab", game.options)
    saved = saved._replace(game=game)
    player.session_data |= packing.pack_state(saved)
    assert player.saved == saved
    # Three of them fit in the 8,190 bytes that gunicorn allows a header.
    assert len(player.cookie) < 2000


def test_format_1_learner_shows_prediction_from_next_round():
    player = restore_player(load_samples(1)[0])
    assert player.visit("/play").find(id="forecast") is None
    assert player.visit("/score").find(id="guesses") is None
    assert player.throw("rock").find(id="forecast")


def test_recorded_short_games_keep_streaks():
    assert restore_player(load_samples(1)[1]).game.streak == 3
    game = restore_player(load_samples(2)[1]).game
    assert (game.streak, game.longest_streaks.wins, game.longest_streaks.losses) == (
        1,
        1,
        2,
    )


def test_missing_plain_field_takes_default(player):
    player.throw_to("win", "win")
    session_data = player.session_data
    del session_data["game"]["streak"]
    player.session_data = session_data
    assert (player.game.streak, player.get_tally()) == (0, (2, 0, 0))


def test_recorded_cookie_restores_all_28_weights_by_key():
    # Every recorded weight differs from its initial value, to which a renamed key
    # would silently reset it.
    path = Path(__file__).parent / "learner-weights.json"
    sample = json.loads(path.read_text("utf-8"))
    learner = restore_player(sample).game.learner
    assert len(sample["learner"]["weights"]) == 28
    assert packing.pack_learner(learner) == sample["learner"]
    assert list(learner.forecast) == sample["forecast"]
