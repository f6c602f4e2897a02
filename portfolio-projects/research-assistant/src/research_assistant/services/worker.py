"""A worker process: Procrastinate's loops for runs and for shifts, and a scheduler in case it is needed."""

import asyncio
import logging
from typing import Any

from procrastinate import App, PsycopgConnector, RetryStrategy
from procrastinate.exceptions import ConnectorException

from evidencekit.core.outcomes import cause_of
from research_assistant.services.jobs import Jobs
from research_assistant.services.research import ResearchService
from research_assistant.services.scheduling import Scheduler
from research_assistant.services.spaces import Spaces
from research_assistant.store.queue import RUNS, SHIFTS

log = logging.getLogger(__name__)

_SHIFTS_AT_ONCE = 8
_RETRY_SECONDS = 2
_BEATS_IN_A_TIMEOUT = 5
_QUEUE_CONNECTIONS = 2


async def work(service: ResearchService, folders: list[str] | None, stop: asyncio.Event) -> None:
    """Take jobs until `stop` is set. Those under way then get DRAIN_SECONDS, and what is left is queued again."""
    for noisy in ("procrastinate", "psycopg"):  # they log a traceback for each job that is merely to be tried again
        logging.getLogger(noisy).setLevel(logging.CRITICAL)
    asyncio.get_running_loop().set_exception_handler(_unless_the_queues)
    spaces = Spaces(service, folders)
    jobs = Jobs(spaces)
    queue = _queue_for(service, jobs)
    settings = service.settings
    shared = {
        "install_signal_handlers": False,
        "delete_jobs": "always",
        "fetch_job_polling_interval": 1,
        "shutdown_graceful_timeout": settings.drain_seconds,
        "update_heartbeat_interval": settings.worker_timeout / _BEATS_IN_A_TIMEOUT,
        "stalled_worker_timeout": settings.worker_timeout,
    }
    async with queue.open_async(), asyncio.TaskGroup() as group:
        tasks = [
            group.create_task(_listen(queue, queues=[RUNS], concurrency=settings.max_parallel_runs, **shared)),
            group.create_task(_listen(queue, queues=[SHIFTS], concurrency=_SHIFTS_AT_ONCE, **shared)),
            group.create_task(Scheduler(spaces, queue).run()),
            group.create_task(jobs.rest_when_idle()),
        ]
        await stop.wait()
        for task in tasks:
            task.cancel()
    await spaces.close()


def _unless_the_queues(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A job's end cannot be recorded in an outage, or once another worker has finished it. Neither loses anything."""
    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)


def _queue_for(service: ResearchService, jobs: Jobs) -> App:
    conninfo = service.uow.database.conninfo
    queue = App(connector=PsycopgConnector(conninfo=conninfo, min_size=1, max_size=_QUEUE_CONNECTIONS))
    queue.task(name=RUNS, queue=RUNS, retry=RetryStrategy(wait=_RETRY_SECONDS))(jobs.run)
    queue.task(name=SHIFTS, queue=SHIFTS)(jobs.shift)  # one that fails is still due, and is queued again
    return queue


async def _listen(queue: App, **options: Any) -> None:
    """Procrastinate's loop ends when it loses the database, so it is started again."""
    this = asyncio.current_task()
    while this and not this.cancelling():
        try:
            await queue.run_worker_async(**options)
        except Exception as error:  # a boundary
            log.warning("the queue cannot be reached (%s); trying again", cause_of(error))
        if not this.cancelling():
            await asyncio.sleep(_RETRY_SECONDS)
