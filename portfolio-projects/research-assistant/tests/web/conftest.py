import pytest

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
