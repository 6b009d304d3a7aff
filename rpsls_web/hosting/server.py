"""The built-in server: waitress, configured for a laptop or a classroom."""

import logging
import sys
from socket import socket
from typing import Any

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.wasyncore import close_all

MAX_CONNECTIONS = 2000  # Each of a class's 200 browsers may hold six open.
RESERVED_FILE_DESCRIPTORS = 64
# The timeout is short, because new clients wait while idle connections fill the limit.
IDLE_TIMEOUT_SECONDS = 10
# The app responds to a body of 16 KB or more with its own error page. At this size,
# waitress rejects the body without reading it, with a plain-text response.
MAX_REQUEST_BODY_SIZE = 2 * 1024 * 1024


class LockAwareChannel(HTTPChannel):
    """A channel that the main loop skips while a worker holds its output buffer lock.

    Otherwise the loop busy-waits on that channel and starves the worker, and with 200
    players throughput drops to a tenth. This depends on the internals of waitress 3.1,
    so pyproject.toml allows no later minor version.
    """

    def writable(self) -> bool:
        """Return whether output is pending and no worker holds `outbuf_lock`."""
        if not super().writable() or not self.outbuf_lock.acquire(blocking=False):
            return False
        self.outbuf_lock.release()
        return True


def raise_connection_limit() -> int:
    """Raise the file descriptor limit, and return the connection limit it allows."""
    if sys.platform == "win32":
        return 500  # select() on Windows takes at most 512 sockets.
    import resource

    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    target_limit = MAX_CONNECTIONS + RESERVED_FILE_DESCRIPTORS
    if hard_limit != resource.RLIM_INFINITY:
        target_limit = min(target_limit, hard_limit)
    if soft_limit != resource.RLIM_INFINITY and soft_limit < target_limit:
        resource.setrlimit(resource.RLIMIT_NOFILE, (target_limit, hard_limit))
    return target_limit - RESERVED_FILE_DESCRIPTORS


def serve(app: Flask, listener: socket, url_prefix: str = "") -> None:
    """Serve `app` until Ctrl-C, on paths with and without `url_prefix`."""
    # Waitress warns whenever a request waits for a thread, which in a class is normal.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    socket_map: dict[int, Any] = {}  # Waitress registers its sockets here.
    server = create_server(
        app,
        map=socket_map,
        sockets=[listener],
        url_prefix=url_prefix,
        connection_limit=raise_connection_limit(),
        channel_timeout=IDLE_TIMEOUT_SECONDS,
        cleanup_interval=1,
        asyncore_use_poll=True,  # select() is limited to 1,024 file descriptors.
        max_request_body_size=MAX_REQUEST_BODY_SIZE,
    )
    assert isinstance(server, BaseWSGIServer), "Expected one server for one socket"
    server.channel_class = LockAwareChannel
    try:
        server.run()
    finally:
        close_all(socket_map)
