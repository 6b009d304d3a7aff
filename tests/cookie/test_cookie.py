"""The session cookie across tabs, time and servers, and handling of invalid ones."""

import time
from collections import Counter
from itertools import cycle
from random import Random

import pytest
from support.player import Player, get_rounds_csv, make_app, parse_html, tally, words

from rpsls_web.cookie import packing
from rpsls_web.game import OPPONENTS, Game, Options, Tally
from rpsls_web.history import build_decoding_table, decode_history
from rpsls_web.rules import RPSLS, Outcome

THROW_NAMES = tuple(throw.slug for throw in RPSLS.throws)
SECONDS_PER_DAY = 24 * 60 * 60


def test_duplicate_form_submission_plays_one_round(player):
    form = player.get_form("/play")
    first = player.send("/play", form, throw="rock")
    second = player.send("/play", form, throw="paper")
    assert second.find(id="result") == first.find(id="result")
    assert sum(tally(second)) == 1


def test_form_is_stale_after_options_change(player):
    form = player.get_form("/play")
    player.set_options(rules="classic")
    page = player.send("/play", form, throw="lizard")
    assert "out of date" in words(page.find(role="alert"))


def test_forms_from_ended_game_change_nothing(player):
    stale_forms = {
        action: player.get_form(action) for action in ("/play", "/new", "/quit")
    }
    player.throw_to("tie")
    player.quit_game()
    assert tally(player.send("/play", stale_forms["/play"], throw="rock")) == (0, 0, 0)
    player.throw_to("win", "win")
    page = player.send("/new", stale_forms["/new"], rules="classic", match=None)
    assert "nothing changed" in words(page.find(role="alert"))
    goodbye = player.send("/quit", stale_forms["/quit"])
    assert tally(goodbye) == (0, 0, 1)
    assert "still going, after 2 rounds" in words(goodbye)
    assert player.get_tally() == (2, 0, 0)


@pytest.mark.parametrize("opponent", OPPONENTS)
@pytest.mark.parametrize("first_to", [None, 3])
def test_new_game_round_trips_through_serialization(opponent, first_to):
    game = Game.new("a1b2", Options(RPSLS, opponent, first_to))
    assert packing.unpack_game(packing.pack_game(game)) == game


def test_separate_browsers_have_separate_scores(app, player):
    other = Player(app)
    player.throw_to("win")
    other.throw_to("loss", "tie")
    assert (player.get_tally(), other.get_tally()) == ((1, 0, 0), (0, 1, 1))


@pytest.mark.parametrize("path", ["/static/game.js", "/favicon.ico"])
def test_non_game_request_does_not_set_cookie(player, path):
    with player.client.get(path) as response:
        assert "Set-Cookie" not in response.headers


@pytest.mark.parametrize(
    "clock_offset",
    [SECONDS_PER_DAY / 2, 92 * SECONDS_PER_DAY, -60],
    ids=["night", "months", "skew"],
)
def test_open_form_stays_valid_after_delay_or_clock_skew(
    player, monkeypatch, clock_offset
):
    player.throw_to("win")
    form, now = player.get_form("/play"), time.time()
    assert (
        player.client.get_cookie("rpsls").expires.timestamp()
        > now + 365 * SECONDS_PER_DAY
    )
    monkeypatch.setattr(time, "time", lambda: now + clock_offset)
    assert sum(tally(player.send("/play", form, throw="rock"))) == 2


@pytest.mark.parametrize(
    ("settings", "lifetime"),
    [({}, 400 * SECONDS_PER_DAY), ({"PERMANENT_SESSION_LIFETIME": 1800}, 1800)],
)
def test_expired_cookie_is_rejected_and_left_unchanged(
    monkeypatch, caplog, settings, lifetime
):
    player, signed_at = Player(make_app(**settings)), 1_800_000_000
    monkeypatch.setattr(time, "time", lambda: signed_at)
    player.throw_to("win")
    cookie = player.cookie
    monkeypatch.setattr(time, "time", lambda: signed_at + lifetime)
    assert player.get_tally() == (1, 0, 0)
    monkeypatch.setattr(time, "time", lambda: signed_at + lifetime + 1)
    assert (player.get_tally(), player.cookie) == ((0, 0, 0), cookie)
    assert "older than PERMANENT_SESSION_LIFETIME" in caplog.text


def test_apps_with_same_key_share_game():
    apps = cycle([make_app(), make_app()])
    player = Player(lambda *request: next(apps)(*request))
    for _ in range(10):
        player.throw("rock")
    assert sum(player.get_tally()) == 10


