"""Pages are valid HTML, and their static files and cached fragments are never stale."""

import shutil

import html5lib
import pytest
from flask import render_template_string
from support.player import Player, get_alert_text, make_app, parse_html, words
from support.routes import list_game_urls

from rpsls_web.pages import assets


@pytest.fixture
def project_copy(tmp_path, monkeypatch):
    """A copy of the templates and static files, used by apps that the test creates."""
    for directory in ("static", "templates"):
        shutil.copytree(assets.find_asset_directory(directory), tmp_path / directory)
    monkeypatch.setattr(assets, "find_asset_directory", tmp_path.joinpath)
    return tmp_path


def list_static_urls(page):
    return list_game_urls(page, "link, [src]")


def request_all_pages(player):
    yield from (
        player.client.get(path) for path in ("/", "/play", "/score", "/goodbye")
    )
    yield player.client.post("/new", data=player.get_form("/new") | {"rules": "x"})
    player.set_options(first_to="3")
    yield player.client.post(
        "/play", data=player.get_form("/play") | {"throw": "<\x00>"}
    )
    for outcomes in (["tie"], ["loss"], ["win"] * 3):
        player.throw_to(*outcomes)
        yield from (player.client.get(path) for path in ("/", "/play", "/score", "/x"))
    player.quit_game()
    yield player.client.get("/goodbye")


def test_pages_parse_strictly_and_have_no_inline_code(player):
    for response in request_all_pages(player):
        html5lib.HTMLParser(strict=True).parse(response.text)
        page = parse_html(response)
        ids = [tag["id"] for tag in page.select("[id]")]
        assert len(ids) == len(set(ids))
        assert {use["href"][1:] for use in page.select("use")} <= set(ids)
        assert page.select("style, [style], script:not([src])") == []


def test_versioned_static_files_are_cached_for_a_year(player):
    urls = list_static_urls(player.visit("/play"))
    assert len(urls) == 4
    for url in urls:
        with player.client.get(url) as response:
            assert response.cache_control.max_age >= 365 * 24 * 60 * 60


@pytest.mark.parametrize("name", ["style.css", "game.js", "favicon.svg"])
def test_changed_static_file_gets_new_url(player, project_copy, name):
    before = set(list_static_urls(player.visit("/play")))
    (project_copy / "static" / name).write_text("upgraded")
    assert before.isdisjoint(list_static_urls(Player(make_app()).visit("/play")))


def test_urls_include_script_name_prefix(player):
    selector = "a, form, link, [src]"
    unprefixed_urls = list_game_urls(player.visit("/play"), selector)
    page = parse_html(
        player.client.get("/play", base_url="http://localhost/games/rpsls")
    )
    urls = list_game_urls(page, selector, prefix="/games/rpsls")
    assert {url.startswith("/games/rpsls/") for url in urls} == {True}
    assert urls == [f"/games/rpsls{url}" for url in unprefixed_urls]


def test_debug_mode_reloads_fragments_macros_and_styles(project_copy):
    player = Player(make_app(DEBUG=True))
    before = list_static_urls(player.visit("/play"))
    player.visit("/score")
    options = project_copy / "templates/options.html"
    options.write_text(
        options.read_text("utf-8").replace("} opponent", "} foe"), "utf-8"
    )
    (project_copy / "templates/play/rules.html").write_text("<p id=edited></p>")
    (project_copy / "static/style.css").write_text("/* edited */")
    assert "Random foe" in words(player.visit("/score"))
    page = player.visit("/play")
    assert page.find(id="edited")
    assert list_static_urls(page) != before


@pytest.mark.parametrize("reload_source", ["the setting", "app.run(debug=True)"])
def test_auto_reload_clears_fragment_cache(project_copy, reload_source):
    app = make_app(
        TEMPLATES_AUTO_RELOAD=True if reload_source == "the setting" else None
    )
    app.debug = reload_source != "the setting"
    player = Player(app)
    player.visit("/play")
    (project_copy / "templates/play/rules.html").write_text("<p id=edited></p>")
    assert player.visit("/play").find(id="edited")


@pytest.mark.parametrize("debug", [False, True])
@pytest.mark.parametrize(
    "expression",
    ["g.saved", "csrf_token()", "session.game", "request.url", "url_for('game.play')"],
)
def test_cached_fragment_using_request_context_raises_with_remedy(
    project_copy, debug, expression
):
    (project_copy / "templates/play/rules.html").write_text("{{ " + expression + " }}")
    with pytest.raises(RuntimeError, match=r"rules\.html is cached: pass what"):
        Player(make_app(DEBUG=debug)).visit("/play")


@pytest.mark.parametrize("debug", [False, True])
def test_cached_fragment_accepts_tuple_and_rejects_list(project_copy, debug):
    (project_copy / "templates/sum.html").write_text("{{ marks | sum }}")
    with make_app(DEBUG=debug).test_request_context():
        assert render_template_string("{{ drawing('sum.html', marks=(2, 3)) }}") == "5"
        with pytest.raises(TypeError, match="list"):
            render_template_string("{{ drawing('sum.html', marks=[2, 3]) }}")


def test_notice_is_included_in_page_title(player):
    for path in ("/play?notice=stale", "/nowhere"):
        page = parse_html(player.client.get(path))
        assert words(page.title).startswith(get_alert_text(page))


@pytest.mark.parametrize("name", ["templates", "static"])
def test_asset_directory_inside_package_is_ignored(tmp_path, monkeypatch, name):
    package = tmp_path.resolve() / "rpsls_web"
    (package / name).mkdir(parents=True)
    monkeypatch.setattr(assets, "__file__", package / "pages/assets.py")
    assert assets.find_asset_directory(name) == package.parent / name
