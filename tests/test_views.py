"""The views, through the real forms with CSRF protection enabled."""

import re

import pytest
from bs4 import BeautifulSoup
from support.player import FETCH_HEADERS, fields, parse_html, tally, words
from support.routes import list_control_labels
from support.rule_tables import EXPECTED_ROUNDS

from rpsls_web.rules import CLASSIC, RPSLS


@pytest.mark.parametrize("path", ["/", "/play", "/score"])
@pytest.mark.parametrize("round_count", [0, 1])
def test_game_pages_offer_play_score_and_quit(player, path, round_count):
    player.throw_many(["rock"] * round_count)
    assert set(list_control_labels(player.visit(path))) >= {
        "Play on" if round_count and path == "/" else "Play",
        "Score",
        "Quit",
    }


@pytest.mark.parametrize(
    ("rules", "player_throw", "computer_throw", "outcome", "sentence"), EXPECTED_ROUNDS
)
def test_play_page_shows_result_for_every_pair(
    player, stub_computer_throw, rules, player_throw, computer_throw, outcome, sentence
):
    stub_computer_throw(computer_throw)
    player.set_options(rules=rules.name)
    page = player.throw(player_throw)
    result = page.find(id="result")
    actual = [result[f"data-{name}"] for name in ("player", "computer", "outcome")]
    assert actual == [player_throw, computer_throw, outcome]
    icons = [side.use["href"] for side in result.select(".player, .computer")]
    assert icons == [f"#icon-{player_throw}", f"#icon-{computer_throw}"]
    messages = {"win": "You win!", "loss": "Computer wins!"}
    message = messages.get(
        outcome, f"Tie with {player_throw.replace('spock', 'Spock')}!"
    )
    assert f"{message} {sentence}" in words(result)
    assert tally(page) == tuple(outcome == name for name in ("win", "loss", "tie"))
    assert [words(verb) for verb in page.select("#marks text")] == (
        [] if outcome == "tie" else [sentence.split()[1]]
    )


@pytest.mark.parametrize(
    ("typed", "computer", "outcome"),
    [
        ("Paper", "paper", "tie"),
        ("paper", "scissors", "loss"),
        ("scissors", "scissors", "tie"),
        ("Scissor", "paper", "win"),
        ("rock", "paper", "loss"),
        ("\uff52\uff4f\uff43\uff4b\u200b", "paper", "loss"),
        (" ROCK\xa0", "scissors", "win"),
    ],
)
def test_typed_name_is_normalized_under_classic_rules(
    player, stub_computer_throw, typed, computer, outcome
):
    stub_computer_throw(computer)
    player.set_options(rules="classic")
    assert player.throw(typed).find(id="result")["data-outcome"] == outcome


@pytest.mark.parametrize(
    ("typed", "expected_text"),
    [
        ("r", "“r”"),
        ("lizard", "“lizard”"),
        ("", "nothing was typed"),
        ("  ", "nothing was typed"),
        ('"><script>alert(1)</script>', '“"><script>alert(1)</script>”'),
        ("{{ 7 * 7 }}", "“{{ 7 * 7 }}”"),
        ("\ufeffrok", r"“\ufeffrok”"),
        ("ro\x00ck", r"“ro\x00ck”"),
        ("石", "“石”"),
        pytest.param("x" * 9000, f"“{'x' * 99}…”", id="long"),
    ],
)
@pytest.mark.parametrize("headers", [(), FETCH_HEADERS], ids=["page", "fetch"])
def test_invalid_throw_returns_422_escaped_and_unscored(
    player, typed, expected_text, headers
):
    player.set_options(rules="classic")
    form = player.get_form("/play")
    response = player.client.post(
        "/play", data=form | {"throw": typed}, headers=headers
    )
    assert response.status_code == 422
    assert "Set-Cookie" not in response.headers
    alert = words(parse_html(response).find(role="alert"))
    assert alert == f"Invalid move: {expected_text}. Choose rock, paper or scissors."
    assert sum(tally(player.send("/play", form, throw="rock"))) == 1


def test_invalid_throw_opens_details_and_keeps_input(player):
    assert player.visit("/play").select("details[open]") == []
    form = player.get_form("/play") | {"throw": "rok"}
    page = parse_html(player.client.post("/play", data=form))
    (open_details,) = page.select("details[open]")
    assert open_details.find(id="typed")["value"] == "rok"


@pytest.mark.parametrize(
    ("rules", "throws", "sentence"),
    [
        (
            "rpsls",
            ["rock", "paper", "scissors", "spock", "lizard"],
            "Lizard eats paper",
        ),
        ("classic", ["rock", "paper", "scissors"], "Scissors cut paper"),
    ],
)
def test_board_and_rules_list_match_rule_set(player, rules, throws, sentence):
    page = player.set_options(rules=rules)
    assert [button["value"] for button in page.select("button[name=throw]")] == throws
    pair_count = len(throws) * (len(throws) - 1) / 2
    assert (
        len(page.select(".arrows path")) == len(page.select(".rules li")) == pair_count
    )
    assert sentence in words(page.find(class_="rules"))


@pytest.mark.parametrize(("rules", "throw_count"), [("rpsls", 5), ("classic", 3)])
def test_throw_buttons_have_shortcut_and_icon(player, rules, throw_count):
    keys = {"rock": "R", "paper": "P", "scissors": "S", "lizard": "L", "spock": "K"}
    buttons = player.set_options(rules=rules).select("button[name=throw]")
    assert {
        button["value"]: (button["data-key"], button.use["href"]) for button in buttons
    } == {name: (keys[name], f"#icon-{name}") for name in list(keys)[:throw_count]}


