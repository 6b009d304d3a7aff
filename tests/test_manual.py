"""The manual's example runs, and its references and numbers are correct."""

import re
from itertools import pairwise
from math import sqrt

from support.player import fields, words
from support.readme_commands import ROOT


def test_interface_python_example_runs(capsys):
    page = (ROOT / "rpsls_web/INTERFACE.md").read_text("utf-8")
    exec(page.split("```python")[-1].split("```")[0], {})
    assert "Player chooses rock" in capsys.readouterr().out


def test_tour_functions_exist_in_named_files():
    page = (ROOT / "rpsls_web/README.md").read_text("utf-8")
    tour_section = page.split("\n## ")[1]
    rows = re.findall(r"(?m)^\|.*\| (`.+`) \| (`.+`) \|$", tour_section)
    assert rows
    for functions, files in rows:
        for function, file in zip(functions.split(), files.split(), strict=True):
            name, path = function.strip("`,").split(".")[-1], file.strip("`,")
            source = ROOT / ("" if path.endswith(".js") else "rpsls_web") / path
            assert re.search(rf"(def|function) {name}\(", source.read_text("utf-8"))


def test_lesson_link_leads_to_caption_quoted_in_readme(player):
    lesson = (ROOT / "README.md").read_text("utf-8").split("beat the class?")[1]
    link, caption = re.search(r'(?s)`(/.+?)`.+?"(.+?)"', lesson).groups()
    player.send("/new", fields(player.visit(link), "/new"))
    player.throw_many(["rock"] * 30)
    assert words(player.quit_game().select_one(".report .caption")) == caption


def test_lesson_false_positive_rate_matches_readme():
    coefficients = [1]
    percentages = []
    for total in range(1, 1200):
        coefficients = [a + b for a, b in pairwise([0, *coefficients, 0])]
        tail = [
            coefficient
            for losses, coefficient in enumerate(coefficients)
            if 2 * losses - total > 2 * sqrt(total)
        ]
        if total >= 20:
            percentages.append(100 * sum(tail) / 2**total)
    readme = (ROOT / "README.md").read_text("utf-8")
    assert f"in {min(percentages):.1f} to {max(percentages):.1f}% of classes" in readme
