"""The score page, its statistics and the CSV."""

import re
from fractions import Fraction
from math import comb, erfc, sqrt

import pytest
from support.player import tally, words

from rpsls_web.analysis.stats import compute_binomial_tail, compute_sign_test_p_value
from rpsls_web.pages.templating import format_percent
from rpsls_web.rules import ROCK


def get_table_rows(page, table):
    rows = page.select(f"#{table} tbody tr")
    return [[words(cell) for cell in row.select("th, td")] for row in rows]


def test_sign_test_matches_exact_two_sided_p_value():
    for wins in range(45):
        for losses in range(45):
            n, lead = wins + losses, abs(wins - losses)
            tail_count = sum(comb(n, k) for k in range(n + 1) if abs(2 * k - n) >= lead)
            assert compute_sign_test_p_value(wins, losses) == pytest.approx(
                tail_count / 2**n, rel=1e-9
            )


def test_sign_test_matches_normal_approximation_in_long_game():
    approximation = erfc((600 - 1) / sqrt(2 * 100_000))
    assert compute_sign_test_p_value(50_300, 49_700) == pytest.approx(
        approximation, rel=1e-3
    )
    assert compute_sign_test_p_value(100_000, 0) == 0
    assert compute_sign_test_p_value(50_000, 50_000) == 1


def test_binomial_tail_matches_exact_sum_for_unequal_odds():
    p = Fraction(2, 5)
    exact = sum(comb(19, k) * p**k * (1 - p) ** (19 - k) for k in range(14, 20))
    assert compute_binomial_tail(14, 19, 0.4) == pytest.approx(float(exact))


# The exact p-values are 2/8, 14/64, 18/256, 0.0414, 22/1024, 2/1024 and 2/4096.
@pytest.mark.parametrize(
    ("wins", "losses", "lead", "expected_ending"),
    [
        (1, 0, "1 round ahead", "could easily be luck"),
        (0, 3, "3 rounds behind", "turns up in 3 games out of 10"),
        (5, 1, "4 rounds ahead", "turns up in 2 games out of 10"),
        (
            7,
            1,
            "6 rounds ahead",
            "could be luck: a gap this big turns up in 7 games out of 100",
        ),
        (
            15,
            5,
            "10 rounds ahead",
            "rare: luck gives a gap this big in 4 games out of 100",
        ),
        (1, 9, "8 rounds behind", "in 2 games out of 100"),
        (10, 0, "10 rounds ahead", "in 2 games out of 1,000"),
        (12, 0, "12 rounds ahead", "in fewer than 1 game out of 1,000"),
    ],
)
def test_luck_message_states_lead_and_p_value(
    player, wins, losses, lead, expected_ending
):
    player.throw_to(*["tie"] * 9, *["win"] * wins, *["loss"] * losses)
    sentence = words(player.visit("/score").find(id="luck"))
    assert sentence.startswith(f"You are {lead}. ")
    assert sentence.endswith(f"{expected_ending}.")


def test_statistics_are_hidden_until_they_are_meaningful(player):
    statistics_selector = "#luck, #outcomes, #throws, #lead"
    player.set_options(rules="classic", first_to="10")
    player.throw_to("win", *["tie"] * 8)
    page = player.visit("/score")
    assert "Classic · Random opponent · first to 10" in words(page)
    assert (len(get_table_rows(page, "recent")), len(player.download_csv(page))) == (
        8,
        9,
    )
    assert (
        page.select(statistics_selector),
        "10 rounds" in words(page.find(id="stats-hint")),
    ) == (
        [],
        True,
    )
    player.throw_to("tie")
    page = player.visit("/score")
    assert (len(page.select(statistics_selector)), page.find(id="stats-hint")) == (
        4,
        None,
    )
    player.throw_to("loss")
    assert player.visit("/score").find(id="luck") is None


