"""Apply the recipes of rpsls_web/README.md to a copy of the project, and test it.

This runs the README's tests again, and fails once a recipe has been applied to the real
project. So pytest collects it only by name: `pytest tests/check_recipes.py`.
"""

import hashlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from itertools import accumulate, product

import pytest
from support.player import (
    SECRET_KEY,
    Player,
    assert_status,
    fields,
    get_alert_text,
    get_rounds_csv,
    make_app,
    parse_html,
    tally,
    words,
)
from support.readme_commands import ROOT
from support.rule_tables import EXPECTED_ROUNDS
from support.servers import make_proxy_app, read_server_url, start_server_process

from rpsls_web.cookie import packing

CIRCLE = ("rock", "water", "spock", "paper", "lizard", "fire", "scissors")
LINKS = """<p><a href="/hello">High scores of 2027</a> <a href="#top">Top</a>
  <a href="https://example.com/">Help</a> <button type="button">Play music</button></p>
"""
WRITE_START_LOG = """\
    os.makedirs(app.instance_path, exist_ok=True)
    with open(f"{app.instance_path}/start.log", "a") as log:
        log.write("started ")
"""
LOGIN = '''"""An extension that reads the session on every page."""

from flask_login import LoginManager

LOGIN = LoginManager()
LOGIN.user_loader(lambda user_id: None)
'''
# Other typical student edits: a file, an anchor in it, and the text to put before it.
EXTRA_EDITS = (
    ("templates/menu.html", "</nav>", LINKS),
    ("templates/base.html", "</main>", LINKS),
    ("static/style.css", "/* The header */", ".mine { color: red; }\n" * 500),
    ("rpsls_web/views.py", "    game = game.play(", '    flash("Good luck!")\n'),
    ("rpsls_web/notes.py", "", '"""A module."""\n\nfrom . import views\n'),
    ("rpsls_web/templates/hello.html", "", "Flask's tutorial puts it here."),
    ("rpsls_web/static/style.css", "", "/* And this here. */"),
    ("rpsls_web/auth.py", "", LOGIN),
    ("rpsls_web/__init__.py", "from .cookie", "from .auth import LOGIN\n"),
    ("rpsls_web/__init__.py", "    return app", "    LOGIN.init_app(app)\n"),
    ("templates/base.html", "</main>", "{{ 'Hi' if current_user.is_authenticated }}"),
    # Every app writes to instance/, and so does each server that a test starts.
    ("rpsls_web/__init__.py", "from collections", "import os\n"),
    ("rpsls_web/__init__.py", "    return app", WRITE_START_LOG),
)


def parse_recipe_edits():
    """Yield each edit in the manual's diffs: a file name, the old text and the new."""
    readme = (ROOT / "rpsls_web/README.md").read_text("utf-8")
    for diff in re.findall(r"```diff\n(.*?)```", readme, re.DOTALL):
        for edit in re.split(r"(?m)^--- ", diff)[1:]:
            name, *lines = edit.splitlines(keepends=True)
            old = "".join(line[1:] for line in lines if line[0] != "+")
            new = "".join(line[1:] for line in lines if line[0] != "-")
            yield name.strip(), old, new


def run_init_db(project_copy):
    """Run the manual's init-db command, on the copy's own instance/."""
    readme = (ROOT / "rpsls_web/README.md").read_text("utf-8")
    (arguments,) = re.findall(r"(?m)^\.venv/bin/python (.* init-db)$", readme)
    environment = os.environ | {
        "RPSLS_INSTANCE_PATH": "",
        "RPSLS_SECRET_KEY": SECRET_KEY,
    }
    command = [sys.executable, *arguments.split()]
    subprocess.run(command, cwd=project_copy, env=environment, check=True)


def read_game_rows(project_copy):
    with closing(sqlite3.connect(project_copy / "instance/games.sqlite")) as connection:
        return connection.execute("SELECT * FROM game").fetchall()


