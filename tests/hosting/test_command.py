"""The rpsls-web command, on loopback."""

import errno
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from threading import Event
from urllib.parse import urlsplit

import pytest
from support.player import SECRET_KEY, Player
from support.servers import COMMAND, make_proxy_app, read_server_url, start_process
from support.skip_markers import skip_on_windows

import rpsls_web
from rpsls_web import __main__ as command
from rpsls_web.hosting import network

needs_ipv6 = pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="no IPv6 here")


@pytest.fixture
def run_main(monkeypatch, capsys):
    """Return a function that runs `main` without serving, and returns its stdout."""
    monkeypatch.setenv("RPSLS_SECRET_KEY", SECRET_KEY)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(command.server, "serve", lambda *_: None)
    monkeypatch.setattr(network, "find_outbound_address", lambda family: "127.0.0.9")

    def run_main(*flags):
        monkeypatch.setattr(sys, "argv", ["rpsls-web", *flags])
        command.main()
        return capsys.readouterr().out

    return run_main


@pytest.fixture
def get_error_line(run_main, capsys):
    def get_error_line(*flags):
        with pytest.raises(SystemExit, match="2"):
            run_main(*flags)
        (line,) = "".join(capsys.readouterr()).splitlines()
        return line

    return get_error_line


# The command, which raises SIGINT when stdin closes. Windows cannot send that
# signal to one process, and a shell turns it off for jobs in the background.
INTERRUPTIBLE_MAIN = """
import signal, sys, threading
from rpsls_web.__main__ import main
def raise_sigint():
    sys.stdin.read()
    signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=raise_sigint).start()
main()
"""


def test_command_serves_until_sigint_and_restart_keeps_score(key_file):
    # With this flag, Python reports any socket that is left open.
    command_line = [
        sys.executable,
        "-Wdefault::ResourceWarning",
        "-c",
        INTERRUPTIBLE_MAIN,
    ]
    with (
        start_process([*command_line, "--port=0"], stdin=subprocess.PIPE) as process,
        socket.socket() as idle_socket,
    ):
        url = read_server_url(process)
        idle_socket.connect(("127.0.0.1", urlsplit(url).port))
        player = Player(make_proxy_app(url))
        player.throw("rock")
        form = player.get_form("/play")
        assert process.communicate(timeout=30) == ("", "")
        assert process.returncode == 0
    assert url.startswith("http://127.0.0.1:")
    with start_process([*COMMAND, "--port", str(urlsplit(url).port)]) as process:
        assert read_server_url(process) == url
        player.send("/play", form, throw="rock")
        assert sum(player.get_tally()) == 2


def test_default_port_is_8000_with_fallback_to_free_port(key_file):
    with ExitStack() as stack:
        with suppress(OSError):  # Another program may be using it.
            probe = stack.enter_context(socket.create_server(("127.0.0.1", 8000)))
            probe.close()
            assert read_server_url(
                stack.enter_context(start_process(COMMAND))
            ).endswith(":8000")
        url = read_server_url(stack.enter_context(start_process(COMMAND)))
        assert not url.endswith(":8000")
        assert Player(make_proxy_app(url)).get_tally() == (0, 0, 0)


def test_explicit_busy_port_is_reported_as_in_use(get_error_line, url):
    assert "is in use" in get_error_line("--port", str(urlsplit(url).port))


def test_windows_eacces_is_reported_as_port_in_use(get_error_line, monkeypatch):
    def raise_eacces(*_):
        """This is WSAEACCES, which Wine does not raise."""
        raise OSError(errno.EACCES, "forbidden by its access permissions")

    monkeypatch.setattr(socket.socket, "bind", raise_eacces)
    assert "port 8000 is in use" in get_error_line("--port=8000")


@pytest.mark.parametrize(
    "flag",
    [
        "--port=x",
        "--port=-1",
        "--port=65536",
        "--port=",
        "--host=",
        "--host= ",
        "--host=a..b",
        "--url-prefix=http://x/y",
        "--url-prefix=/a b",
        "--url-prefix=/../x",
        "--z",
    ],
)
def test_invalid_argument_gives_one_line_error(get_error_line, flag):
    assert flag.split("=")[0] in get_error_line(flag)


def test_corrupt_key_file_gives_one_line_error(get_error_line, key_file, monkeypatch):
    monkeypatch.delenv("RPSLS_SECRET_KEY")
    key_file.parent.mkdir(parents=True)
    key_file.write_text("abc")
    assert "corrupt" in get_error_line("--port", "0")


def test_version_flag_prints_version():
    output = subprocess.check_output([*COMMAND, "--version"], text=True)
    assert output == f"rpsls-web {rpsls_web.__version__}\n"


@pytest.mark.parametrize(
    ("is_terminal", "flags", "should_open"),
    [(True, [], True), (True, ["--no-browser"], False), (False, [], False)],
)
def test_browser_opens_only_from_terminal(
    run_main, monkeypatch, is_terminal, flags, should_open
):
    opened = Event()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    monkeypatch.setattr(command.webbrowser, "open", lambda url: opened.set())
    run_main("--port", "0", *flags)
    assert opened.wait(10 if should_open else 0.1) is should_open


