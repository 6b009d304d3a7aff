"""The menu and its query: the selected options apply, and no game is lost."""

from urllib.parse import quote

import pytest
from support.player import fields, get_alert_text, parse_html, tally, words
from support.routes import list_control_labels

OPTIONS_URL = "/?rules=classic&opponent=learner&first_to=3"
URL_OPTIONS = (("rules", "classic"), ("opponent", "learner"), ("first_to", "3"))
DEFAULT_OPTIONS = (("rules", "rpsls"), ("opponent", "random"), ("first_to", ""))


def get_selected_options(menu):
    return tuple((radio["name"], radio["value"]) for radio in menu.select("[checked]"))


def get_end_game_data(menu):
    """Return the form data that the menu's "End this game" button submits."""
    return fields(menu, "/new") | {"end": menu.select_one("button[name=end]")["value"]}


def play_from_url(player, url):
    """Visit `url`, and submit its form with Play."""
    return player.send("/new", fields(player.visit(url), "/new"))


def test_menu_selects_current_options_after_quit(player):
    page = play_from_url(player, OPTIONS_URL)
    assert "Classic · Learner opponent · first to 3" in words(
        page.find(id="scoreboard")
    )
    # If these two URLs had options, a stale tab would restore old ones.
    assert page.find("a", string="Change")["href"] == "/"
    assert player.throw("rock").find("a", string="Change") is None
    assert player.quit_game().find("a", string="Change options")["href"] == "/"
    assert get_selected_options(player.visit("/")) == URL_OPTIONS


@pytest.mark.parametrize("round_count", [0, 1])
@pytest.mark.parametrize(
    ("query", "expected_options"),
    [
        ("first_to=", DEFAULT_OPTIONS),
        ("rules=classic", (URL_OPTIONS[0], *DEFAULT_OPTIONS[1:])),
    ],
)
def test_query_preselects_options_without_applying_them(
    player, round_count, query, expected_options
):
    player.set_options(**dict(URL_OPTIONS))
    player.throw_many(["rock"] * round_count)
    assert get_selected_options(player.visit(f"/?{query}")) == expected_options
    assert get_selected_options(player.visit("/")) == URL_OPTIONS


@pytest.mark.parametrize(
    "url",
    [
        OPTIONS_URL,
        "/?utm_source=mail&utm_content=x&fbclid=1&ref=a&results=2&first_name=b",
    ],
    ids=["the game's options", "no link"],
)
def test_query_without_new_options_renders_ordinary_menu(player, url):
    play_from_url(player, OPTIONS_URL)
    menu = player.visit(url)
    assert (get_selected_options(menu), list_control_labels(menu)) == (
        URL_OPTIONS,
        ["Play", "Score", "Quit"],
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("rules=chess", "“chess” is not a choice for Rules."),
        ("rules=chess.", "“chess.” is not a choice for Rules."),
        ("RULES=Chess", "“Chess” is not a choice for Rules."),
        ("opponent=%3Cb%3E%00", "“<b>\\x00” is not a choice for Opponent."),
        ("opponent=%3C/title%3E", "“</title>” is not a choice for Opponent."),
    ],
)
@pytest.mark.parametrize("round_count", [0, 1])
def test_invalid_query_value_is_reported_and_default_selected(
    player, round_count, query, message
):
    player.throw_many(["rock"] * round_count)
    menu = player.visit(f"/?{query}&first_to=5")
    assert get_alert_text(menu) == message
    assert words(menu.title).startswith(message)
    assert get_selected_options(menu) == (*DEFAULT_OPTIONS[:2], ("first_to", "5"))
    assert menu.select("details:not([open])") == []


@pytest.mark.parametrize(
    "query",
    [
        "Rules=classic&OPPONENT=learner&First_To=3",
        "rules=Classic&opponent=LEARNER&first_to=3",
        "rules=classic+&opponent=learner%E2%80%8B&first_to=%EF%BC%93",
        "rules=classic&opponent=learner&first_to=3&match=x&end=y",
        "rules=classic&opponent=learner&first_to=3.",
        "rules=classic&opponent=learner&first_to=3,",
        "first_to=3&opponent=learner&rules=classic).",
        "first_to=3&rules=classic&opponent=learner!",
        "rule=classic&oponent=learner&first-to=3",
        "first+to=3&amp;rules=classic&amp;opponent=learner",
        "roles=pupil&rules=classic&opponent=learner&firstto=3",
    ],
)
def test_query_tolerates_case_punctuation_and_misspelled_names(player, query):
    menu = player.visit(f"/?{query}")
    assert (get_selected_options(menu), words(menu.title)) == (
        URL_OPTIONS,
        "Menu · RPSLS",
    )
    player.send("/new", fields(menu, "/new"))
    assert get_selected_options(player.visit("/")) == URL_OPTIONS