@pytest.fixture(scope="module")
def sample():
    """A recorded cookie, signed again today, as the server has the real clock."""
    first, *_ = json.loads((ROOT / "tests/cookie/format-1.json").read_text("utf-8"))
    serializer = Player(make_app(SECRET_KEY=first["key"])).serializer
    return first | {"cookie": serializer.dumps(serializer.loads(first["cookie"]))}


@pytest.fixture(scope="module")
def project_copy(tmp_path_factory):
    project_copy = tmp_path_factory.mktemp("copy") / "project"
    ignore = shutil.ignore_patterns(".*", "__pycache__", "instance")
    shutil.copytree(ROOT, project_copy, ignore=ignore)
    extra_edits = [(name, anchor, text + anchor) for name, anchor, text in EXTRA_EDITS]
    for name, old, new in [*parse_recipe_edits(), *extra_edits]:
        path = project_copy / name
        path.parent.mkdir(exist_ok=True)
        path.touch()  # A new file's empty text is replaced like any other.
        source = path.read_text("utf-8")
        assert source.count(old) == 1, (name, old)
        path.write_text(source.replace(old, new), "utf-8")
    run_init_db(project_copy)
    return project_copy


@pytest.fixture(scope="module")
def edited_app(project_copy, sample):
    """The edited game, running in a process of its own."""
    environment = {"RPSLS_INSTANCE_PATH": ""}  # Use the copy's own instance/.
    with start_server_process(
        cwd=project_copy, key=sample["key"], extra_env=environment
    ) as process:
        yield make_proxy_app(read_server_url(process))


def test_edited_project_passes_tests_without_changing_database(project_copy):
    def read_instance_files():
        return {
            file: file.read_bytes() for file in (project_copy / "instance").iterdir()
        }

    before = read_instance_files()
    test_command = [sys.executable, "-m", "pytest", "-v", "-n", "auto"]
    process = subprocess.run(
        test_command, cwd=project_copy, stdout=subprocess.PIPE, text=True
    )
    assert process.returncode == 0, process.stdout
    assert "PASSED tests/test_hello.py" in process.stdout
    assert read_instance_files() == before


def test_error_page_of_unedited_project_needs_no_session(monkeypatch):
    # Not a quick test, because it fails once an extension always reads the session.
    player = Player(make_app(TESTING=False))
    player.throw_to("win")
    monkeypatch.setattr(packing, "upgrade_format", lambda *_: {}["no such key"])
    page = parse_html(assert_status(500, player.client.get("/play")))
    assert "The fault is the game’s" in words(page)
    monkeypatch.undo()
    assert player.get_tally() == (1, 0, 0)


def test_each_played_game_is_stored_once_and_survives_init_db(project_copy, edited_app):
    player, expected_rows = Player(edited_app), read_game_rows(project_copy)
    player.quit_game()  # A game without rounds gets no row.
    for action in "/quit", "/new":
        player.throw_many(["rock"] * 3)
        game_id = player.get_form("/quit")["game"]
        expected_rows.append((game_id, *player.get_tally()))
        form, cookie = player.get_form(action), player.cookie
        for _ in range(2):  # Both requests of a double click have the same cookie.
            player.cookie = cookie
            player.send(action, form, end=game_id)
    run_init_db(project_copy)
    assert read_game_rows(project_copy) == expected_rows


def test_added_page_escapes_name_and_keeps_it_after_quit(edited_app):
    player, name = Player(edited_app), "<b>José</b> {{ 7 * 7 }}"
    page = player.visit(player.visit("/play").header.find("a", string="Hello")["href"])
    assert words(page.h1) == "Hello, stranger"
    form = fields(page, "/hello")
    page = player.send("/hello", form, name=name)
    assert words(page.h1) == f"Hello, {name}"
    assert get_alert_text(page) == f"Saved the name {name}."
    assert player.visit("/hello").find(role="alert") is None
    for invalid_name, cause in [("  ", "required"), ("x" * 41, "longer than 40")]:
        response = player.client.post("/hello", data=form | {"name": invalid_name})
        assert cause in get_alert_text(parse_html(response))
    score = tally(player.throw("rock"))
    assert tally(player.visit("/hello")) == score
    player.quit_game()
    page = player.visit("/hello")
    assert (words(page.h1), tally(page)) == (f"Hello, {name}", (0, 0, 0))


