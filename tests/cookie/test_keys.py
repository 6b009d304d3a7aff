"""No score is lost through key rotation, or through a misconfigured key."""

from hashlib import sha256

import pytest
from support.player import (
    FETCH_HEADERS,
    Player,
    fields,
    get_alert_text,
    make_app,
    parse_html,
    tally,
)


class RestartableServer:
    """A WSGI app that can be restarted with different secret keys."""

    def __init__(self, apps):
        self.apps = apps
        self.restart("old")

    def restart(self, keys):
        self.app = self.apps[keys]
        self.secret_key = self.app.secret_key
        self.config = self.app.config

    def __call__(self, *request):
        return self.app(*request)


@pytest.fixture(scope="module")
def apps():
    """Apps by name. Each name is a secret key followed by its fallbacks."""
    names = ("old", "new", "wrong", "new old", "old new")
    names += ("old wrong", "new old wrong")
    return {
        name: make_app(
            SECRET_KEY=name.split()[0], SECRET_KEY_FALLBACKS=name.split()[1:]
        )
        for name in names
    }


@pytest.fixture
def server(apps):
    return RestartableServer(apps)


@pytest.fixture
def player(server):
    player = Player(server)
    player.throw_to("win", "win")
    return player


def test_key_rotation_keeps_score_proof_and_open_form(server, player):
    page = player.visit("/play")
    server.restart("new old")
    assert player.visit("/play").find(id="proof") == page.find(id="proof")
    assert sum(tally(player.send("/play", fields(page, "/play"), throw="rock"))) == 3
    server.restart("new")
    assert sum(player.get_tally()) == 3


def test_page_rendered_during_rotation_needs_only_new_key(server, player):
    server.restart("new old")
    form = fields(player.throw("rock"), "/play")
    server.restart("new")
    assert sum(tally(player.send("/play", form, throw="rock"))) == 4


def test_throw_matches_seal_across_servers_mid_rotation(server, player):
    for rendering_keys, playing_keys in [
        ("old new", "new old"),
        ("new old", "old new"),
    ] * 2:
        server.restart(rendering_keys)
        form = player.get_form("/play")
        server.restart(playing_keys)
        page = player.send("/play", form, throw="rock")
        assert sha256(page.find(id="proof").text.encode()).hexdigest() == form["seal"]
    assert sum(player.get_tally()) == 6


@pytest.mark.parametrize(
    "restarts", [("wrong", "old"), ("new", "new old"), ("wrong", "new", "old")], ids=str
)
def test_rejected_cookie_loads_once_key_is_restored(server, player, restarts):
    *wrong_keys, corrected_keys = restarts
    for keys in wrong_keys:
        server.restart(keys)
        for path in ("/play", "/play", "/", "/score"):
            assert "could not be opened" in get_alert_text(player.visit(path))
    server.restart(corrected_keys)
    page = player.visit("/play")
    assert (tally(page), page.find(role="alert")) == ((2, 0, 0), None)
    player.throw("rock")
    assert sum(tally(player.quit_game())) == 3
    assert player.get_tally() == (0, 0, 0)


def test_rejected_cookie_is_logged_once_as_warning(server, player, caplog):
    server.restart("wrong")
    player.throw("rock")
    (warning,) = caplog.messages
    assert "rpsls: Signature" in warning
    assert "does not match" in warning


def test_rejected_cookie_is_left_unchanged(server, player):
    original_cookie = player.cookie
    server.restart("new")
    player.throw("rock")
    spare = player.client.get_cookie("rpsls-spare")
    assert (spare.http_only, spare.same_site) == (True, "Lax")
    assert spare.expires >= player.client.get_cookie("rpsls").expires
    assert player.cookie == original_cookie


def test_games_survive_requests_under_two_other_keys(server, player):
    server.restart("new")
    player.throw("rock")
    server.restart("wrong")
    player.visit("/play")
    server.restart("old")
    assert player.get_tally() == (2, 0, 0)
    server.restart("new")
    assert sum(player.get_tally()) == 1


