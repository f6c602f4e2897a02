"""An HTTP proxy on loopback that hands on to a SOCKS5 one, for pip and urllib, which speak only the first.

Standard library only: pip cannot fetch a SOCKS library through a SOCKS proxy.
"""

import select
import socket
import socketserver
import threading
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult, quote, unquote, urlsplit

_SECONDS = 300
_CHUNK = 2**16
_NO_PASSWORD, _PASSWORD = 0, 2  # the ways to sign in, as RFC 1928 numbers them
_ADDRESS_BYTES = {1: 4, 4: 16}  # IPv4 and IPv6; a name comes with its length


def http_proxies(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables to add, so that a client which knows only HTTP proxies goes where the environment says."""
    given = {name.lower(): value for name, value in environment.items() if value}
    added = {}
    for name in ("http_proxy", "https_proxy"):
        proxy = given.get(name) or given.get("all_proxy")
        if proxy is None:
            continue
        try:
            parts = urlsplit(_escaped(proxy if "://" in proxy else f"http://{proxy}"))
        except ValueError:
            raise OSError("write the proxy as http://HOST:PORT or socks5://HOST:PORT") from None
        added[name] = _start_bridge(parts) if parts.scheme.startswith("socks") else parts.geturl()
        added["no_proxy"] = ",".join(filter(None, [given.get("no_proxy"), "localhost", "127.0.0.1"]))
    if given.get("no_proxy") == "*":
        return {}
    return added | {name.upper(): value for name, value in added.items()}


def _escaped(proxy: str) -> str:
    scheme, _, rest = proxy.partition("://")
    credentials, at, place = rest.rpartition("@")
    return f"{scheme}://{quote(credentials, safe=':%')}{at}{place}"


def _start_bridge(proxy: SplitResult) -> str:
    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0  # what follows the head is relayed from the socket itself

        def handle(self) -> None:
            with suppress(OSError, ValueError):
                _serve(self, proxy)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_address[1]}"


def _serve(client: socketserver.StreamRequestHandler, proxy: SplitResult) -> None:
    method, target, version = client.rfile.readline().decode("latin-1").split()
    headers = b""
    while (line := client.rfile.readline()).strip():
        if not line.lower().startswith((b"connection:", b"proxy-")):
            headers += line
    place = urlsplit(f"//{target}" if method == "CONNECT" else target)
    with socket.create_connection((proxy.hostname, proxy.port or 1080), _SECONDS) as remote:
        _sign_in(remote, proxy)
        _ask_for(remote, place.hostname or "", place.port or 80)
        if method == "CONNECT":
            client.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            path = target.partition(place.netloc)[2] or "/"
            remote.sendall(f"{method} {path} {version}\r\nConnection: close\r\n".encode() + headers + b"\r\n")
        _relay(client.connection, remote)


def _sign_in(remote: socket.socket, proxy: SplitResult) -> None:
    remote.sendall(bytes([5, 1, _PASSWORD if proxy.username else _NO_PASSWORD]))
    _, chosen = _receive(remote, 2)
    if chosen == _PASSWORD:
        remote.sendall(b"\1" + _counted(unquote(proxy.username or "")) + _counted(unquote(proxy.password or "")))
        _receive(remote, 2)  # a proxy that refuses hangs up next


def _ask_for(remote: socket.socket, host: str, port: int) -> None:
    remote.sendall(b"\5\1\0\3" + _counted(host) + port.to_bytes(2))  # by name, which the proxy looks up
    _, refusal, _, kind = _receive(remote, 4)
    if refusal:
        raise OSError(f"the proxy did not connect to {host}")
    address_bytes = _ADDRESS_BYTES.get(kind) or _receive(remote, 1)[0]
    _receive(remote, address_bytes + 2)


def _counted(text: str) -> bytes:
    return bytes([len(text.encode())]) + text.encode()


def _receive(remote: socket.socket, count: int) -> bytes:
    received = b""
    while len(received) < count:
        piece = remote.recv(count - len(received))
        if not piece:
            raise OSError("the proxy hung up")
        received += piece
    return received


def _relay(one: socket.socket, other: socket.socket) -> None:
    opposite = {one: other, other: one}
    while ready := select.select([one, other], [], [], _SECONDS)[0]:
        data = ready[0].recv(_CHUNK)
        if not data:
            return
        opposite[ready[0]].sendall(data)