def test_invalid_setting_gives_one_line_error_before_binding(
    get_error_line, monkeypatch
):
    monkeypatch.setenv("RPSLS_SESSION_COOKIE_SECURE", "yes")
    monkeypatch.delattr(network, "create_listener_with_fallback")
    assert "RPSLS_SESSION_COOKIE_SECURE to true or false" in get_error_line("--port=0")


@skip_on_windows(missing_feature="account without a home directory")
def test_missing_home_directory_gives_one_line_error(
    get_error_line, monkeypatch, tmp_path
):
    for name in ("RPSLS_SECRET_KEY", "HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", lambda uid: {}[uid])  # An unknown user.
    monkeypatch.chdir(tmp_path)
    assert "no home directory" in get_error_line("--port=0")
    assert list(tmp_path.iterdir()) == []


def test_outbound_address_is_route_source_or_none(monkeypatch):
    monkeypatch.setattr(network, "ROUTE_PROBE_ADDRESSES", {socket.AF_INET: "127.0.0.1"})
    assert network.find_outbound_address(socket.AF_INET) == "127.0.0.1"

    def raise_unreachable(*_):
        raise OSError("Network is unreachable")

    monkeypatch.setattr(socket.socket, "connect", raise_unreachable)
    assert network.find_outbound_address(socket.AF_INET) is None


@skip_on_windows(missing_feature="text browser that Python would choose")
def test_text_browser_is_never_opened(run_main, monkeypatch, tmp_path):
    (tmp_path / "lynx").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setattr(command.webbrowser, "open", lambda url: None)
    command_line = [
        sys.executable,
        "-c",
        "import webbrowser; print(webbrowser.get().name)",
    ]
    assert "lynx" in subprocess.run(command_line, capture_output=True, text=True).stdout
    run_main("--port=0")
    assert (
        "lynx"
        not in subprocess.run(command_line, capture_output=True, text=True).stdout
    )


@pytest.mark.parametrize("closed", ["at the start", "by its reader"])
def test_command_serves_with_stdout_closed(run_main, monkeypatch, closed):
    served = Event()
    monkeypatch.setattr(command.server, "serve", lambda *_: served.set())
    reader, writer = os.pipe()
    os.close(reader)
    with suppress(OSError), os.fdopen(writer, "w") as broken_pipe:
        monkeypatch.setattr(
            sys, "stdout", None if closed == "at the start" else broken_pipe
        )
        run_main("--port=0")
    assert served.is_set()


@pytest.mark.parametrize("host", ["0.0.0.0", pytest.param("::", marks=needs_ipv6)])
def test_wildcard_host_prints_lan_url(run_main, host):
    local_line, lan_line = run_main(
        "--host", host, "--port=0", "--url-prefix=game/"
    ).splitlines()
    port = re.match(r"Play at http://127\.0\.0\.1:(\d+)/game/ ", local_line)[1]
    assert lan_line == f"Others use http://127.0.0.9:{port}/game/"


def test_lan_url_has_placeholder_without_gateway(run_main, monkeypatch):
    assert "Others" not in run_main("--port=0")
    monkeypatch.setattr(network, "find_outbound_address", lambda family: None)
    local_line, lan_line = run_main("--host=0.0.0.0", "--port=0").splitlines()
    port = re.search(r":(\d+)/", local_line)[1]
    assert lan_line == f"Others use http://<this computer's IP address>:{port}/"


@needs_ipv6
def test_ipv6_wildcard_listener_accepts_ipv4():
    with network.create_listener("::", 0) as listener:
        port = listener.getsockname()[1]
        with socket.create_connection(("127.0.0.1", port), timeout=5) as client:
            assert client.getpeername() == ("127.0.0.1", port)


def test_wildcard_listener_rejects_port_bound_on_loopback(monkeypatch):
    bind = socket.socket.bind

    def bind_like_macos(self, read_server_url):
        """On macOS, binding a wildcard address succeeds even if loopback is bound."""
        bind(
            self,
            ("127.0.0.1", 0) if read_server_url[0] == "0.0.0.0" else read_server_url,
        )

    with socket.create_server(("127.0.0.1", 0)) as other:
        monkeypatch.setattr(socket.socket, "bind", bind_like_macos)
        with pytest.raises(OSError, check=lambda e: e.errno == errno.EADDRINUSE):
            network.create_listener("0.0.0.0", other.getsockname()[1])


def test_wildcard_listener_binds_port_exclusively():
    with (
        network.create_listener("0.0.0.0", 0) as listener,
        socket.socket() as other_socket,
    ):
        expected_errnos = errno.EADDRINUSE, errno.EACCES
        with pytest.raises(OSError, check=lambda error: error.errno in expected_errnos):
            other_socket.bind(("127.0.0.1", listener.getsockname()[1]))
        if sys.platform == "win32":  # Wine rejects that even without the option.
            assert listener.getsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE)


def test_socket_error_message_includes_strerror(get_error_line):
    host = "192.0.2.1"  # No machine has this address, so binding it fails at once.
    with pytest.raises(OSError, match=host) as exception_info:
        socket.create_server((host, 0))
    assert exception_info.value.strerror in get_error_line("--host", host, "--port=0")
