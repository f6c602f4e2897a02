"""The local test_pages server: a free port, a request log, and pages that are slow, fail or change."""

import hashlib
import json
import mimetypes
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote, urlsplit

_TYPES = mimetypes.MimeTypes()  # Python's own table: Windows' registry can call a script plain text


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]  # names in lower case
    body: bytes = b""

    def json(self) -> Any:
        return json.loads(self.body)

    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Reply:
    body: str | bytes | Iterable[bytes] = ""  # an iterator is streamed, and may never end
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0


Route = str | bytes | Reply | Callable[[Request], "str | bytes | Reply"]


def page(title: str, *paragraphs: str) -> str:
    """A small HTML page. A paragraph that starts with "<" is markup; any other is text."""
    body = "".join(text if text.startswith("<") else f"<p>{escape(text)}</p>" for text in paragraphs)
    return f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title><body><h1>{escape(title)}</h1>{body}"


def json_reply(value: object, status: int = 200, **headers: str) -> Reply:
    named = {name.replace("_", "-"): text for name, text in headers.items()}
    return Reply(json.dumps(value, ensure_ascii=False), status, "application/json", named)


def redirect(location: str, status: int = 302) -> Reply:
    return Reply(status=status, headers={"Location": location})


def in_turn(*replies: Route) -> Route:
    """Each request gets the next reply, and the last one repeats."""
    waiting = list(replies)

    def route(request: Request) -> str | bytes | Reply:
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return reply(request) if callable(reply) else reply

    return route


class PageServer:
    """Serves `routes` (which may be changed while it runs; "*" catches the rest), then files from `folder`."""

    def __init__(
        self,
        routes: Mapping[str, Route] | None = None,
        folder: Path | None = None,
        *,
        host: str = "127.0.0.1",
        latency: float = 0.0,
        etags: bool = False,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.routes = dict(routes or {})
        self.folder = folder.resolve() if folder else None
        self.latency = latency
        self.etags = etags
        self.log: list[Request] = []
        self.connections = 0
        self.stopping = threading.Event()
        self._server = _Server((host, 0), _Handler)
        self._server.owner = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self.host, self.port = host, self._server.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def requests(self, path: str) -> list[Request]:
        return [request for request in self.log if request.path == path]

    def answer(self, request: Request) -> Reply:
        self.log.append(request)
        route = self.routes.get(request.path) or self._file(request.path) or self.routes.get("*")
        found = route(request) if callable(route) else route
        if found is None:
            return Reply(page("404 Not Found"), 404)
        reply = found if isinstance(found, Reply) else Reply(found)
        if self.etags and reply.status == 200 and isinstance(reply.body, str | bytes):
            data = reply.body.encode() if isinstance(reply.body, str) else reply.body
            tag = f'"{hashlib.sha1(data).hexdigest()}"'
            if request.headers.get("if-none-match") == tag:
                return Reply(status=304, headers={"ETag": tag})
            return Reply(data, 200, reply.type, {**reply.headers, "ETag": tag}, reply.delay)
        return reply

    def _file(self, path: str) -> Reply | None:
        if self.folder is None or "\0" in path:
            return None
        target = (self.folder / path.lstrip("/")).resolve()
        if target.is_dir() and not path.endswith("/"):  # as web hosts do, so that relative links resolve
            return redirect(quote(path) + "/", 301)
        target = target / "index.html" if target.is_dir() else target
        if not target.is_relative_to(self.folder) or not target.is_file():
            return None
        kind = _TYPES.guess_type(target)[0] or "application/octet-stream"
        return Reply(target.read_bytes(), type=f"{kind}; charset=utf-8" if kind.startswith("text/") else kind)


class _Server(ThreadingHTTPServer):
    owner: PageServer
    request_queue_size = 256
    block_on_close = False

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # the default also looks the host's name up, which is slow offline
        self.server_address = self.socket.getsockname()

    def get_request(self) -> tuple[socket.socket, Any]:
        self.owner.connections += 1
        return super().get_request()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):  # clients hang up, as they are meant to on slow and endless pages
            super().handle()

    def do_GET(self) -> None:
        owner, parts = self.server.owner, urlsplit(self.path)
        if owner.stopping.is_set():
            self.close_connection = True
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        reply = owner.answer(Request(self.command, unquote(parts.path), dict(parse_qsl(parts.query)), headers, body))
        owner.stopping.wait(owner.latency + reply.delay)
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        length = {"Content-Length": str(len(data))} if isinstance(data, bytes) else {"Connection": "close"}
        for name, value in {"Content-Type": reply.type, **length, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [] if self.command == "HEAD" else [data] if isinstance(data, bytes) else data:
            if owner.stopping.is_set():
                break
            self.wfile.write(chunk)

    do_POST = do_PUT = do_DELETE = do_HEAD = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        return None
