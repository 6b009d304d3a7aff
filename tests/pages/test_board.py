"""The rendered board: every arrow runs from the winner's button to the loser's."""

import re
from cmath import rect
from math import radians

import pytest
from support.player import words
from support.rule_tables import EXPECTED_ROUNDS

from rpsls_web import CLASSIC, RPSLS


def get_button_positions(player, rules):
    """Return each button's position in the layout CSS, as a complex number."""
    css = player.client.get("/seats.css").text
    matches = re.findall(rf'"{rules.name}"\] \.(\w+) {{ --x: (.+)%; --y: (.+)%', css)
    return {name: complex(float(x), float(y)) for name, x, y in matches}


def get_arrow_endpoints(arrow):
    """Return the positions of the arrow's tail and head."""
    x, y, angle = map(float, re.findall(r"[-\d.]+", arrow["transform"]))
    tail, head = re.match(r"M(\S+) 0H([-\d.]+)m-", arrow.path["d"]).groups()
    return [
        complex(x, y) + rect(float(offset), radians(angle)) for offset in (tail, head)
    ]


@pytest.mark.parametrize("rules", [RPSLS, CLASSIC], ids=lambda rules: rules.name)
def test_arrows_point_from_winner_to_loser(player, rules):
    page = player.set_options(rules=rules.name)
    positions = get_button_positions(player, rules)
    rendered_sentences = []
    for arrow in page.select(".arrows g"):
        names = []
        for end in get_arrow_endpoints(arrow):
            distance, name = min(
                (abs(end - position), name) for name, position in positions.items()
            )
            assert distance == pytest.approx(15, abs=0.3)
            names.append(name)
        rendered_sentences.append(f"{names[0]} {words(arrow)} {names[1]}")
        tail, head = get_arrow_endpoints(arrow)
        assert arrow.find("text").has_attr("transform") == (head.real < tail.real)
    sentences = {
        sentence.lower()
        for rule_set, *_, outcome, sentence in EXPECTED_ROUNDS
        if rule_set is rules and outcome == "win"
    }
    assert sorted(rendered_sentences) == sorted(sentences)


def test_buttons_are_positioned_clockwise_from_top(player):
    assert get_button_positions(player, RPSLS) == {
        "rock": 50 + 13.6j,
        "paper": 86.1 + 39.9j,
        "scissors": 72.3 + 82.4j,
        "spock": 27.7 + 82.4j,
        "lizard": 13.9 + 39.9j,
    }


def test_rings_surround_both_throws(player):
    page, positions = player.throw_to("loss"), get_button_positions(player, RPSLS)
    for ring, side in [("player", "data-player"), ("computer", "data-computer")]:
        circle = page.select_one(f"#marks .{ring}")
        center = complex(float(circle["cx"]), float(circle["cy"]))
        assert center == positions[page.find(id="result")[side]]
        assert circle["r"] == "13.2"


def test_key_hints_face_outward(player):
    left = player.visit("/play").select("button.left")
    assert [button["value"] for button in left] == ["spock", "lizard"]
