"""Matches: match point, the end of a match, and rematches within one game."""

import pytest
from support.player import (
    fields,
    get_alert_text,
    get_match_score,
    parse_html,
    tally,
    words,
)

from rpsls_web.game import Game, Options
from rpsls_web.rules import PAPER, ROCK
from rpsls_web.seal import SealedThrow

WON_MATCH, LOST_MATCH = ("win", "tie", "win", "loss", "win"), ("loss", "loss", "loss")


@pytest.mark.parametrize(
    ("final_outcome", "expected_tally", "expected_message"),
    [
        ("win", (3, 2, 3), "You win the match 3–2"),
        ("loss", (2, 3, 3), "Computer wins the match 2–3"),
    ],
)
def test_match_ends_at_first_to_wins_and_offers_rematch(
    player, final_outcome, expected_tally, expected_message
):
    player.set_options(rules="classic", first_to="3")
    page = player.throw_to("win", "win", "loss", "loss", "tie", "tie", "tie")
    assert page.find(id="rematch") is None
    page = player.throw_to(final_outcome)
    assert page.find(id="result")["data-outcome"] == final_outcome
    assert expected_message in words(page.find(id="rematch", class_=final_outcome))
    stale_page = player.throw("rock")
    assert "did not play" in get_alert_text(stale_page)
    assert tally(stale_page) == expected_tally

    rematch = player.start_rematch()
    assert (tally(rematch), rematch.find(id="result")) == ((0, 0, 0), None)
    assert "Match 2 · Random opponent · first to 3" in words(rematch)
    assert len(rematch.select("button[name=throw]")) == 3
    assert player.get_tally() == expected_tally


def test_board_form_has_autofocus_only_after_rematch(player):
    pages = [player.set_options(first_to="3"), *map(player.throw_to, WON_MATCH)]
    assert not any(page.select("[autofocus]") for page in pages)
    (focused,) = player.start_rematch().select("[autofocus]")
    assert (focused["aria-label"], focused["tabindex"]) == ("Your throw", "-1")

    response = player.client.post(
        "/play", data=player.get_form("/play") | {"throw": "rok"}
    )
    assert [
        element["id"] for element in parse_html(response).select("[autofocus]")
    ] == ["typed"]
    assert player.throw("rock").select("[autofocus]") == []


def test_rematch_keeps_streak_and_learner_and_changes_seals(player):
    player.set_options(opponent="learner", first_to="3")
    seals = []
    for _ in range(2):
        for _ in range(3):
            seals.append(player.get_form("/play")["seal"])
            player.throw_to("win")
        learner, ended_form = player.game.learner, player.get_form("/play")
        player.start_rematch()
        assert player.game.learner == learner
    assert len(set(seals)) == 6
    assert player.game.streak == 6
    assert tally(player.send("/play", ended_form, throw="rock")) == (0, 0, 0)


@pytest.mark.parametrize(
    ("outcomes", "expected_status"),
    [
        (["win", "loss"], ""),
        (["win", "win"], "Match point to you"),
        (["loss", "tie", "loss"], "Match point to the computer"),
        (["win", "loss"] * 2, "Match point to both"),
        (["tie"] * 3, "3 ties in a row"),
    ],
)
def test_match_status_reflects_current_match(player, outcomes, expected_status):
    player.set_options(first_to="3")
    player.throw_to(*WON_MATCH)
    player.start_rematch()
    assert words(player.throw_to(*outcomes).find(id="match-status")) == expected_status


def test_game_without_matches_shows_streak_and_no_match_counts(player):
    assert (
        words(player.throw_to(*["loss"] * 4).find(id="match-status"))
        == "4 losses in a row"
    )
    for page in player.visit("/play"), player.visit("/score"), player.quit_game():
        assert page.find(id="matches-won") is None


def test_play_learner_link_after_match_requires_confirmation(player):
    assert (
        player.set_options(rules="classic", first_to="3").find(id="play-learner")
        is None
    )
    menu = player.visit(player.throw_to(*LOST_MATCH).find(id="play-learner")["href"])
    assert player.get_tally() == (0, 3, 0)
    end = menu.select_one("button[name=end]")["value"]
    page = player.send("/new", fields(menu, "/new"), end=end)
    assert "Classic · Learner opponent · first to 3" in words(page)
    assert player.throw_to(*LOST_MATCH).find(id="play-learner") is None


