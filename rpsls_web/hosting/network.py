"""The listening socket, and the URLs at which browsers reach it."""

import socket
import sys
from types import MappingProxyType

DEFAULT_PORT = 8000  # Flask's 5000 is taken by AirPlay on macOS.
WILDCARD_ADDRESSES = ("0.0.0.0", "::")
LOOPBACK = "127.0.0.1"
ADDRESS_PLACEHOLDER = "<this computer's IP address>"
# These addresses are reserved for documentation, so they take the default route.
ROUTE_PROBE_ADDRESSES = MappingProxyType(
    {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}
)


def create_listener_with_fallback(host: str, port: int | None) -> socket.socket:
    """Listen on `port`. If it is None, use DEFAULT_PORT or else any free port."""
    if port is not None:
        return create_listener(host, port)
    try:
        return create_listener(host, DEFAULT_PORT)
    except OSError:
        return create_listener(host, 0)


def create_listener(host: str, port: int) -> socket.socket:
    """Return a listening socket, preferring IPv4 if `host` has both families."""
    family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
    if address[0] not in WILDCARD_ADDRESSES:
        return socket.create_server(address, family=family)
    # macOS and Windows would let us share the port with a program bound to it on
    # loopback, and our URL would then open that program. This raises if one does.
    socket.create_server((LOOPBACK, port)).close()
    is_dual_stack = address[0] == "::" and socket.has_dualstack_ipv6()
    if sys.platform != "win32":
        return socket.create_server(
            address, family=family, dualstack_ipv6=is_dual_stack
        )

    # Without this option, Windows would let a later program bind the port on loopback.
    # It must be set before binding, which `create_server` does not allow.
    listener = socket.socket(family)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, True)
    if is_dual_stack:
        listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, False)
    listener.bind(address)
    listener.listen()
    return listener


def get_local_url(listener: socket.socket) -> str:
    """Return the URL of `listener` for a browser on this machine."""
    host, port = listener.getsockname()[:2]
    if host in WILDCARD_ADDRESSES:
        host = LOOPBACK if host == "0.0.0.0" or socket.has_dualstack_ipv6() else "::1"
    return format_url(host, port)


def get_lan_url(listener: socket.socket) -> str | None:
    """Return the URL for other machines, if `listener` has a wildcard address."""
    host, port = listener.getsockname()[:2]
    if host not in WILDCARD_ADDRESSES:
        return None
    ipv4_address = find_outbound_address(socket.AF_INET)
    outbound_address = ipv4_address or find_outbound_address(listener.family)
    # A network without a gateway has no default route, so the address is unknown.
    return format_url(outbound_address or ADDRESS_PLACEHOLDER, port)


def find_outbound_address(family: socket.AddressFamily) -> str | None:
    """Return the source address of this machine's default route in `family`."""
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:
            # Connecting a UDP socket sends nothing. It only selects a route.
            probe.connect((ROUTE_PROBE_ADDRESSES[family], DEFAULT_PORT))
            return str(probe.getsockname()[0])
    except OSError:
        return None


def format_url(host: str, port: int) -> str:
    """Return the origin for `host` and `port`, with an IPv6 address in brackets."""
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
