import json
import ssl
import time
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
import trustme

from coursekit.mock import CHAT_PATH
from coursekit.pages import PageServer
from coursekit.proxies import ProxyServer
from research_assistant.cli import main
from research_assistant_benchmarks import world

HANDBOOK = """# Lantern handbook

## Timeouts

A Lantern request times out after 45 seconds.

## Retention

Lantern keeps audit logs for 90 days.

## Plans

| Plan | Seats | Monthly price |
| --- | --- | --- |
| Starter | 5 | 20 dollars |
| Team | 50 | 180 dollars |

## Ports

The Lantern daemon listens on port 7421.
"""


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def ask(cli):
    return lambda *arguments: cli(*arguments, "--json").json


@pytest.fixture
def setenv(monkeypatch):
    def apply(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(name, str(value))

    return apply


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(PageServer(*arguments, **options))


@pytest.fixture
def company(serve, tmp_path):
    """HTTPS servers under names that only a proxy knows, signed by an authority that only `company.pem` names."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "company.pem")

    def site(proxy, name, routes):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        server = serve(routes, tls=context)
        proxy.names[name] = server.port
        return server

    site.pem = tmp_path / "company.pem"
    return site


@pytest.fixture
def proxy_server():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(ProxyServer(*arguments, **options))


@pytest.fixture
def socks(proxy_server, company, setenv):
    """A SOCKS proxy and the company's authority, both set."""
    proxy = proxy_server("socks5")
    setenv(ALL_PROXY=proxy.url, SSL_CERT_FILE=company.pem)
    return proxy


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "my 文档"
    folder.mkdir()
    (folder / "handbook.md").write_text(HANDBOOK, "utf-8")
    return folder


@pytest.fixture
def web(serve, setenv):
    """A site whose every page is also a search result."""

    def start(routes, snippet=""):
        server = serve(routes)
        server.routes.setdefault("/search", world.searxng([server.url + path for path in routes], snippet))
        setenv(**world.web_settings(server))
        return server

    return start


@pytest.fixture
def model(serve, setenv):
    def start(**steps):
        mock = world.research_model(**steps)
        mock.http = serve({CHAT_PATH: mock.route})
        mock.asked = lambda step: [prompt for prompt in mock.prompts if world.step_of(prompt) == step]
        setenv(**world.model_settings(mock.http))
        return mock

    return start


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline, "the condition never held"
            time.sleep(0.05)
        return value

    return wait