@pytest.mark.parametrize("opponent", OPPONENTS)
def test_tally_and_csv_are_exact_at_round_10000(player, opponent):
    player.set_options(opponent=opponent)
    player.throw("rock")
    initial_tally = Tally(4000, 4000, 1980)
    history = "".join(Random(1).choices(list(build_decoding_table(RPSLS)), k=300))
    session_data = player.session_data
    session_data["game"] |= {
        "tally": list(initial_tally),
        "match": list(initial_tally),
        "history": history,
    }
    player.session_data = session_data
    throws = Random(1).choices(THROW_NAMES, k=20)
    outcomes = player.throw_many(throws)
    counts = Counter(outcomes)
    assert player.get_tally() == tuple(
        initial_tally.get_count(outcome) + counts[outcome] for outcome in Outcome
    )
    rows = [row.split(",") for row in get_rounds_csv(player).split()[1:]]
    assert [int(row[0]) for row in rows] == list(range(9701, 10_001))
    assert [(throw, outcome) for _, throw, _, outcome in rows[-20:]] == list(
        zip(throws, outcomes, strict=True)
    )
    assert [row[1] for row in rows[:-20]] == [
        round_.player.slug for round_ in decode_history(history[20:], RPSLS)
    ]


@pytest.mark.parametrize("secure", [False, True])
def test_cookie_has_expected_name_and_flags(secure):
    client = make_app(SESSION_COOKIE_SECURE=secure).test_client()
    client.get("/")
    cookie = client.get_cookie("rpsls")
    assert (cookie.http_only, cookie.same_site, cookie.secure) == (True, "Lax", secure)


def assert_starts_new_game(player, form, cookie):
    player.client.delete_cookie("rpsls-spare")
    player.cookie = cookie
    response = player.client.post("/play", data=form | {"throw": "rock"})
    assert response.status_code == 400
    assert "nothing was scored" in words(parse_html(response).find(role="alert"))
    assert parse_html(response).find("a", string="Back to the game")["href"] == "/"
    assert "Set-Cookie" not in response.headers
    assert player.client.get("/nowhere").status_code == 404
    assert player.get_tally() == (0, 0, 0)
    assert sum(tally(player.throw("rock"))) == 1


def test_missing_tampered_or_foreign_cookie_starts_new_game(app, player):
    player.throw_to("win")
    form, valid_cookie = player.get_form("/play"), player.cookie
    foreign = Player(make_app(SECRET_KEY="another"))
    foreign.throw_to("win")
    not_json = player.serializer.make_signer().sign("bm90IEpTT04").decode()
    for cookie in [
        "",
        "junk",
        "é.é.é",
        valid_cookie[:9] + valid_cookie[10:],
        foreign.cookie,
        not_json,
    ]:
        assert_starts_new_game(player, form, cookie)


@pytest.mark.parametrize("game_key", ["game", "ended"])
@pytest.mark.parametrize("option_index", [0, 1], ids=["rule set", "opponent"])
def test_unknown_rule_set_or_opponent_is_rejected_and_logged(
    player, caplog, game_key, option_index
):
    player.throw("rock")
    player.quit_game()
    form, values = player.get_form("/play"), player.session_data
    values[game_key]["options"][option_index] = "chess"
    assert_starts_new_game(player, form, player.serializer.dumps(values))
    assert "chess" in caplog.text
    assert [record.levelname for record in caplog.records].count("WARNING") == 1


def test_session_transaction_can_modify_session(app):
    client = app.test_client()
    client.get("/")
    with client.session_transaction() as session:
        session["note"] = "kept"
    with client.session_transaction() as session:
        assert session["note"] == "kept"


def test_exception_in_decoding_propagates_and_keeps_score(player, monkeypatch):
    player.throw_to("win")
    with monkeypatch.context() as patch:
        patch.setattr(packing, "upgrade_format", lambda *_: {}["no such key"])
        with pytest.raises(KeyError, match="no such key"):
            player.client.get("/play")
    assert player.get_tally() == (1, 0, 0)


def test_exception_in_loading_returns_500_and_keeps_score(monkeypatch):
    player = Player(make_app(TESTING=False))
    player.throw_to("win")
    with monkeypatch.context() as patch:
        patch.setattr(packing, "unpack_state", lambda *_: {}["no such key"])
        response = player.client.get("/play")
    assert response.status_code == 500
    assert "The fault is the game’s" in words(parse_html(response))
    assert player.get_tally() == (1, 0, 0)