def test_last_cookie_name_is_overwritten_when_all_are_taken(server, player):
    for name in ("rpsls-spare", "rpsls-spare-2"):
        player.client.set_cookie(name, "junk")
    server.restart("new")
    player.throw("rock")
    assert sum(player.get_tally()) == 1
    assert player.client.get_cookie("rpsls-spare").value == "junk"
    server.restart("old")
    assert player.get_tally() == (2, 0, 0)


def test_played_game_takes_priority_over_empty_game(server):
    player = Player(server)
    player.visit("/")
    server.restart("new")
    player.throw("rock")
    server.restart("new old")
    assert sum(player.get_tally()) == 1


def test_throw_under_wrong_key_returns_400_without_cookie(server, player):
    form = player.get_form("/play") | {"throw": "rock"}
    server.restart("wrong")
    response = player.client.post("/play", data=form)
    assert (response.status_code, response.headers.get("Set-Cookie")) == (400, None)
    assert "could not be opened" in get_alert_text(parse_html(response))


def test_invalid_cookie_notice_disappears_after_first_round(server, player):
    server.restart("new")
    form = player.get_form("/play") | {"throw": "rock"}
    fragments = parse_html(
        player.client.post("/play", data=form, headers=FETCH_HEADERS)
    )
    assert fragments.select("[role=alert]:not(.flash)") == []
    assert player.visit("/score").find(role="alert") is None


def test_invalid_cookie_notice_stays_hidden_after_quit(server, player):
    server.restart("new")
    player.throw("rock")
    for page in player.quit_game(), player.visit("/"):
        assert page.find(role="alert") is None


def test_first_game_returns_when_its_key_becomes_fallback(server, player):
    server.restart("new")
    player.throw("rock")
    server.restart("new old")
    assert player.get_tally() == (2, 0, 0)


def test_oldest_of_two_valid_games_is_selected(server):
    player = Player(server)
    for keys, round_count in [("old", 1), ("new", 2)]:
        server.restart(keys)
        player.throw_many(["rock"] * round_count)
    server.restart("new old")
    assert sum(player.get_tally()) == 1


def test_two_instances_on_one_host_keep_separate_scores(server):
    player, tabs = Player(server), {}
    for keys in ("old", "new"):
        server.restart(keys)
        tabs[keys] = player.visit("/play")
    for keys in ("old", "new", "new", "old", "new"):
        server.restart(keys)
        tabs[keys] = player.send("/play", fields(tabs[keys], "/play"), throw="rock")
    for keys, round_count in [("old", 2), ("new", 3)]:
        server.restart(keys)
        assert sum(player.get_tally()) == round_count


def test_cookie_of_newer_format_is_left_unchanged(player):
    player.session_data |= {"format": 99}
    newer_cookie = player.cookie
    assert "could not be opened" in get_alert_text(player.visit("/play"))
    assert player.cookie == newer_cookie


def test_spare_cookie_with_wrong_signature_is_rejected(server, player):
    server.restart("wrong")
    player.client.set_cookie("rpsls-spare", player.cookie)
    player.client.delete_cookie("rpsls")
    assert player.get_tally() == (0, 0, 0)


def test_each_instance_sets_only_its_own_cookie(server, player):
    for keys, name in [("new", "rpsls-spare"), ("old", "rpsls")] * 2:
        server.restart(keys)
        form = player.get_form("/play") | {"throw": "rock"}
        written = player.client.post("/play", data=form).headers.getlist("Set-Cookie")
        assert [cookie.split("=")[0] for cookie in written] == [name]


@pytest.mark.parametrize(
    ("corrected_keys", "rotated_keys", "expected_round_count"),
    [("old wrong", "new old wrong", 4), ("old", "new old", 3)],
    ids=["fallback at the correcting restart", "never a fallback"],
)
def test_documented_handling_of_mistyped_key_hides_no_game_after_rotation(
    server, player, corrected_keys, rotated_keys, expected_round_count
):
    new_player = Player(server)
    for keys, round_count in [("wrong", 1), (corrected_keys, 3)]:
        server.restart(keys)
        for each_player in player, new_player:
            each_player.throw_many(["rock"] * round_count)
    server.restart(rotated_keys)
    assert sum(player.get_tally()) == 2 + 3
    assert sum(new_player.get_tally()) == expected_round_count
