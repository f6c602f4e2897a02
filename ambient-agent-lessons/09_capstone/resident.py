"""The production daemon under the story's clock: in this process, or in a child that can be killed."""

import asyncio
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ambient_lessons.l00.story import HOUR, StoryClock
from coursekit.mock import HttpModel, MockModel, Model
from research_assistant.ambient.daemon import AmbientDaemon
from research_assistant.config import Settings
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService

Values = dict[str, Any]  # settings, by name
ABSENCE_SECONDS = 3 * 3600  # the story's clock jumps an hour at a time, and the default would call that downtime


class OwnSettings(Settings):
    """Only what is passed in counts. Your environment, your data and your NOTIFY_URLS are never read."""

    @classmethod
    def settings_customise_sources(cls, *_: Any, **sources: Any) -> tuple[Any, ...]:
        return (sources["init_settings"],)


@contextmanager
def served(model: Model) -> Iterator[Values]:
    """Production reaches every model over HTTP, so the mock gets a server."""
    if isinstance(model, HttpModel):
        yield {
            "openai_base_url": model.base_url,
            "llm_model": model.name,
            "openai_api_key": model.key or None,
            "llm_extra_body": model.extra_body,
        }
        return
    assert isinstance(model, MockModel)
    with model.server() as server:
        yield {"openai_base_url": f"{server.url}/v1", "llm_model": "mock"}


@contextmanager
def opened(values: Values, clock: StoryClock) -> Iterator[AmbientService]:
    """Build the production service, with these settings and the story's clock."""
    settings = OwnSettings(local_models="off", timezone="UTC", absence_seconds=ABSENCE_SECONDS, **values)
    with ResearchService(settings, clock) as research:
        yield AmbientService(research)


@dataclass
class Resident:
    """`AmbientDaemon.run` takes the lock, starts, and ticks every second. Here the caller says when to tick."""

    daemon: AmbientDaemon
    loop: asyncio.Runner

    def tick(self) -> None:
        self.loop.run(self.daemon.tick(wait=True))


@contextmanager
def resident(ambient: AmbientService) -> Iterator[Resident]:
    daemon = ambient.daemon()
    with daemon.residing(), asyncio.Runner() as loop:
        try:
            loop.run(daemon.start())
            yield Resident(daemon, loop)
        finally:
            loop.run(ambient.close())


@dataclass
class Child:
    process: "subprocess.Popen[str]"
    clock: StoryClock

    def tick(self) -> None:
        """Tell it the time, and wait until that tick is over."""
        assert self.process.stdin and self.process.stdout
        print(self.clock().isoformat(), file=self.process.stdin, flush=True)
        if not self.process.stdout.readline():
            raise RuntimeError("the daemon's process ended by itself")


@contextmanager
def child_until_killed(values: Values, clock: StoryClock) -> Iterator[Child]:
    command = [sys.executable, "-P", "-m", "ambient_lessons.l09.resident"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            # Through the pipe, because the settings may hold a key, and a command line is public.
            print(json.dumps([values, clock().isoformat()]), file=process.stdin, flush=True)
            yield Child(process, clock)
        finally:
            process.kill()  # SIGKILL, or TerminateProcess on Windows


def hours(clock: StoryClock, start: datetime, end: datetime) -> Iterator[datetime]:
    for hour in range((end - start) // HOUR + 1):
        clock.now = start + hour * HOUR
        yield clock.now


def main() -> None:
    values, now = json.loads(sys.stdin.readline())
    clock = StoryClock(datetime.fromisoformat(now))
    with opened(values, clock) as ambient, resident(ambient) as daemon:
        for line in sys.stdin:
            clock.now = datetime.fromisoformat(line.strip())
            daemon.tick()
            print("done", flush=True)


if __name__ == "__main__":
    main()
