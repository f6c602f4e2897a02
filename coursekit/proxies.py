"""For tests: a SOCKS5 or HTTP proxy on loopback, which alone knows where some names lead."""

import base64
import select
import socket
import socketserver
import threading
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

_SOCKS_OK = b"\5\0\0\1" + bytes(6)
_SOCKS_UNREACHABLE = b"\5\4\0\1" + bytes(6)


class ProxyServer:
    """`names` gives the port on loopback that stands for each host. `asked` lists every host that was asked for."""

    def __init__(self, kind: str, names: dict[str, int] | None = None, password: str = "") -> None:
        self.kind = kind  # socks5 or http
        self.names = dict(names or {})
        self.password = password  # of the user "me"
        self.asked: list[str] = []
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.place = f"127.0.0.1:{self._server.server_address[1]}"
        self.url = f"{kind}://{self.place}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def connect(self, host: str) -> socket.socket | None:
        self.asked.append(host)
        return socket.create_connection(("127.0.0.1", self.names[host])) if host in self.names else None


class _Server(socketserver.ThreadingTCPServer):
    owner: ProxyServer
    daemon_threads = True
    request_queue_size = 128


class _Handler(socketserver.StreamRequestHandler):
    server: _Server
    rbufsize = 0

    def handle(self) -> None:
        with suppress(OSError, ValueError, IndexError):
            remote = self._socks() if self.server.owner.kind == "socks5" else self._http()
            if remote:
                with remote:
                    self._relay(remote)

    def _counted(self) -> bytes:
        return self.rfile.read(self.rfile.read(1)[0])

    def _socks(self) -> socket.socket | None:
        owner = self.server.owner
        if self.rfile.read(1) != b"\5":
            return None
        self._counted()
        self.wfile.write(b"\5\2" if owner.password else b"\5\0")
        if owner.password:
            self.rfile.read(1)
            is_right = (self._counted(), self._counted()) == (b"me", owner.password.encode())
            self.wfile.write(b"\1\0" if is_right else b"\1\1")
            if not is_right:
                return None
        is_name = self.rfile.read(4)[3] == 3
        host = self._counted().decode() if is_name else socket.inet_ntoa(self.rfile.read(4))
        self.rfile.read(2)
        remote = owner.connect(host)
        self.wfile.write(_SOCKS_OK if remote else _SOCKS_UNREACHABLE)
        return remote

    def _http(self) -> socket.socket | None:
        owner = self.server.owner
        method, target, version = self.rfile.readline().decode().split()
        headers = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        token = base64.b64encode(f"me:{owner.password}".encode()).decode()
        if owner.password and not any(line.endswith(token) for line in headers):
            self._answer("407 Proxy Authentication Required")
            return None
        place = urlsplit(f"//{target}" if method == "CONNECT" else target)
        remote = owner.connect(place.hostname or "")
        if remote is None:
            self._answer("502 Bad Gateway")
        elif method == "CONNECT":
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            kept = [line for line in headers if not line.lower().startswith(("proxy-", "connection:"))]
            request = f"{method} {target.partition(place.netloc)[2]} {version}"
            remote.sendall("\r\n".join([request, "Connection: close", *kept, "", ""]).encode())
            lengths = [line.partition(":")[2] for line in kept if line.lower().startswith("content-length:")]
            if lengths:
                remote.sendall(self.connection.recv(int(lengths[0]), socket.MSG_WAITALL))
            head = remote.recv(2**16)
            self.wfile.write(head.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        return remote

    def _answer(self, status: str) -> None:
        self.wfile.write(f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n".encode())

    def _relay(self, remote: socket.socket) -> None:
        opposite = {self.connection: remote, remote: self.connection}
        while ready := select.select(list(opposite), [], [], 60)[0]:
            data = ready[0].recv(2**16)
            if not data:
                return
            opposite[ready[0]].sendall(data)
