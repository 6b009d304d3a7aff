"""A test client that plays through the real pages and forms, and HTML helpers."""

import csv
from functools import cache

from bs4 import BeautifulSoup, SoupStrainer
from flask.sessions import SecureCookieSessionInterface
from jinja2 import BytecodeCache
from werkzeug import Client
from werkzeug.local import LocalProxy

from rpsls_web import create_app
from rpsls_web.cookie.packing import pack_state, unpack_state, upgrade_format

SECRET_KEY = "a key for tests"
FETCH_HEADERS = (("X-Requested-With", "game.js"),)


class InMemoryBytecodeCache(BytecodeCache):
    """All test apps have the same templates, so each is compiled only once."""

    def __init__(self):
        self.compiled = {}

    def load_bytecode(self, bucket):
        bucket.code = self.compiled.get(bucket.checksum)

    def dump_bytecode(self, bucket):
        self.compiled[bucket.checksum] = bucket.code


BYTECODE_CACHE = InMemoryBytecodeCache()


def make_app(**config):
    app = create_app({"SECRET_KEY": SECRET_KEY, "TESTING": True, **config})
    app.jinja_env.bytecode_cache = BYTECODE_CACHE
    return app


def parse_html(response, only=None, **attributes):
    """Return the lazily parsed page, optionally limited to some of its elements."""
    strainer = SoupStrainer(only, **attributes) if only or attributes else None
    return LocalProxy(
        cache(lambda: BeautifulSoup(response.text, "lxml", parse_only=strainer))
    )


def words(element):
    return " ".join(element.get_text().split())


def tally(page):
    return tuple(int(page.find(id=name).text) for name in ("wins", "losses", "ties"))


def get_match_score(page):
    return tuple(
        int(page.find(id=f"matches-{suffix}").text) for suffix in ("won", "lost")
    )


def get_alert_text(page):
    return words(page.find(role="alert"))


def fields(page, action):
    """Return the data that a browser would submit for the first form with `action`."""
    form = page.find("form", action=action)
    assert form is not None, (
        f"The page has no form with the action {action!r}. Its forms have "
        f"{[other_form.get('action') for other_form in page.find_all('form')]}, and "
        "fields(page, None) finds a form without one."
    )
    inputs = form.select("input[type=hidden], input[checked]")
    return {field["name"]: field["value"] for field in inputs}


def get_rounds_csv(player):
    """Return the current game's CSV, reduced to its first four columns."""
    lines = assert_status(200, player.client.get("/score.csv")).text.splitlines()
    return "".join(",".join(line.split(",")[:4]) + "\r\n" for line in lines)


def assert_status(status, response):
    """Assert that `response` has `status`, and return it."""
    request = response.request
    redirect_text = f" to {response.location}" if response.location else ""
    assert response.status_code == status, (
        f"{request.method} {request.path} gave {response.status}{redirect_text}, "
        f"not {status}"
    )
    return response


class Player:
    """One browser, with its own cookies and no JavaScript."""

    def __init__(self, app):
        self.app, self.client = app, Client(app)

    def visit(self, path, only=None):
        return parse_html(assert_status(200, self.client.get(path)), only)

    def get_form(self, action):
        """Return the current fields of the form for `action`, to submit later."""
        return fields(self.visit("/play" if action == "/play" else "/", "form"), action)

    def send(self, action, form, **changes):
        """Submit a form, and return the page that follows its redirect."""
        response = self.client.post(action, data=form | changes)
        return self.visit(assert_status(303, response).location)

    def set_options(self, **options):
        return self.send("/new", self.get_form("/new"), **options)

    def throw(self, name):
        return self.send("/play", self.get_form("/play"), throw=name)

    def throw_via_fetch(self, name):
        """Throw as game.js does, and return the fragments in the response."""
        form = self.get_form("/play") | {"throw": name}
        response = self.client.post("/play", data=form, headers=FETCH_HEADERS)
        return parse_html(assert_status(200, response))

    def throw_many(self, names):
        """Throw as game.js does, with one request per round. Return the outcomes."""
        form, outcomes = self.get_form("/play"), []
        for name in names:
            data = form | {"throw": name}
            response = self.client.post("/play", data=data, headers=FETCH_HEADERS)
            fragments = parse_html(assert_status(200, response), id=["result", "seal"])
            outcomes.append(fragments.find(id="result")["data-outcome"])
            form["seal"] = fragments.find(id="seal").text
        return outcomes

    def start_rematch(self):
        return self.send("/new", fields(self.visit("/play", only="form"), "/new"))

    def quit_game(self):
        return self.send("/quit", self.get_form("/quit"))

    def get_tally(self):
        return tally(self.visit("/score", only=["dd", "b"]))

    def throw_to(self, *outcomes):
        """Use the secret key to play rounds with `outcomes`. Return the last page."""
        form = self.get_form("/play")
        for outcome in outcomes:
            game = self.game
            rules = game.options.rules
            sealed = game.seal_next_throw(self.app.secret_key.encode())
            rounds = [rules.resolve(throw, sealed.throw) for throw in rules.throws]
            throw = next(
                round_.player for round_ in rounds if round_.outcome == outcome
            )
            data = form | {"throw": throw.slug, "seal": sealed.seal}
            location = assert_status(303, self.client.post("/play", data=data)).location
            assert location == "/play", (
                f"POST /play redirected to {location}, not /play"
            )
        return self.visit("/play")

    def seed_rounds(self, throws):
        """Write rounds directly into the cookie, without a request for each."""
        self.visit("/")
        game = self.game
        for throw in throws:
            game = game.play(throw, game.seal_next_throw(self.app.secret_key.encode()))
            game = game.start_rematch()
        self.session_data |= pack_state(self.saved._replace(game=game))

    def download_csv(self, page):
        """Follow a page's CSV link, and return the rows."""
        response = self.client.get(page.select_one("a[href$='.csv']")["href"])
        return list(csv.DictReader(assert_status(200, response).text.splitlines()))

    @property
    def game(self):
        return self.saved.game

    @property
    def saved(self):
        return unpack_state(upgrade_format(self.session_data))

    @property
    def session_data(self):
        """The decoded session cookie."""
        return self.serializer.loads(self.cookie)

    @session_data.setter
    def session_data(self, values):
        self.cookie = self.serializer.dumps(values)

    @property
    def serializer(self):
        return SecureCookieSessionInterface().get_signing_serializer(self.app)

    @property
    def cookie(self):
        return self.client.get_cookie("rpsls").value

    @cookie.setter
    def cookie(self, value):
        self.client.set_cookie("rpsls", value)
