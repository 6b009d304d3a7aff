"""Real servers on loopback, and a WSGI proxy that connects a Player to them."""

import http.client
import os
import re
import subprocess
import sys
from contextlib import closing, contextmanager
from threading import Thread
from urllib.parse import urlsplit

from werkzeug import Request, Response
from werkzeug.serving import make_server

from support.player import SECRET_KEY

COMMAND = (sys.executable, "-m", "rpsls_web")


def make_proxy_app(url, strip_prefix=""):
    """Return a WSGI app that forwards each request to the server at `url`."""

    @Request.application
    def forward_request(request):
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=30)
        with closing(connection):
            headers = dict(request.headers)
            connection.request(
                request.method,
                request.full_path.removeprefix(strip_prefix),
                request.get_data(),
                headers,
            )
            response = connection.getresponse()
            return Response(response.read(), response.status, response.getheaders())

    return forward_request


@contextmanager
def start_process(command, **options):
    """Yield a subprocess, and terminate it on exit."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes | options) as process:
        try:
            yield process
        finally:
            process.terminate()


def read_server_url(process):
    """Return the URL that `process` prints once it is listening."""
    line = process.stdout.readline()
    assert line, process.stderr.read()
    return re.search(r"http://[^/]+", line)[0]


def start_server_process(
    port=0, command=COMMAND, key=SECRET_KEY, extra_env=(), **options
):
    """Start the built-in server on loopback, by default with the tests' key."""
    env = os.environ | {"RPSLS_SECRET_KEY": key} | dict(extra_env)
    return start_process([*command, "--port", str(port)], env=env, **options)


@contextmanager
def run_server(port=0):
    """Run the built-in server in a subprocess, and yield its URL."""
    with start_server_process(port, stderr=None) as process:
        yield read_server_url(process)


@contextmanager
def run_server_in_thread(app):
    """Run `app` in this process, where a test can patch it, and yield its URL."""
    server = make_server("127.0.0.1", 0, app, threaded=True)
    Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
