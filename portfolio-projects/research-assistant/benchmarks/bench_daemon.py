"""100 SIGKILLs of a real daemon while its source changes, with a real SMTP server and webhook."""

import random
import socket
import tempfile
import time
from collections.abc import Callable
from email import message_from_bytes, policy
from pathlib import Path
from typing import Any

from aiosmtpd.controller import Controller

from coursekit.bench import Figure
from coursekit.pages import PageServer, page
from research_assistant.config import Settings
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.world import COMMAND, start

KILLS = 100


class _Mailbox:
    def __init__(self) -> None:
        self.mails: list[str] = []

    async def handle_DATA(self, server: Any, session: Any, envelope: Any) -> str:
        self.mails.append(str(message_from_bytes(envelope.content, policy=policy.default)["Subject"]))
        return "250 OK"


def _until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 90
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)


def measure(data: Path | None) -> list[Figure]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    mailbox, chance, prices = _Mailbox(), random.Random(1), [1000]
    smtp = Controller(mailbox, "127.0.0.1", port, server_hostname="localhost")
    smtp.start()
    site = PageServer(
        {"/w": lambda _: page("Lantern", f"The Team plan costs ${prices[-1]} a year."), "/hook": "ok"},
        latency=0.03,
        etags=True,
    )
    settings = {"LOCAL_MODELS": "off", "DAILY_INTERRUPT_QUOTA": "9999", "ENABLE_ADAPTIVE_SCAN": "false"}
    settings["NOTIFY_URLS"] = f"json://127.0.0.1:{site.port}/hook,mailto://127.0.0.1:{port}?from=a@a.test&to=b@a.test"
    with (
        site,
        tempfile.TemporaryDirectory() as scratch,
        ResearchService(Settings.load(Path(scratch, ".env"), research_home=Path(scratch, "home"))) as service,
    ):
        ambient = AmbientService(service)
        ambient.add(name="w", target=f"{site.url}/w", topic="Lantern prices", every="1s")
        start(Path(scratch), "watch", "check", command=COMMAND, **settings).communicate()

        def times_reported(price: int) -> int:
            return sum(f"${price}" in message.title for message in ambient.inbox.messages("notify"))

        midway = {"research": 0, "delivery": 0}
        for _ in range(KILLS):
            # A page shows only its latest state, so it moves on once the last change has been seen.
            prices += [prices[-1] + 1] * (len(prices) == 1 or times_reported(prices[-1]) > 0)
            looks, daemon = len(site.requests("/w")), start(Path(scratch), "daemon", command=COMMAND, **settings)
            _until(lambda looks=looks: len(site.requests("/w")) > looks)  # type: ignore[misc]
            time.sleep(chance.uniform(0, 2.4))
            daemon.kill()
            daemon.communicate()
            midway["research"] += not times_reported(prices[-1])
            midway["delivery"] += bool(ambient.outbox.waiting())
        daemon = start(Path(scratch), "daemon", command=COMMAND, **settings)
        _until(lambda: times_reported(prices[-1]) and not ambient.outbox.waiting())
        daemon.terminate()
        daemon.communicate()
        changes = prices[1:]
        counts = {
            ("once", "Changes in the inbox exactly once"): sum(times_reported(price) == 1 for price in changes),
            ("mail", "Changes that reached SMTP"): sum(
                any(f"${price}" in mail for mail in mailbox.mails) for price in changes
            ),
            ("hook", "Changes that reached the webhook"): sum(
                any(f"${price}" in r.json()["title"] for r in site.requests("/hook")) for price in changes
            ),
        }
    smtp.stop()
    return [
        Figure(
            "midway",
            f"Of {KILLS} kills: with a change not yet stored; with a delivery waiting",
            f"{midway['research']}; {midway['delivery']}",
        ),
        *(
            Figure(key, label, f"{count} of {len(changes)}", "all", count == len(changes))
            for (key, label), count in counts.items()
        ),
    ]
