"""From each browser state, open a class link and crawl all controls to depth 3."""

from itertools import product
from types import MappingProxyType

import pytest
from support.player import Player, parse_html, words
from support.routes import get_local_path, get_target_url, is_game_url

OPTIONS_URL = "/?rules=classic&opponent=learner&first_to=10"
URL_OPTIONS = MappingProxyType(
    {"rules": "classic", "opponent": "learner", "first_to": "10"}
)
PATHS = ("/", "/play", "/score", "/score.csv", "/goodbye", "/static/game.js", "/x")
QUERIES = (
    "",
    OPTIONS_URL[1:],
    "?rules=rpsls",
    "?first=10",
    "?rules=chess",
    "?notice=stale",
)
END_GAME_LABELS = ("Quit", "End this game and start a new one")
SHORT_MATCH_OPTIONS = MappingProxyType({"first_to": "3"})
# Each state is the selected options, and the actions that followed.
STATES = MappingProxyType(
    {
        "a new browser": (None, ""),
        "other options and no rounds": (SHORT_MATCH_OPTIONS, ""),
        "quit before any round": ({}, "quit_game"),
        "another game, in progress": ({}, "win"),
        "another game, between matches": (SHORT_MATCH_OPTIONS, "win win win"),
        "another game, after Rematch": (
            SHORT_MATCH_OPTIONS,
            "win win win start_rematch",
        ),
        "another game, quit": ({}, "win quit_game"),
        "another game, in progress after one that was quit": ({}, "win quit_game loss"),
        "the link's game, in progress": (URL_OPTIONS, "win"),
        "the link's game, quit": (URL_OPTIONS, "win quit_game"),
    }
)


def list_requests(app, page):
    """Yield the label, URL and form data of each of the game's controls."""
    for control in page.select("a, button"):
        url, data = get_target_url(control), None
        if not is_game_url(url):
            assert_route_exists(app, url)
            continue
        if control.name == "button":
            inputs = control.find_parent("form").select("[type=hidden], [checked]")
            named_inputs = [
                field for field in (*inputs, control) if field.has_attr("name")
            ]
            data = {field["name"]: field["value"] for field in named_inputs}
        yield words(control), url, data


def assert_route_exists(app, url):
    """An added page is not crawled, but a broken link must not be mistaken for one."""
    if path := get_local_path(url):
        routes = app.url_map.bind("localhost")
        assert routes.test(path) or routes.test(path, "POST"), f"No route has {path}"


def send_request(player, url, data):
    """Send a request from a copy of `player`. Return the copy and the final page."""
    next_player = Player(player.app)
    next_player.cookie = player.cookie
    method = "GET" if data is None else "POST"
    response = next_player.client.open(
        url, method=method, data=data, follow_redirects=True
    )
    assert response.status_code in (200, 422)  # "Throw" with nothing typed is rejected.
    assert method == "POST" or next_player.cookie == player.cookie
    return next_player, parse_html(response, ["header", "main"])


def crawl(player, page):
    """Yield each trail of labels, the game before and after its end, and the page."""
    queue, visited = [((), player, page)], set()
    for trail, player, page in queue:
        for label, url, data in list_requests(player.app, page):
            # The same request with the same cookie gets the same response.
            request = (
                trail[:1] == ("Play on",),
                str(player.session_data),
                url,
                str(data),
            )
            if request not in visited:
                visited.add(request)
                next_player, next_page = send_request(player, url, data)
                yield (*trail, label), player.game, next_player.game, next_page
                if len(trail) < 2:
                    queue.append(((*trail, label), next_player, next_page))


def set_up_state(player, state):
    options, steps = STATES[state]
    if options is not None:
        player.set_options(**options)
    for step in steps.split():
        getattr(player, step)() if hasattr(player, step) else player.throw_to(step)


@pytest.mark.parametrize("state", STATES)
def test_get_request_never_sets_cookie_of_existing_game(player, state):
    set_up_state(player, state)
    player.visit("/")  # In a new browser, this creates the game.
    for path, query in product(PATHS, QUERIES):
        with player.client.get(path + query) as response:
            assert "Set-Cookie" not in response.headers, path + query


@pytest.mark.parametrize("state", STATES)
def test_crawl_keeps_url_options_and_only_two_buttons_end_game(player, state):
    set_up_state(player, state)
    options, _ = STATES[state]
    board_count, wrong_trails, ended_by = 0, [], set()
    for trail, before, after, page in crawl(player, player.visit(OPTIONS_URL)):
        if before.history and not after.history.startswith(before.history):
            ended_by.add(trail[-1])
        if page.find(id="scoreboard") and (
            trail[0] != "Play on" or options is URL_OPTIONS
        ):
            board_count += 1
            shown = (
                len(page.select("button[name=throw]")),
                words(page.find(id="scoreboard")),
            )
            if shown[0] != 3 or "Learner opponent · first to 10" not in shown[1]:
                wrong_trails.append(trail)
    assert wrong_trails == []
    assert board_count > 0
    assert set(END_GAME_LABELS) >= ended_by >= {"Quit"}
