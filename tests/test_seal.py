"""The commitment scheme: the seal is binding and hiding, and throws are uniform."""

import hashlib
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from support.player import Player, make_app, tally, words

from rpsls_web.game import OPPONENTS, Game, Options, Tally
from rpsls_web.rules import CLASSIC, RPSLS, RuleSet

for_each_opponent = pytest.mark.parametrize("opponent", OPPONENTS)


@for_each_opponent
def test_proof_matches_seal_and_is_hidden_before_round(player, opponent):
    player.set_options(opponent=opponent)
    for _ in range(10):
        form = player.get_form("/play")
        cookie = player.session_data
        visible_text = "".join(
            player.client.get(path).text for path in ("/play", "/score")
        ) + str(cookie)
        page = player.send("/play", form, throw="rock")
        proof = page.find(id="proof").text
        throw, nonce = proof.split(":")
        assert hashlib.sha256(proof.encode()).hexdigest() == form["seal"]
        assert throw == page.find(id="result")["data-computer"]
        assert f"printf %s {proof} | sha256sum" in words(page)
        assert form["seal"] in visible_text
        assert len(nonce) == 32
        assert nonce not in visible_text


@for_each_opponent
def test_computer_throw_is_independent_of_player_throw(player, opponent):
    player.set_options(opponent=opponent)
    player.throw_many(["rock", "paper"] * 3)
    cookie, proofs = player.cookie, set()
    for throw in RPSLS.throws:
        player.cookie = cookie
        proofs.add(player.throw(throw.slug).find(id="proof").text)
    assert len(proofs) == 1


def test_debug_mode_raises_for_throw_not_sampled_from_rng(monkeypatch):
    player, other_rng = Player(make_app(DEBUG=True)), random.Random(1)
    assert sum(tally(player.throw("rock"))) == 1
    monkeypatch.setattr(
        RuleSet, "choose_random_throw", lambda rules, _: other_rng.choice(rules.throws)
    )
    with pytest.raises(RuntimeError, match=r"from `rng` alone.*must be the same"):
        player.visit("/play")


def test_computer_throw_depends_on_secret_key():
    throws = {Game("ab").seal_next_throw(bytes([key])).throw for key in range(100)}
    assert throws == set(RPSLS.throws)


# The critical values of chi-square at p = 0.001, for 25 and 9 cells.
@pytest.mark.parametrize(("rules", "critical_value"), [(RPSLS, 51.2), (CLASSIC, 26.1)])
@pytest.mark.parametrize("varying", ["round", "game"])
def test_successive_computer_throws_are_uniform_and_independent(
    rules, critical_value, varying
):
    games = [
        Game("ab", Options(rules), Tally(n))
        if varying == "round"
        else Game(f"{n:x}", Options(rules))
        for n in range(10_000)
    ]
    throws = [game.seal_next_throw(b"key").throw for game in games]
    pairs = Counter(list(pairwise(throws))[::2])
    assert len(pairs) == len(rules.throws) ** 2
    expected = pairs.total() / len(pairs)
    assert sum((n - expected) ** 2 / expected for n in pairs.values()) < critical_value


def test_seal_changes_with_each_round_and_game(app, player):
    seals = [Player(app).get_form("/play")["seal"]]
    for action in [
        player.set_options,
        lambda: player.throw("rock"),
        player.quit_game,
    ] * 3:
        action()
        seals.append(player.get_form("/play")["seal"])
    # Play on the menu, with the options unchanged, keeps the current seal valid.
    assert len(set(seals)) == len(seals) - 2


@pytest.mark.parametrize("seal", ["0" * 64, "short", "é\x00", "", None])
def test_throw_with_wrong_seal_redirects_to_current_round(player, seal):
    form = player.get_form("/play")
    page = player.send("/play", form, throw="rock", seal=seal)
    assert "did not play" in words(page.find(role="alert"))
    assert tally(page) == (0, 0, 0)
    assert page.find(id="seal").text == form["seal"]


@pytest.mark.parametrize(
    ("options", "game_tally", "expected_proof", "expected_seal"),
    [
        (
            Options(RPSLS, "random", None),
            Tally(),
            "lizard:51b44fde978cdeb01c85810de8b0e6fc",
            "d58902e78c00b876d4e1766710c0856bb6bc926232404d967bc1add352da6482",
        ),
        (
            Options(RPSLS, "random", None),
            Tally(4, 2, 1),
            "lizard:7f6c33486ea73f0c5c94f401468a4488",
            "e06928dc4a6dc6ece3cc4fcb671660dcc3fb46b7a38ea61c433100a1be9806e5",
        ),
        (
            Options(CLASSIC, "learner", 3),
            Tally(),
            "scissors:1dd8d57dcd715e5b81a1d9ceca0c0394",
            "f622e6a5d115779b5f52e715e188318ece28178a0e3fa41347d11a4bb9261d87",
        ),
        (
            Options(CLASSIC, "learner", 3),
            Tally(4, 2, 1),
            "paper:2d88b38e9307b61e5817bf2497cf0d40",
            "edeaf1af29b64fcab2449e1a27036616c9dc8037473d21763252dc676f07eb46",
        ),
    ],
)
def test_seal_and_proof_for_fixed_key_and_game_match_released_values(
    options, game_tally, expected_proof, expected_seal
):
    # A page that is open during an upgrade submits a seal from the previous release.
    game = replace(Game.new("a1b2", options), tally=game_tally)
    sealed = game.seal_next_throw(b"a fixed key")
    assert (sealed.proof, sealed.seal) == (expected_proof, expected_seal)
