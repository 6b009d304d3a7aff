"""Benchmark speed and memory: python -m benchmarks.bench_speed [NAME ...]

README.md gives the method and the current results.
"""

import argparse
import http.client
import os
import re
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import cycle, islice, product
from random import Random
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

import psutil
from playwright.sync_api import sync_playwright
from support.chromium import launch_chromium
from support.player import FETCH_HEADERS, Player, assert_status, make_app
from support.servers import (
    make_proxy_app,
    read_server_url,
    run_server,
    start_server_process,
)

from rpsls_web import CLASSIC, RPSLS
from rpsls_web.hosting.server import raise_connection_limit

from .plain_game import THROW_NAMES, create_plain_game

BATCH_COUNT, BATCH_SIZE = 100, 20
PAGE_BATCH_COUNT, PAGE_BATCH_SIZE = 15, 5
PAGE_PATHS = ("/", "/play", "/score", "/score.csv", "/goodbye")
PLAYER_COUNT, DURATION_SECONDS, RUN_COUNT = 200, 30, 5


def extract_hidden_field(name, page):
    match = re.search(rf'name="{name}"[^>]* value="([^"]+)"', page)
    return {name: match[1]} if match else {}


def make_batch_timer(
    app, cookie_name, *, use_fetch=False, round_count=300, opponent=None
):
    """Return a function that times a batch of rounds, always from the same cookie."""
    player, rng = Player(app), Random(1)
    client = player.client
    if opponent:
        player.set_options(opponent=opponent)
        player.throw_many(rng.choices(THROW_NAMES, k=round_count))
    page = client.get("/play").text
    first_form = extract_hidden_field("csrf_token", page)
    first_form |= extract_hidden_field("seal", page)
    cookie = client.get_cookie(cookie_name).value

    def time_batch():
        client.set_cookie(cookie_name, cookie)
        form, elapsed = dict(first_form), 0
        for throw in rng.choices(THROW_NAMES, k=BATCH_SIZE):
            form["throw"] = throw
            start = time.perf_counter()
            response = client.post(
                "/play", data=form, headers=FETCH_HEADERS if use_fetch else ()
            )
            page = response.text if use_fetch else client.get(response.location).text
            elapsed += time.perf_counter() - start
            assert "Set-Cookie" in response.headers, "the round was not scored"
            if opponent:
                form["seal"] = re.search(r'id="seal">(\w+)', page)[1]
        return elapsed / BATCH_SIZE

    return time_batch


def measure_rounds():
    app = make_app(TESTING=False)
    timers = {"plain": make_batch_timer(create_plain_game(), "session")}
    for mode, use_fetch in [("pages", False), ("fetch", True)]:
        for name, options in [
            (mode, {"opponent": "random"}),
            (f"{mode} at 10,000", {"opponent": "random", "round_count": 10_000}),
            (f"{mode} with learner", {"opponent": "learner"}),
        ]:
            timers[name] = make_batch_timer(
                app, "rpsls", use_fetch=use_fetch, **options
            )
    times, rng = {name: [] for name in timers}, Random(1)
    for _ in range(BATCH_COUNT):
        for name in rng.sample(list(timers), len(timers)):
            times[name].append(timers[name]())

    def print_ratio(slower, faster):
        ratios = [a / b for a, b in zip(times[slower], times[faster], strict=True)]
        low, middle, high = quantiles(ratios)
        print(f"time of {slower} / {faster}: {middle:.2f} ({low:.2f} to {high:.2f})")

    for name in times:
        print(f"{name}: {median(times[name]) * 1e6:.0f} µs a round")
    for mode in ("pages", "fetch"):
        print_ratio("plain", mode)
        print_ratio(f"{mode} at 10,000", mode)
        print_ratio(f"{mode} with learner", mode)


def make_page_timer(player, path):
    """Return a function that times a batch of GET requests for `path`."""

    def time_batch():
        start = time.perf_counter()
        for _ in range(PAGE_BATCH_SIZE):
            assert_status(200, player.client.get(path))
        return (time.perf_counter() - start) / PAGE_BATCH_SIZE

    return time_batch


def generate_throws(style, rules, round_count, rng):
    if style == "random":
        return rng.choices(rules.throws, k=round_count)
    period = 1 if style == "constant" else rng.randint(2, len(rules.throws))
    return islice(cycle(rng.sample(rules.throws, period)), round_count)


def measure_pages():
    app, rng = make_app(TESTING=False), Random(1)
    for round_count in (30, 300):
        time_throw = make_batch_timer(
            app, "rpsls", use_fetch=True, round_count=round_count, opponent="random"
        )
        for style in ("random", "constant", "cyclic"):
            ratios = {path: [] for path in PAGE_PATHS}
            for rules, opponent, first_to in product(
                (RPSLS, CLASSIC), ("random", "learner"), ("", "3")
            ):
                player = Player(app)
                player.set_options(
                    rules=rules.name, opponent=opponent, first_to=first_to
                )
                player.seed_rounds(generate_throws(style, rules, round_count, rng))
                for path in PAGE_PATHS:
                    if path == "/goodbye":
                        player.quit_game()
                    time_page = make_page_timer(player, path)
                    samples = [
                        time_page() / time_throw() for _ in range(PAGE_BATCH_COUNT)
                    ]
                    ratios[path].append(median(samples))
            print(f"time relative to a throw, round {round_count}, {style} player:")
            for path, values in ratios.items():
                print(f"  {path}: {min(values):.1f} to {max(values):.1f}")


