"""Servers and workers as real processes on one database. Each has a folder and a home that no other sees."""

import http.client
import json
import os
import socket
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

from research_assistant_benchmarks import world

T = TypeVar("T")


def until(condition: Callable[[], T], seconds: float = 120, pause: float = 0.1) -> T:
    """The condition's value once it is true, or its last."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(pause)
    return value


class Machine:
    """One command, which can be killed and started again. Each start is on an empty disk."""

    def __init__(self, folder: Path, arguments: list[str], settings: dict[str, str], port: int = 0) -> None:
        self.folder = folder
        self.port = port
        self._command = [*world.COMMAND, *arguments]
        self._settings = settings
        self._starts = 0
        folder.mkdir()
        self.start()

    def start(self) -> None:
        self._starts += 1
        disk = self.folder / str(self._starts)
        disk.mkdir()
        settings = {**os.environ, **self._settings, "RESEARCH_HOME": str(disk / "home")}
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self._command, cwd=disk, env=settings, stdout=log, stderr=log)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def log(self) -> str:
        return (self.folder / "log").read_text("utf-8")

    def call(self, method: str, path: str, token: str = "", body: object = None) -> tuple[int, Any]:
        """The status and the JSON; 0 if no answer came."""
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", data, headers, method=method)
        try:
            with urllib.request.urlopen(request, timeout=60) as response:
                text = response.read().decode()
                return response.status, json.loads(text) if "json" in response.headers["Content-Type"] else text
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except (OSError, http.client.HTTPException):
            return 0, None


class Cluster:
    """All of them are killed on leaving."""

    def __init__(self, folder: Path, **settings: str) -> None:
        self.folder = folder
        self.settings = {"LOCAL_MODELS": "off", "REQUESTS_PER_MINUTE": "1000000", **settings}
        self.servers: list[Machine] = []
        self.workers: list[Machine] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for machine in self.servers + self.workers:
            machine.kill()

    def add_user(self, name: str, role: str = "member") -> str:
        """Make an account, and return its token."""
        world.run_json(self.folder, "users", "add", name, "--role", role, **self.settings)
        return str(world.run_json(self.folder, "users", "token", name, **self.settings)["token"])

    def add_server(self, **settings: str) -> Machine:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        folder = self.folder / f"server-{len(self.servers)}"
        server = Machine(folder, ["serve", "--port", str(port)], {**self.settings, **settings}, port)
        self.servers.append(server)
        if not until(lambda: server.call("GET", "/readyz")[0] == 200):
            raise RuntimeError(f"the server did not start: {server.log()}")
        return server

    def add_worker(self, **settings: str) -> Machine:
        worker = Machine(self.folder / f"worker-{len(self.workers)}", ["worker"], {**self.settings, **settings})
        self.workers.append(worker)
        return worker

    def get(self, path: str, token: str) -> Any:
        """Ask each server in turn, as a load balancer would, until one answers."""

        def answer() -> list[Any]:
            replies = (server.call("GET", path, token) for server in self.servers)
            return next(([body] for status, body in replies if status == 200), [])

        (body,) = until(answer)
        return body