def test_added_field_is_stored_and_defaults_in_old_cookie(edited_app, sample):
    player = Player(edited_app)
    player.cookie = sample["cookie"]
    assert "Your biggest lead: 0" in words(player.visit("/score"))
    wins, losses, _ = sample["score"]
    deltas = [
        {"win": 1, "loss": -1, "tie": 0}[outcome]
        for outcome in player.throw_many(["rock"] * 5)
    ]
    best_lead = wins - losses + max(accumulate(deltas))
    assert f"Your biggest lead: {best_lead} " in words(player.visit("/score"))


def test_added_rule_set_is_on_menu_and_resolves_all_49_pairs(edited_app):
    player = Player(edited_app)
    assert "Seven throws with fire and water" in words(player.visit("/"))
    page = player.set_options(rules="seven")
    buttons = {
        button["value"]: button["data-key"]
        for button in page.select("button[name=throw]")
    }
    assert (sorted(buttons), buttons["fire"]) == (sorted(CIRCLE), "F")
    assert len(page.select(".arrows path")) == len(page.select(".rules li")) == 21
    assert '"seven"] .water' in player.client.get("/seats.css").text

    results = {}
    while len(results) < 49:
        # Restoring this cookie replays the round against the same computer throw.
        form, before = player.get_form("/play"), player.cookie
        for player_throw in CIRCLE:
            player.cookie = before
            page = player.send("/play", form, throw=player_throw)
            result = page.find(id="result")
            if (player_throw, result["data-computer"]) in results:
                break
            results[player_throw, result["data-computer"]] = result
    for (player_number, player_throw), (computer_number, computer_throw) in product(
        enumerate(CIRCLE), repeat=2
    ):
        result = results[player_throw, computer_throw]
        outcome = ["tie", *["win"] * 3, *["loss"] * 3][
            (player_number - computer_number) % 7
        ]
        sentence = {
            "win": f"{player_throw} beats {computer_throw}",
            "loss": f"{computer_throw} beats {player_throw}",
        }
        assert result["data-outcome"] == outcome
        assert (
            words(result)
            .lower()
            .endswith(sentence.get(outcome, f"both threw {player_throw}"))
        )
    outcomes = {pair: result["data-outcome"] for pair, result in results.items()}
    assert outcomes["fire", "paper"] == outcomes["water", "fire"] == "win"
    for _, player_throw, computer_throw, outcome, _ in EXPECTED_ROUNDS:
        assert outcomes[player_throw, computer_throw] == outcome
    expected_text = (
        "modulo 7. A difference of 0 ties, 1, 2 or 3 wins, and 4, 5 or 6 loses."
    )
    assert expected_text in words(page)


def test_added_rule_set_works_with_learner_habits_and_csv(edited_app):
    player = Player(edited_app)
    player.set_options(rules="seven", opponent="learner")
    assert player.throw_many(["water"] * 30)[-10:].count("loss") >= 8
    assert "You favoured water: 30 of 30" in words(player.visit("/score"))
    assert player.client.get("/score.csv").text.count(",water,") >= 30


def test_old_cookie_and_five_throw_game_survive_recipes(edited_app, sample):
    player = Player(edited_app)
    player.cookie = sample["cookie"]
    assert sample["phrases"]["/play"][0] in words(player.visit("/play"))
    rounds = get_rounds_csv(player).encode()
    assert hashlib.sha256(rounds).hexdigest() == sample["csv_sha256"]
    page = player.throw("rock")
    assert sum(tally(page)) == sum(sample["score"]) + 1
    assert len(page.select("button[name=throw]")) == 5
    assert "modulo 5" in words(page)


def test_added_opponent_is_on_menu_and_plays(edited_app):
    player = Player(edited_app)
    assert "Copycat" in words(player.visit("/"))
    player.set_options(opponent="copycat")
    assert player.throw_many(["rock", "rock", "paper"])[1:] == ["tie", "win"]