@pytest.mark.parametrize("url", [OPTIONS_URL, "/?rules=chess"])
def test_query_before_first_round_offers_only_play(player, url):
    player.throw("rock")
    player.quit_game()
    assert list_control_labels(player.visit(url)) == ["Play"]


@pytest.mark.parametrize("url", [OPTIONS_URL, "/?rules=chess"])
def test_query_during_game_asks_for_confirmation(player, url):
    player.throw("rock")
    player.quit_game()
    player.throw("rock")
    menu = player.visit(url)
    assert "1 round · Five throws · Random opponent" in words(menu)
    assert list_control_labels(menu) == ["End this game and start a new one", "Play on"]


def test_menu_during_game_collapses_options_above_play_on(player):
    player.set_options(rules="classic", first_to="10")
    player.throw("rock")
    menu = player.visit("/?from=mail")
    assert "1 round · Classic · Random opponent · first to 10" in words(menu)
    assert list_control_labels(menu) == [
        *("Start afresh or change options", "End this game and start a new one"),
        *("Play on", "Score", "Quit"),
    ]
    assert not menu.details.has_attr("open")
    assert words(player.visit("/?rules=classic&first_to=10")) == words(menu)
    assert menu.select("input[name=end]") == []


@pytest.mark.parametrize("url", ["/", OPTIONS_URL])
def test_only_end_button_ends_game_and_is_idempotent(player, url):
    player.throw_to("win", "tie")
    menu = player.visit(url)
    assert get_alert_text(player.send("/new", fields(menu, "/new")))
    assert player.get_tally() == (1, 0, 1)
    for _ in range(2):  # A double click.
        assert player.send("/new", get_end_game_data(menu)).find(role="alert") is None
    assert (player.get_tally(), tally(player.visit("/goodbye"))) == (
        (0, 0, 0),
        (1, 0, 1),
    )
    assert player.game.options.opponent == dict(get_selected_options(menu))["opponent"]

    player.throw_to("loss")
    assert "another game" in get_alert_text(
        player.send("/new", get_end_game_data(menu))
    )
    assert player.get_tally() == (0, 1, 0)


def test_stale_menu_does_not_end_newer_game(player):
    menu = fields(player.visit(OPTIONS_URL), "/new")
    player.set_options(first_to="3")
    player.throw_to("win", "win", "win")
    assert "another game or match" in get_alert_text(player.send("/new", menu))
    assert player.get_tally() == (3, 0, 0)


@pytest.mark.parametrize("round_count", [0, 1], ids=["Play", "End this game"])
def test_stale_menu_does_not_change_newer_options(player, round_count):
    player.throw_many(["rock"] * round_count)
    menu = player.visit("/")
    player.quit_game()
    play_from_url(player, OPTIONS_URL)
    form = get_end_game_data(menu) if round_count else fields(menu, "/new")
    assert "another game" in get_alert_text(player.send("/new", form))
    assert get_selected_options(player.visit("/")) == URL_OPTIONS


def test_menu_score_and_new_board_link_to_last_game(player):
    paths = ("/", "/score", "/play")
    assert not any(player.visit(path).find(id="last-game") for path in paths)
    player.throw_to("win", "tie")
    assert "are kept until another game ends" in words(player.quit_game())
    for path in paths:
        (link,) = player.visit(path).select("#last-game a")
        goodbye = player.visit(link["href"])
        assert tally(goodbye) == (1, 0, 1)
        assert [row["outcome"] for row in player.download_csv(goodbye)] == [
            "win",
            "tie",
        ]
    player.throw("rock")
    has_link = [bool(player.visit(path).find(id="last-game")) for path in paths]
    assert has_link == [True, True, False]


WON_MATCH, LOST_MATCH = ("win",) * 3, ("win", "win", "loss", "loss", "loss")


@pytest.mark.parametrize(
    ("first_to", "matches", "heading", "link"),
    [
        ("", [("win", *WON_MATCH, "loss")], "You won overall", "you won 4–1"),
        ("", [LOST_MATCH], "The computer won overall", "the computer won 3–2"),
        ("", [("win", "tie", "loss")], "It’s a tie overall", "a tie, 1–1"),
        (
            "3",
            [WON_MATCH, LOST_MATCH, WON_MATCH],
            "You won overall",
            "you won 2–1 in matches",
        ),
        (
            "3",
            [LOST_MATCH, WON_MATCH[:2]],
            "The computer won overall",
            "the computer won 1–0 in matches",
        ),
        (
            "3",
            [WON_MATCH, LOST_MATCH],
            "It’s a tie: 1 match each",
            "a tie, 1–1 in matches",
        ),
        (
            "3",
            [WON_MATCH[:2]],
            "The match was not finished",
            "the match was not finished",
        ),
    ],
)
def test_last_game_link_states_result(player, first_to, matches, heading, link):
    player.set_options(first_to=first_to)
    for outcomes in matches:
        if player.throw_to(*outcomes).find(id="rematch"):
            player.start_rematch()
    assert words(player.quit_game().h2) == heading
    player.throw("rock")
    assert words(player.visit("/").select_one("#last-game a")) == f"Last game: {link}"


