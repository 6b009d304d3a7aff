"""Quit keeps the ended game's tally, rounds and options."""

import re

import pytest
from support.player import Player, fields, get_alert_text, parse_html, tally, words
from support.routes import list_control_labels

from rpsls_web.cookie import store

OPTIONS = {"rules": "classic", "opponent": "learner", "first_to": "5"}


def test_goodbye_without_ended_game_shows_no_tally(player):
    for _ in range(2):
        page = player.visit("/goodbye")
        assert (words(page.h1), page.find(id="wins")) == ("No game has ended yet", None)
        player.throw("rock")


def test_quit_before_first_round_reports_no_rounds(player):
    goodbye = player.quit_game()
    assert "No rounds were played" in words(goodbye)
    assert tally(goodbye) == (0, 0, 0)
    player.throw("rock")
    assert "No rounds were played" not in words(player.visit("/goodbye"))


def test_second_quit_keeps_last_ended_game(player):
    player.throw_to("win", "win", "tie")
    assert "last game" not in words(player.quit_game())
    goodbye = player.quit_game()
    assert "here is your last game" in words(goodbye)
    assert (tally(goodbye), len(player.download_csv(goodbye))) == ((2, 0, 1), 3)
    player.throw_to("loss")
    assert "No rounds" not in words(player.quit_game())


def test_goodbye_during_game_links_back_to_play(player):
    player.throw_to("win")
    player.quit_game()
    player.throw("rock")
    page = player.visit("/goodbye").main
    assert (words(page.h1), tally(page)) == ("Your last game", (1, 0, 0))
    assert list_control_labels(page) == ["Back to your game", "Download as CSV"]
    assert [button["href"] for button in page.select(".primary")] == ["/play"]


@pytest.mark.parametrize(
    ("changes", "expected_label"),
    [
        ({}, "Play again"),
        ({"rules": "rpsls"}, "Play Five throws · Learner opponent · first to 5"),
        ({"opponent": "random"}, "Play Classic · Random opponent · first to 5"),
        ({"first_to": ""}, "Play Classic · Learner opponent"),
    ],
)
def test_goodbye_offers_play_again_only_for_same_options(
    player, changes, expected_label
):
    player.set_options(**OPTIONS)
    player.throw("rock")
    player.quit_game()
    player.set_options(**changes)
    actions = player.visit("/goodbye").find(class_="actions")
    play, change_options = list_control_labels(actions)
    assert " ".join([play, *map(words, actions.select(".caption"))]) == expected_label
    assert change_options == "Change options"
    assert actions.find(class_="primary")["href"] == "/play"


def test_stale_play_learner_form_changes_nothing(player):
    player.throw("rock")
    stale_form = fields(player.quit_game(), "/new")
    player.set_options(first_to="3")
    player.throw_to("win", "win", "win")
    assert "another game" in get_alert_text(player.send("/new", stale_form))
    assert player.get_tally() == (3, 0, 0)


@pytest.mark.parametrize("path_template", ["/games/{}.csv", "/score.csv"])
def test_csv_has_game_id_in_rows_and_filename(
    player, stub_computer_throw, path_template
):
    stub_computer_throw("rock")
    player.set_options(rules="classic")
    player.throw_many(["paper", "rock"])
    game_id = player.game.id
    response = player.client.get(path_template.format(game_id))
    assert response.mimetype == "text/csv"
    assert response.headers["Content-Disposition"] == (
        f"attachment; filename=rounds-classic-{game_id[:8]}.csv"
    )
    assert response.text.splitlines() == [
        "round,player,computer,outcome,game,rules,opponent,match",
        f"1,paper,rock,win,{game_id},classic,random,",
        f"2,rock,rock,tie,{game_id},classic,random,",
    ]


def test_csv_link_returns_its_game_or_404(app, player):
    player.set_options(rules="classic")
    player.throw_many(["rock"] * 3)
    stale_page = player.visit("/score")
    rows = player.download_csv(stale_page)
    player.quit_game()
    player.throw("paper")
    assert (
        player.download_csv(stale_page)
        == player.download_csv(player.visit("/goodbye"))
        == rows
    )
    assert [row["player"] for row in player.download_csv(player.visit("/score"))] == [
        "paper"
    ]

    link = stale_page.find(href=re.compile("csv"))["href"]
    player.quit_game()
    for browser in (player, Player(app)):
        response = browser.client.get(link)
        assert response.status_code == 404
        assert "another game" in get_alert_text(parse_html(response))


@pytest.mark.parametrize("name", ["x", "%0d%0aX-Bad:1", "é", "<b>"])
def test_malformed_game_id_returns_404(player, name):
    assert player.client.get(f"/games/{name}.csv").status_code == 404


@pytest.mark.parametrize(
    ("opponent", "expected_labels"),
    [
        ("random", ["Play again", "Play Learner", "Change options"]),
        ("learner", ["Play again", "Change options"]),
    ],
)
def test_goodbye_offers_next_game_and_no_quit(player, opponent, expected_labels):
    player.set_options(opponent=opponent)
    player.throw("rock")
    assert list_control_labels(player.quit_game()) == [
        "Menu",
        "Score",
        "Download as CSV",
        *expected_labels,
    ]


def test_game_id_starts_with_letter_so_spreadsheets_keep_it():
    assert all(
        re.fullmatch("[a-f][0-9a-f]{23}", store.generate_game_id()) for _ in range(50)
    )
