import os

import pytest

from research_assistant.config import Settings
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService

from .support import START, TOPIC


@pytest.fixture
def watched(ask, serve):
    """Adds a watch and takes its first look. Calling the result changes the source and checks again."""

    def add(first, *options, topic=TOPIC):
        site = serve({"/w": first}, etags=True)
        ask("watch", "add", f"{site.url}/w", "--name", "w", "--topic", topic, *options)
        assert [(shift["outcome"], shift["level"]) for shift in ask("watch", "check")] == [("researched", "minor")]

        def becomes(route):
            site.routes["/w"] = route
            return ask("watch", "check", "w")[0]

        becomes.site = site
        return becomes

    return add


@pytest.fixture
async def resident():
    """An ambient service under a clock that the test moves."""
    opened = []

    def build(**settings):
        service = ResearchService(Settings(timezone="UTC", absence_seconds=7200, **settings), lambda: build.now)
        opened.append(AmbientService(service))
        return opened[-1]

    build.now = START
    yield build
    for ambient in opened:
        await ambient.close()
        ambient.research.uow.close()


@pytest.fixture
def graded(each_ranking, resident, serve):
    """Grades one change of a page, with the word lists and with the local models. The models stay loaded."""
    ambient = resident(report_first_look=False, daily_interrupt_quota=1000)
    site = serve({})

    async def grade(before, after, topic=TOPIC, **fields):
        name = f"w{len(site.routes)}"
        ambient.add(name=name, target=f"{site.url}/{name}", topic=topic, **fields)
        for version in (before, after):
            site.routes[f"/{name}"] = version
            (shift,) = await ambient.check(name)
        return shift

    grade.by_models = "LOCAL_MODELS" not in os.environ
    return grade
