"""A daemon in a process of its own, and the means to kill it in the middle of a shift."""

import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

from ambient_lessons.l00.story import DAY, NAME, START, TOPIC, at
from ambient_lessons.l01.scheduler import Schedule
from ambient_lessons.l02.watcher import Seen, Watch, look
from ambient_lessons.l06.daemon import Daemon, Job
from ambient_lessons.l06.shift import Memory, Result, Worker
from ambient_lessons.l06.store import Store
from coursekit.mock import CHAT_PATH, HttpModel
from coursekit.pages import PageServer, Reply, Request


def daily(url: str, name: str = NAME) -> Job:
    return Job(Watch(name, url, TOPIC), Schedule(START, DAY))


def kill_in_mid_shift(path: Path, url: str, day: int, hasty: bool) -> None:
    """No guessing with sleep(): the child's model never answers, and its first call is the signal to kill."""
    called = threading.Event()

    def never_answer(_: Request) -> Reply:
        called.set()
        return Reply(delay=3600)

    with PageServer({CHAT_PATH: never_answer}) as model:
        arguments = [str(path), url, f"{model.url}/v1", str(day), "hasty" if hasty else "careful"]
        command = [sys.executable, "-P", "-m", "ambient_lessons.l06.child", *arguments]
        with subprocess.Popen(command, env={**os.environ, "no_proxy": "127.0.0.1"}) as child:
            try:
                while not called.wait(0.05):
                    if child.poll() is not None:
                        raise RuntimeError("the child ended before it called the model")
            finally:
                child.kill()  # SIGKILL, or TerminateProcess on Windows: no cleanup code runs


def main(path: str, url: str, model_url: str, day: str, manner: str) -> None:
    worker = Worker(HttpModel(model_url, "any"))

    def hasty(watch: Watch, memory: Memory | None) -> Result:
        """The natural mistake: save the snapshot as soon as it is taken."""
        if memory:
            seen = look(watch, memory.snapshot)
            if isinstance(seen, Seen):
                store.remember(watch.name, Memory(seen.snapshot, memory.conclusions))
        return worker.shift(watch, memory)

    work = hasty if manner == "hasty" else worker.shift
    with closing(Store(path, lambda: at(int(day)))) as store:
        daemon = Daemon(store, [daily(url)], work, worker.model.usage)
        daemon.run(wait=lambda: False)


if __name__ == "__main__":
    main(*sys.argv[1:])