def test_play_learner_form_after_quit_is_idempotent(player):
    player.set_options(rules="classic", first_to="3")
    player.throw_to(*LOST_MATCH)
    form = fields(player.quit_game(), "/new")
    for _ in range(2):  # A double click.
        page = player.send("/new", form)
        assert "Classic · Learner opponent · first to 3" in words(page)
        assert page.find(role="alert") is None
    assert tally(player.visit("/goodbye")) == (0, 3, 0)


def test_large_counts_show_matches_once_one_has_ended(player):
    player.set_options(first_to="3")
    for outcomes in (
        ["win", "win", *LOST_MATCH],
        ["win"] * 3,
        ["win", "win", *LOST_MATCH],
    ):
        player.throw_to(*outcomes)
        player.start_rematch()
    for page in player.visit("/"), player.visit("/score"), player.quit_game():
        assert [words(count) for count in page.select(".tally dd")] == ["1", "2"]
        assert (get_match_score(page), tally(page)) == ((1, 2), (7, 6, 0))
    assert words(page.h2) == "The computer won overall"


def test_score_and_goodbye_report_unfinished_match(player):
    player.set_options(first_to="10")
    player.throw_to("win")
    goodbye = player.quit_game()
    assert words(goodbye.h2) == "The match was not finished"
    assert (goodbye.find(id="matches-won"), tally(goodbye)) == (None, (1, 0, 0))

    player.set_options(first_to="3")
    for outcomes in (WON_MATCH, LOST_MATCH):
        player.throw_to(*outcomes)
        assert "Unfinished" not in words(player.visit("/score"))
        player.start_rematch()
    player.throw_to("win")
    for page in player.visit("/score"), player.quit_game():
        assert "Unfinished match: you 1, computer 0" in words(page)
    assert words(page.h2) == "It’s a tie: 1 match each"


def test_stale_rematch_form_changes_nothing(player):
    player.set_options(first_to="3")
    other_game = fields(player.throw_to(*WON_MATCH), "/new")
    player.quit_game()
    player.set_options(first_to="3")
    other_match = fields(player.throw_to(*WON_MATCH), "/new")
    assert "another game" in get_alert_text(player.send("/new", other_game))
    assert player.game.is_match_over

    player.start_rematch()
    # A double click.
    assert player.send("/new", other_match).find(role="alert") is None
    for _ in LOST_MATCH:
        player.throw_to("loss")
        cookie = player.cookie
        assert "another game or match" in get_alert_text(
            player.send("/new", other_match)
        )
        assert player.cookie == cookie


def test_rematch_without_match_field_applies_to_current_game(player):
    player.set_options(first_to="3")
    form = fields(player.throw_to(*WON_MATCH), "/new")
    del form["match"]
    page = player.send("/new", form)
    assert (tally(page), get_match_score(page)) == ((0, 0, 0), (1, 0))


@pytest.mark.parametrize("rematch_first", [False, True])
def test_different_options_after_match_do_not_end_game(player, rematch_first):
    menu = player.get_form("/new") | {"match": None}  # A program need not send it.
    player.set_options(first_to="3")
    player.throw_to(*WON_MATCH)
    if rematch_first:
        player.start_rematch()
    cookie = player.cookie
    assert "nothing changed" in get_alert_text(
        player.send("/new", menu, rules="classic")
    )
    assert player.cookie == cookie


def test_match_number_is_correct_for_full_history_of_shortest_matches():
    game = Game.new("ab", Options(first_to=3))
    for round_count in range(1, 400):
        game = game.start_rematch().play(PAPER, SealedThrow(ROCK, "00"))
        if round_count > 396:
            assert game.match_numbers == [
                (number + 2) // 3 for number in game.numbered_rounds
            ]
    assert len(game.previous_match_lengths) == 100
    with pytest.raises(ValueError, match="reached first_to=3"):
        game.play(PAPER, SealedThrow(ROCK, "00"))
