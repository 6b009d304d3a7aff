"""The game's styles and script accommodate the elements that a student adds."""

import pytest
from flask import flash, redirect, render_template_string
from playwright.sync_api import expect
from support.browser_actions import play_round, start_game
from support.player import make_app
from support.servers import run_server_in_thread

from rpsls_web.game import Game

TIC_TAC_TOE_TEMPLATE = """{% extends "base.html" %}{% block main %}
  <div class="board"><button>X</button></div>
  <div class="plain"><button>X</button></div>
  <table class="table"></table> <table class="plain"></table>
{% endblock %}"""
COMPUTED_STYLE_SCRIPT = "element => [...element.computedStyleMap()].map(String)"


@pytest.fixture
def url():
    app = make_app()

    @app.get("/save")
    def flash_and_redirect():
        flash("Saved")
        return redirect("/")

    app.add_url_rule(
        "/tic-tac-toe",
        "tic-tac-toe",
        lambda: render_template_string(TIC_TAC_TOE_TEMPLATE),
    )
    with run_server_in_thread(app) as url:
        yield url


@pytest.fixture(params=[(360, 640), (1280, 720)], ids=str)
def page(new_page, request):
    return new_page(viewport=dict(zip(("width", "height"), request.param, strict=True)))


def test_menu_with_flash_keeps_play_in_viewport(page):
    page.goto("/save")
    for element in (
        page.get_by_text("Saved"),
        page.get_by_role("button", name="Play", exact=True),
    ):
        expect(element).to_be_in_viewport(ratio=1)


def test_flash_replaces_previous_flash_without_moving_buttons(page, monkeypatch):
    def play_with_flash(game, throw, computer, original_play=Game.play):
        flash(f"Nice {throw}")
        return original_play(game, throw, computer)

    monkeypatch.setattr(Game, "play", play_with_flash)
    start_game(page)
    before = page.locator("#rock").bounding_box()
    for name in ("rock", "paper"):
        play_round(page, name)
        expect(page.locator(".notice")).to_have_text([f"Nice {name}"])
        expect(page.locator(".notice")).to_be_in_viewport(ratio=1)
    assert page.locator("#rock").bounding_box() == before


def test_board_class_on_added_page_gets_no_game_styles(new_page):
    page = new_page()  # A JavaScript error would fail this fixture.
    page.goto("/tic-tac-toe")
    for selector in ("main > div:not(#notices)", "main button", "main table"):
        with_game_class, with_other_class = (
            element.evaluate(COMPUTED_STYLE_SCRIPT)
            for element in page.locator(selector).all()
        )
        assert with_game_class == with_other_class


@pytest.mark.parametrize("width", [320, 375, 480])
def test_added_header_links_wrap_without_overflow(new_page, width):
    page = new_page(viewport={"width": width, "height": 667})
    page.goto("/play")
    links = '<a href="/">Hello</a> <a href="/">High scores</a> <a href="/">Log in</a>'
    page.locator("header nav").evaluate(
        "(nav, links) => nav.insertAdjacentHTML('afterbegin', links)", links
    )
    assert page.eval_on_selector("html", "e => e.scrollWidth - e.clientWidth") <= 0
    for control in page.locator("header a, header button").all():
        expect(control).to_be_in_viewport(ratio=1)
