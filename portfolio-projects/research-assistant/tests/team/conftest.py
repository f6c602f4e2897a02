import pytest

from coursekit.accounts import Person
from coursekit.serving import Served
from research_assistant_benchmarks.world import COMMAND


@pytest.fixture
def app(docs):
    started = []

    def start(*options):
        started.append(Served([*COMMAND, "serve", "--port", "0", "--allow", docs, *options]))
        return started[-1]

    yield start
    assert not any("Traceback" in server.stop() for server in started)


@pytest.fixture
def person(cli):
    def add(server, name, role="member"):
        assert cli("users", "add", name, "--role", role).code == 0
        return Person(server, cli("users", "token", name).out.removesuffix("\n"))

    return add


@pytest.fixture
def finished(until):
    def run(who, question, **fields):
        started = who.post("/api/runs", {"question": question, **fields})
        assert started.status == 202, started.body
        path = f"/api/runs/{started.json['run_id']}"
        until(lambda: who.get(path).json["status"] not in ("queued", "running"))
        return who.get(path).json

    return run