# From the click's timestamp to the end of the frame that shows the result.
CLICK_TIMER_SCRIPT = """() => {
    window.times = [];
    let clicked;
    addEventListener("click", (event) => { clicked = event.timeStamp }, true);
    const painted = () => times.push(performance.now() - clicked);
    new MutationObserver(() => requestAnimationFrame(() => setTimeout(painted)))
        .observe(document.getElementById("scoreboard"), { childList: true });
}"""


def measure_first_visit():
    with (
        run_server() as url,
        sync_playwright() as driver,
        launch_chromium(driver) as chromium,
    ):
        page, responses = chromium.new_page(), []
        page.on("response", lambda response: responses.append(response))
        page.goto(f"{url}/play", wait_until="networkidle")
        # A headless browser has no tab to put an icon on, so fetch that here.
        files = {response.url for response in responses}
        files.add(page.eval_on_selector("link[rel=icon]", "link => link.href"))
        size = sum(len(page.request.get(file).body()) for file in files)
        print(f"first visit: {size:,} bytes in {len(files)} requests")


def measure_clicks():
    directories = [".", *filter(None, [os.environ.get("BASELINE_DIRECTORY")])]
    with (
        sync_playwright() as driver,
        launch_chromium(driver) as chromium,
        ExitStack() as stack,
    ):
        pages = []
        for directory in directories:
            process = stack.enter_context(
                start_server_process(cwd=directory, stderr=None)
            )
            pages.append(page := chromium.new_page())
            page.goto(f"{read_server_url(process)}/play", wait_until="networkidle")
            page.evaluate(CLICK_TIMER_SCRIPT)
        for block, page in product(range(0, 300, 30), pages):
            page.wait_for_timeout(400)  # The other page finishes its animation.
            for click_index in range(block, block + 30):
                page.click(f"button[value={THROW_NAMES[click_index % 5]}]")
                while page.evaluate("times.length") <= click_index:
                    page.wait_for_timeout(20)
        for directory, page in zip(directories, pages, strict=True):
            percentiles = quantiles(page.evaluate("times"), n=20)
            print(
                f"click to result, {directory}:",
                f"median {percentiles[9]:.1f} ms, p95 {percentiles[18]:.1f} ms",
            )


def run_player(url, deadline):
    """Throw continuously on one connection. Return each round's latency in seconds."""
    headers = dict(FETCH_HEADERS) | {
        "Content-Type": "application/x-www-form-urlencoded"
    }

    def send_request(method, path, body=None):
        server.request(method, path, body, headers)
        response = server.getresponse()
        assert response.status == 200
        if cookie := response.getheader("Set-Cookie"):
            headers["Cookie"] = cookie.split(";")[0]
        return response.read().decode()

    with closing(
        http.client.HTTPConnection(urlsplit(url).netloc, timeout=20)
    ) as server:
        form = extract_hidden_field("csrf_token", send_request("GET", "/"))
        page, outcome_counts, latencies = send_request("GET", "/play"), Counter(), []
        while (start := time.monotonic()) < deadline:
            form["seal"] = re.search(r'id="seal">(\w+)', page)[1]
            page = send_request(
                "POST",
                "/play",
                urlencode(form | {"throw": THROW_NAMES[len(latencies) % 5]}),
            )
            latencies.append(time.monotonic() - start)
            outcome_counts[re.search(r'data-outcome="(\w+)"', page)[1]] += 1
        score = dict(
            re.findall(r'id="(wins|losses|ties)">(\d+)', send_request("GET", "/score"))
        )
    displayed_tally = [int(score[name]) for name in ("wins", "losses", "ties")]
    assert displayed_tally == [
        outcome_counts["win"],
        outcome_counts["loss"],
        outcome_counts["tie"],
    ]
    return latencies


def measure_classroom():
    for _ in range(RUN_COUNT):
        with (
            start_server_process(stderr=None) as process,
            ThreadPoolExecutor(PLAYER_COUNT) as pool,
        ):
            url = read_server_url(process)
            single_player_rate = len(run_player(url, time.monotonic() + 5)) / 5
            start, memory = time.monotonic(), []
            futures = [
                pool.submit(run_player, url, start + DURATION_SECONDS)
                for _ in range(PLAYER_COUNT)
            ]
            for _ in range(DURATION_SECONDS // 5):
                time.sleep(5)
                memory.append(psutil.Process(process.pid).memory_info().rss / 1e6)
            latencies = [latency for future in futures for latency in future.result()]
            rate = len(latencies) / (time.monotonic() - start)
        print(
            f"{PLAYER_COUNT} players: {rate:.0f} rounds a second,",
            f"{rate / single_player_rate:.2f} of one",
            f"alone; p95 {quantiles(latencies, n=20)[18]:.2f} s; every tally exact;",
            f"{min(memory):.1f} to {max(memory):.1f} MB",
        )


def measure_newcomer():
    connection_limit = raise_connection_limit()
    with run_server() as url, ExitStack() as stack:
        url_parts = urlsplit(url)
        for _ in range(connection_limit):
            stack.enter_context(
                socket.create_connection((url_parts.hostname, url_parts.port))
            )
        start = time.monotonic()
        Player(make_proxy_app(url)).visit("/")
        print(
            f"newcomer after {connection_limit} idle connections:",
            f"{time.monotonic() - start:.1f} s",
        )


if __name__ == "__main__":
    benchmarks = {
        benchmark.__name__.removeprefix("measure_"): benchmark
        for benchmark in (
            measure_rounds,
            measure_pages,
            measure_first_visit,
            measure_clicks,
            measure_classroom,
            measure_newcomer,
        )
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", type=benchmarks.get, default=benchmarks.values()
    )
    selected = parser.parse_args().names
    if None in selected:
        parser.error(f"the benchmarks are {', '.join(benchmarks)}")
    for benchmark in selected:
        benchmark()