@pytest.mark.parametrize(
    ("rules", "expected_percentages"),
    [("rpsls", ["40%", "40%", "20%"]), ("classic", ["33%"] * 3)],
)
def test_score_shows_percentages_streaks_and_lead(player, rules, expected_percentages):
    player.set_options(rules=rules)
    player.throw_to(*["loss", "win", "win", "win", "tie", "win", "loss", "loss"] * 2)
    page = player.visit("/score")
    expected_rows = zip(
        ["Wins", "Losses", "Ties"],
        ["50%", "38%", "13%"],
        expected_percentages,
        strict=True,
    )
    assert get_table_rows(page, "outcomes") == [list(row) for row in expected_rows]
    assert [words(dd) for dd in page.select("#streaks dd")[:3]] == [
        "2 losses",
        "3",
        "3",
    ]
    points = page.find("polyline")["points"].split()
    leads = [0, -1, 0, 1, 2, 2, 3, 2, 1, 0, 1, 2, 3, 3, 4, 3, 2]
    assert [-int(p.split(",")[1]) for p in points] == leads
    assert words(page.find(id="lead")) == "From level before round 1, to 2 ahead now."
    assert "last 300" not in words(page)


def test_expected_throw_counts_use_rounds_played(player, stub_computer_throw):
    stub_computer_throw("rock")
    player.throw_many(["rock", "paper", "scissors"] * 4)
    page = player.visit("/score")
    assert "Luck would give about 2 of each" in words(page.select_one("#throws + p"))
    # The longest bar is full, and here it is the computer's.
    bars = [bar("rect") for bar in page.select("#throws .bar.rock")]
    assert [(fill["width"], marker["x"]) for _, fill, marker in bars] == [
        ("33.3%", "20.0%"),
        ("100.0%", "20.0%"),
    ]


def test_csv_of_new_game_has_only_header(player):
    header = "round,player,computer,outcome,game,rules,opponent,match\r\n"
    assert player.client.get("/score.csv").text == header


@pytest.mark.parametrize(
    ("fraction", "expected"),
    [
        *[(1 / 8, "13%"), (29 / 200, "15%"), (0.124, "12%")],
        *[(0, "0%"), (1 / 201, "<1%"), (1 / 200, "1%")],
        *[(0.994, "99%"), (199 / 200, ">99%"), (1, "100%")],
    ],
)
def test_format_percent_rounds_half_up_but_not_to_0_or_100(fraction, expected):
    assert format_percent(fraction) == expected


@pytest.mark.parametrize(
    ("outcomes", "lead_text", "view_box", "zero_offset"),
    [
        (["win"] * 5, "5 ahead", "0 -5 14 5", "100.0%"),
        (["loss"] * 2, "2 behind", "0 0 11 2", "0.0%"),
        (["loss", *["win"] * 4], "3 ahead", "0 -3 14 4", "75.0%"),
        (["tie"], "level", "0 -1 10 1", "100.0%"),
    ],
)
def test_lead_chart_has_expected_view_box_and_zero_line(
    player, outcomes, lead_text, view_box, zero_offset
):
    player.throw_to(*["tie"] * 9, *outcomes)
    page = player.visit("/score")
    assert words(page.find(id="lead")).endswith(f"to {lead_text} now.")
    assert page.select_one(".chart svg")["viewbox"] == view_box
    assert page.select_one(".chart text")["y"] == zero_offset


def test_thousands_are_grouped_except_in_page_hooks(player):
    player.seed_rounds([ROCK] * 300)
    session_data, large_tally = player.session_data, [5000, 1000, 1000]
    session_data["game"] |= {
        "tally": large_tally,
        "match": large_tally,
        "longest": large_tally,
        "streak": 1000,
    }
    player.session_data = session_data
    for path in ("/", "/play", "/score"):
        page = player.visit(path)
        assert tally(page) == tuple(large_tally)
        for element in page.select(".tally, code, a"):
            element.decompose()
        assert "7,000" in words(page)
        assert not re.search(r"\d{4}", words(page))
