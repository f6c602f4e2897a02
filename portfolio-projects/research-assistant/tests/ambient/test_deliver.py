import socket
from datetime import timedelta
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from coursekit.pages import Reply, in_turn

from .support import TOPIC, notes


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"DAILY_INTERRUPT_QUOTA": 1}, ["notify", "digest"]),
        ({"QUIET_HOURS": "00:00-24:00"}, ["digest"] * 2),
        ({"ENABLE_PROACTIVITY": "false"}, ["digest"] * 2),
        ({"ENABLE_INBOX": "false"}, [""] * 2),
    ],
)
def test_what_may_not_interrupt_waits_in_the_digest(watched, setenv, settings, expected):
    setenv(**settings)
    becomes = watched(notes())
    assert [becomes(notes(end=f"{year}-01-01"))["channel"] for year in (2028, 2029)] == expected


@pytest.mark.parametrize("agency", ["propose", "act"])
def test_agency_decides_who_acts(cli, ask, watched, agency):
    watched(notes(), "--agency", agency, "--action", "outgoing")(notes(price="$99"))
    if agency == "propose":
        (proposal,) = ask("inbox", "--channel", "proposal")
        assert not Path("outgoing").exists()
        assert ask("approve", proposal["id"])["state"] == "approved" and cli("approve", proposal["id"]).code == 2
    assert ["$99" in path.read_text("utf-8") for path in Path("outgoing").iterdir()] == [True]


def test_a_run_that_waits_for_approval_is_in_the_inbox(ask, docs):
    ask("Which port does the daemon listen on?", "--source", docs, "--publish", "out", "--approval")
    (waiting,) = ask("inbox")
    assert (
        ask("approve", waiting["id"])["state"] == "approved" and Path("out").exists() and ask("inbox", "--unread") == []
    )


async def test_a_failed_delivery_waits_and_is_retried_on_its_channel_alone(resident, serve):
    mails = []

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):
            mails.append(envelope.content)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    smtp = Controller(Mailbox(), "127.0.0.1", port, ready_timeout=60, server_hostname="localhost")
    smtp.start()
    site = serve({"/w": notes(), "/hook": in_turn(Reply(delay=60), "ok")})
    urls = [f"json://127.0.0.1:{site.port}/hook?rto=1", f"mailto://127.0.0.1:{port}?from=a@a.test&to=b@a.test"]
    ambient = resident(notify_urls=urls)
    ambient.add(name="w", target=f"{site.url}/w", topic=TOPIC)
    await ambient.check()
    site.routes["/w"] = notes(price="$30")
    await ambient.check()
    assert (len(mails), len(ambient.status()["undelivered"])) == (1, 1)
    resident.now += timedelta(minutes=1)
    await resident(notify_urls=urls).outbox.flush()
    smtp.stop()
    assert (len(mails), len(site.requests("/hook")), ambient.status()["undelivered"]) == (1, 2, [])
    assert "$30" in site.requests("/hook")[1].json()["message"]


def test_a_test_message_is_sent(cli, serve, setenv):
    assert cli("inbox", "test").code == 2
    hook = serve({"/": "ok"})
    setenv(NOTIFY_URLS=f"json://127.0.0.1:{hook.port}/")
    assert cli("inbox", "test").code == 0 and len(hook.log) == 1
