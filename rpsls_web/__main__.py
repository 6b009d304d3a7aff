"""The rpsls-web command: parse arguments, start the server, open the browser."""

import argparse
import errno
import os
import re
import socket
import sys
import webbrowser
from contextlib import suppress
from threading import Thread
from typing import NoReturn
from urllib.parse import unquote

from . import __version__, create_app
from .hosting import network, server
from .hosting.keyfile import SettingsError
from .hosting.network import DEFAULT_PORT


class OneLineErrorParser(argparse.ArgumentParser):
    """An argument parser that reports each error on one line."""

    def error(self, message: str) -> NoReturn:
        """Exit with status 2 and `message`, without the usage text."""
        self.exit(2, f"{self.prog}: {message}\n")


def parse_host(text: str) -> str:
    """Validate --host. Windows would treat an empty host as a wildcard address."""
    if not text.strip():
        raise argparse.ArgumentTypeError("expected a host name or an IP address")
    return text


def parse_port(text: str) -> int:
    """Parse --port, where 0 selects any free port."""
    if not (text.isascii() and text.isdigit() and int(text) <= 65535):
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def parse_url_prefix(text: str) -> str:
    """Normalize --url-prefix to have a leading slash and no trailing slash."""
    segments = [segment for segment in text.split("/") if segment]
    if not all(
        re.fullmatch(r"[\w.~@%+-]+", segment, re.ASCII) and segment.strip(".")
        for segment in segments
    ):
        raise argparse.ArgumentTypeError(f"{text!r} is not a path such as /proxy/8000")
    return "".join(f"/{segment}" for segment in segments)


def create_parser() -> OneLineErrorParser:
    """Return the parser for the command's arguments."""
    parser = OneLineErrorParser(
        "rpsls-web", description="Play Rock-Paper-Scissors-Lizard-Spock."
    )
    parser.add_argument(
        "--host",
        type=parse_host,
        default=network.LOOPBACK,
        help="default: %(default)s; 0.0.0.0 for a class",
    )
    parser.add_argument(
        "--port", type=parse_port, help=f"default: {DEFAULT_PORT}, or a free one"
    )
    parser.add_argument(
        "--url-prefix",
        type=parse_url_prefix,
        default="",
        help="the path that a proxy adds",
    )
    parser.add_argument(
        "--no-browser", action="store_true", help="do not open the browser"
    )
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {__version__}"
    )
    return parser


def print_status(line: str) -> None:
    """Print `line`. A closed stdout is ignored, so that the server still starts."""
    try:
        print(line, flush=True)
    except (OSError, ValueError):
        sys.stdout = None  # Otherwise the flush at exit prints an error.


def open_browser(url: str) -> None:
    """Open `url` in a graphical browser, if there is one."""
    # With TERM set, Python may start a text browser, which takes over the terminal.
    os.environ.pop("TERM", None)
    # With some browsers this call blocks until they exit, so it needs a thread.
    Thread(target=webbrowser.open, args=[url], daemon=True).start()


def main() -> None:
    """Serve the game until Ctrl-C, or exit with a one-line error."""
    parser = create_parser()
    args = parser.parse_args()
    try:
        app = create_app()
        listener = network.create_listener_with_fallback(args.host, args.port)
    except SettingsError as error:
        parser.error(str(error))
    except (socket.gaierror, UnicodeError):
        parser.error(f"--host {args.host!r} is not a known name or address")
    except OSError as error:
        # Windows reports EACCES for a port that is bound with SO_EXCLUSIVEADDRUSE.
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            parser.error(f"port {args.port} is in use or reserved: try another --port")
        reason = error.strerror or error
        parser.error(f"cannot listen on {args.host}: {reason}; check --host and --port")

    with listener, suppress(KeyboardInterrupt):
        url = f"{network.get_local_url(listener)}{args.url_prefix}/"
        print_status(f"Play at {url} (Ctrl-C stops the game)")
        if lan_url := network.get_lan_url(listener):
            print_status(f"Others use {lan_url}{args.url_prefix}/")
        if sys.stdout and sys.stdout.isatty() and not args.no_browser:
            open_browser(url)
        server.serve(app, listener, unquote(args.url_prefix))


if __name__ == "__main__":
    main()
