"""The built-in server and gunicorn, as real processes on loopback."""

import http.client
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from itertools import cycle
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import pytest
from support.player import Player, fields, tally
from support.routes import list_game_urls
from support.servers import (
    COMMAND,
    make_proxy_app,
    read_server_url,
    run_server,
    start_process,
    start_server_process,
)
from support.skip_markers import skip_on_windows
from waitress.adjustments import Adjustments

from rpsls_web.hosting import server


def test_idle_connections_do_not_stall_server(url):
    url_parts = urlsplit(url)
    # This process needs descriptors too.
    connection_limit = server.raise_connection_limit()
    with ExitStack() as stack:
        for _ in range(min(200 * 6, connection_limit - 50)):
            idle_socket = socket.create_connection(
                (url_parts.hostname, url_parts.port), timeout=10
            )
            stack.enter_context(idle_socket)
        assert len(Player(make_proxy_app(url)).throw_many(["rock"] * 3)) == 3


def test_oversized_body_is_rejected_before_upload(url):
    with closing(
        http.client.HTTPConnection(urlsplit(url).netloc, timeout=10)
    ) as client:
        client.request("POST", "/play", headers={"Content-Length": str(10**8)})
        assert client.getresponse().status == 413


def test_servers_with_same_key_count_every_round(url):
    with run_server() as second_url:
        servers = cycle([make_proxy_app(url), make_proxy_app(second_url)])
        player = Player(lambda *request: next(servers)(*request))
        player.throw_many(["rock"] * 10)
        assert sum(player.get_tally()) == 10


@contextmanager
def run_gunicorn(workers):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        flags = [f"--workers={workers}", f"--bind=fd://{listener.fileno()}"]
        flags += ["--no-control-socket"]  # It would delete a running gunicorn's.
        command_line = [
            sys.executable,
            "-m",
            "gunicorn",
            *flags,
            "rpsls_web:create_app()",
        ]
        with start_process(command_line, pass_fds=[listener.fileno()], stderr=None):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@skip_on_windows(missing_feature="gunicorn")
def test_gunicorn_workers_without_key_create_one_shared_key(key_file):
    def play_game(url):
        player = Player(make_proxy_app(url))
        player.throw_many(["rock"] * 10)
        return sum(player.get_tally())

    with run_gunicorn(workers=4) as url, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play_game, [url] * 8)) == [10] * 8
    assert list(key_file.parent.iterdir()) == [key_file]


@skip_on_windows(missing_feature="gunicorn")
def test_oversized_chunked_body_returns_413_without_truncation(key_file):
    with run_gunicorn(workers=1) as url:
        player = Player(make_proxy_app(url))
        form = player.get_form("/play") | {"throw": "rock", "padding": "x" * 17_000}
        headers = {
            "Cookie": f"rpsls={player.cookie}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as client:
            client.request("POST", "/play", iter([urlencode(form).encode()]), headers)
            assert client.getresponse().status == 413


def test_url_prefix_works_whether_or_not_proxy_strips_it(app):
    unprefixed_urls = list_game_urls(Player(app).visit("/play"), "link, script, a")
    with start_server_process(
        command=[*COMMAND, "--url-prefix", "/proxy/8000/"]
    ) as process:
        url = read_server_url(process)
        for should_strip in (True, False):
            player = Player(
                make_proxy_app(url, strip_prefix="/proxy/8000" if should_strip else "")
            )
            menu = player.visit("/proxy/8000/")
            page = player.send("/proxy/8000/new", fields(menu, "/proxy/8000/new"))
            form = fields(page, "/proxy/8000/play")
            assert sum(tally(player.send("/proxy/8000/play", form, throw="rock"))) == 1
            targets = list_game_urls(page, "link, script, a", prefix="/proxy/8000")
            assert targets == [f"/proxy/8000{target}" for target in unprefixed_urls]
            for target in targets:
                assert target.startswith("/proxy/8000/")
                assert player.client.get(target).status_code == 200
        assert Player(make_proxy_app(url)).visit("/proxy/8000").title == menu.title


def test_idle_timeout_frees_connection_for_new_client():
    # Run the command with a limit of 10 connections and a shorter idle timeout.
    source = (
        "from rpsls_web import __main__; from rpsls_web.hosting import server;"
        "server.IDLE_TIMEOUT_SECONDS = 1;"
        "server.raise_connection_limit = lambda: 10; __main__.main()"
    )
    with (
        start_server_process(command=[sys.executable, "-c", source]) as process,
        ExitStack() as stack,
    ):
        url_parts = urlsplit(url := read_server_url(process))
        for _ in range(10):
            stack.enter_context(
                socket.create_connection((url_parts.hostname, url_parts.port))
            )
        assert Player(make_proxy_app(url)).get_tally() == (0, 0, 0)


@pytest.fixture
def channel():
    server_socket, client_socket = socket.socketpair()
    with server_socket, client_socket:
        server_stub = SimpleNamespace(active_channels={})
        yield server.LockAwareChannel(
            server_stub, server_socket, None, Adjustments(), map={}
        )


def test_closed_idle_channel_is_not_readable_or_writable(channel):
    channel.will_close = True
    assert channel.writable()
    channel.handle_close()
    assert not channel.readable()
    assert not channel.writable()


def test_channel_is_not_writable_while_worker_holds_lock(channel):
    with ThreadPoolExecutor(1) as main_loop:
        assert not channel.writable()
        channel.total_outbufs_len = 1
        with channel.outbuf_lock:
            assert not main_loop.submit(channel.writable).result()
        assert main_loop.submit(channel.writable).result()


@pytest.mark.parametrize(("size", "status"), [(16_383, 303), (16_384, 413)])
def test_request_body_must_be_smaller_than_16_kb(url, size, status):
    player = Player(make_proxy_app(url))
    body = urlencode(player.get_form("/play") | {"throw": "rock", "padding": ""})
    content_type = "application/x-www-form-urlencoded"
    response = player.client.post(
        "/play", data=body.ljust(size, "x"), content_type=content_type
    )
    assert response.status_code == status