@pytest.mark.parametrize("opponent", ["random", "learner"])
def test_fetch_fragments_turn_page_into_next_full_page(player, opponent):
    def parse_normalized(response):
        page = BeautifulSoup(response.text, "html.parser")  # It adds no <body>.
        for field in page.select("[name=seal], [name=csrf_token]"):
            field.decompose()  # game.js copies the seal, and old tokens stay valid.
        for flash in page.select(".flash"):
            flash.decompose()  # It is rendered only once.
        return page

    player.set_options(opponent=opponent, first_to="3")
    page = parse_normalized(player.client.get("/play"))
    while not page.find(id="rematch"):
        form = player.get_form("/play") | {"throw": "rock"}
        fragment_page = parse_normalized(
            player.client.post("/play", data=form, headers=FETCH_HEADERS)
        )
        *fragments, live_region, end_marker = fragment_page.find_all(recursive=False)
        assert end_marker["id"] == "end-marker"
        for fragment in *fragments, end_marker:
            page.find(id=fragment["id"]).replace_with(fragment)
        assert str(page) == str(parse_normalized(player.client.get("/play")))
        assert page.find(role="status")["id"] == live_region["id"]


@pytest.mark.parametrize(
    ("first_to", "throws", "announcement"),
    [
        ("", "lizard", "Computer wins! Rock crushes lizard. You 0, computer 1."),
        (
            "",
            "rock rock rock",
            "Tie with rock! Both threw rock. You 0, computer 0. 3 ties in a row",
        ),
        (
            "3",
            "paper lizard paper",
            "You win! Paper covers rock. You 2, computer 1. Match point to you",
        ),
        (
            "3",
            "spock spock spock",
            "You win! Spock vaporizes rock. You 3, computer 0. You win the match",
        ),
    ],
)
def test_live_region_announces_round_in_one_paragraph(
    player, stub_computer_throw, first_to, throws, announcement
):
    stub_computer_throw("rock")
    player.set_options(first_to=first_to)
    *earlier, last = throws.split()
    player.throw_many(earlier)
    (paragraph,) = player.throw_via_fetch(last).select("#live-region *")
    assert (paragraph.name, words(paragraph)) == ("p", announcement)


@pytest.mark.parametrize(
    ("rules", "keys"), [("rpsls", "R, P, S, L or K."), ("classic", "R, P or S.")]
)
def test_shortcuts_hint_lists_keys_for_screen_readers(player, rules, keys):
    hint = player.set_options(rules=rules).select_one(".shortcuts .visually-hidden")
    assert words(hint) == f"{keys} A screen reader must be in focus mode."


@pytest.mark.parametrize(
    ("outcomes", "expected_tally", "message"),
    [
        (["win", "tie", "win", "loss"], (2, 1, 1), "You won overall"),
        (["loss", "tie"], (0, 1, 1), "The computer won overall"),
        (["tie"], (0, 0, 1), "tie overall"),
    ],
)
def test_quit_shows_tally_and_resets_score(player, outcomes, expected_tally, message):
    player.set_options(rules="classic")
    player.throw_to(*outcomes)
    assert player.get_tally() == expected_tally
    form = player.get_form("/quit")
    goodbye = player.send("/quit", form)
    assert "Thanks for playing" in words(goodbye)
    assert message in words(goodbye)
    assert tally(goodbye) == tally(player.visit("/goodbye")) == expected_tally
    assert tally(player.send("/quit", form)) == expected_tally
    assert player.get_tally() == (0, 0, 0)
    assert len(player.visit("/play").select("button[name=throw]")) == 3


def test_rules_table_lists_every_outcome(player):
    for rules, percentages in [(RPSLS, "40% 40% 20%"), (CLASSIC, "33% 33% 33%")]:
        grid = player.set_options(rules=rules.name).find(id="grid")
        columns = [words(cell).lower() for cell in grid.select("thead th")]
        actual = [
            (words(row.th).lower(), computer_throw, words(cell).lower())
            for row in grid.select("tbody tr")
            for computer_throw, cell in zip(columns, row.select("td"), strict=True)
        ]
        assert actual == [
            tuple(pair[:3]) for rule_set, *pair in EXPECTED_ROUNDS if rule_set is rules
        ]
        assert re.findall(r"\d+%", words(grid.caption)) == percentages.split()


@pytest.mark.parametrize("path", ["/play/", "/score/", "/goodbye/"])
def test_trailing_slash_renders_same_page(player, path):
    assert player.visit(path).title == player.visit(path[:-1]).title


@pytest.mark.parametrize("wins", [1, 3], ids=["a round", "the end of a match"])
def test_duplicate_throw_counts_once_and_shows_stale_notice(player, wins):
    player.set_options(first_to="3")
    form = fields(player.throw_to(*["win"] * (wins - 1)), "/play")
    player.throw_to("win")
    page = player.send("/play", form, throw="rock")
    assert "Your last press was out of date, so it did not play" in words(
        page.find(role="alert")
    )
    assert tally(page) == (wins, 0, 0)


def test_play_page_has_seal_in_working_rules_first_and_title_case_labels(player):
    page = player.throw("spock")
    assert words(page.find(id="sealed")) == "The computer has chosen its next throw."
    assert page.select_one("#working #seal")
    assert words(page.summary) == "Read the rules"
    labels = [words(side).split()[-1] for side in page.select("#result .side")]
    labels += [words(cell) for cell in player.visit("/score").select("#recent td")]
    assert all(label.istitle() for label in labels)


def test_play_page_says_has_chosen_exactly_once(player):
    for page in player.visit("/play"), player.throw("rock"):
        assert words(page).count("has chosen") == 1