def test_missing_cookie_page_links_back_with_submitted_options(player):
    form = fields(player.visit(OPTIONS_URL), "/new")
    player.client.delete_cookie("rpsls")
    page = parse_html(player.client.post("/new", data=form))
    assert "then press “Back to the game”" in get_alert_text(page)
    play_from_url(player, page.find("a", string="Back to the game")["href"])
    assert get_selected_options(player.visit("/")) == URL_OPTIONS


def test_omitted_options_take_defaults(player):
    token = {"csrf_token": player.get_form("/new")["csrf_token"]}
    page = player.send("/new", token, rules="classic")
    assert len(page.select("button[name=throw]")) == 3
    assert "first to" not in words(page)
    player.send("/new", token)
    assert get_selected_options(player.visit("/")) == DEFAULT_OPTIONS


@pytest.mark.parametrize(
    "invalid_fields",
    [{"rules": "chess"}, {"rules": ""}, {"opponent": "x"}, {"first_to": "-1"}],
)
def test_invalid_option_returns_422_and_keeps_other_options(player, invalid_fields):
    form = player.get_form("/new") | {"rules": "classic", "first_to": "5"}
    response = player.client.post("/new", data=form | invalid_fields)
    assert response.status_code == 422
    assert "Set-Cookie" not in response.headers
    assert parse_html(response).find(role="alert")
    rendered_fields = fields(parse_html(response), "/new")
    assert all(
        rendered_fields[name] == form[name]
        for name in ("rules", "first_to")
        if name not in invalid_fields
    )


@pytest.mark.parametrize(
    "suffix",
    [
        *"“」*/>`_-\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        *"\N{DEVANAGARI DANDA}\N{ARABIC COMMA}\N{FULLWIDTH GRAVE ACCENT}",
        *("**.", " » ).", "`,"),
    ],
)
def test_query_value_ignores_trailing_punctuation_of_any_script(player, suffix):
    menu = player.visit(f"/?rules=classic{quote(suffix)}")
    assert menu.find(role="alert") is None
    assert dict(get_selected_options(menu))["rules"] == "classic"


@pytest.mark.parametrize("value", ["-3", "3+", "3$", "3.5", "3\N{SNOWMAN}"])
def test_query_value_with_symbol_or_other_punctuation_is_invalid(player, value):
    menu = player.visit(f"/?first_to={quote(value)}")
    assert get_alert_text(menu) == f"“{value}” is not a choice for First to."


@pytest.mark.parametrize("round_count", [0, 1])
@pytest.mark.parametrize("path", ["/play", "/play/", "/score", "/goodbye"])
@pytest.mark.parametrize(
    ("query", "expected_location"),
    [
        ("rules=classic&opponent=learner", "/?rules=classic&opponent=learner"),
        ("notice=stale&Oponent=Learner.&utm_source=x", "/?opponent=Learner."),
        ("first_to=", "/?first_to="),
        ("rules=a%26b%0D%0A%23", "/?rules=a%26b%0D%0A%23"),
    ],
)
def test_page_with_options_in_query_redirects_to_menu_without_changing_game(
    player, round_count, path, query, expected_location
):
    player.throw_many(["rock"] * round_count)
    response = player.client.get(f"{path}?{query}")
    assert (response.status_code, response.location) == (303, expected_location)
    assert "Set-Cookie" not in response.headers


def test_play_url_with_options_starts_that_game_in_new_browser(player):
    response = player.client.get(f"/play{OPTIONS_URL[1:]}", follow_redirects=True)
    page = player.send("/new", fields(parse_html(response), "/new"))
    assert "Classic · Learner opponent · first to 3" in words(page)


@pytest.mark.parametrize(
    "url",
    [
        "/play?notice=stale",
        "/score?utm_source=mail&fbclid=1&ref=a&results=2&first_name=b",
        "/score.csv?rules=classic",
    ],
)
def test_other_query_parameters_and_csv_are_not_redirected(player, url):
    assert player.client.get(url).status_code == 200


def test_throw_posted_with_options_in_query_is_played(player):
    page = player.send("/play?rules=classic", player.get_form("/play"), throw="spock")
    assert sum(tally(page)) == 1
