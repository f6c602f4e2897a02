import asyncio
import os
import threading
from datetime import timedelta
from pathlib import Path

from coursekit.pages import Reply
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.world import start

from .support import START, TOPIC, channels, notes


async def test_backoff_missed_shifts_absence_and_the_daily_report(resident, serve):
    site, ambient = serve({"/w": notes()}), resident()
    ambient.add(name="w", target=f"{site.url}/w", topic=TOPIC, every="1h")
    daemon, looked = ambient.daemon(), []
    for hour in range(12):
        resident.now = START + timedelta(hours=hour, minutes=1)
        looked += [hour] * len(await daemon.tick(wait=True))
    assert looked == [0, 1, 3, 7, 11]
    site.routes["/w"], resident.now = notes(price="$30"), START + timedelta(hours=20, minutes=30)
    restarted = resident().daemon()
    await restarted.start()
    assert [shift.missed for shift in await restarted.tick(wait=True)] == [5] and await restarted.tick(wait=True) == []
    assert ambient.store.get("w").due_at == "2026-03-03T06:00:00Z"
    assert [message["title"][:13] for message in ambient.messages()] == [
        "w: First look",
        "The daemon wa",
        "Daily report ",
        "w: a changed ",
    ]


async def test_a_suspend_is_an_absence_too(resident):
    daemon = resident().daemon()
    for hours in (0, 5, 5.5):
        resident.now = START + timedelta(hours=hours)
        await daemon.tick(wait=True)
    assert [message["channel"] for message in resident().messages()] == ["alert"]


async def test_a_slow_or_refusing_source_delays_no_other_and_is_not_doubled(resident, serve):
    released = threading.Event()
    site = serve(
        {
            "/slow": lambda _: released.wait(120) and notes(),
            "/busy": Reply("", 503, headers={"Retry-After": "7200"}),
            "/ok": notes(),
        }
    )
    ambient = resident(fetch_timeout=120, enable_adaptive_scan=False)
    for name in ("slow", "busy", "ok"):
        ambient.add(name=name, target=f"{site.url}/{name}", topic=TOPIC, every="1h")
    daemon = ambient.daemon()
    for hour in (0, 1):
        resident.now = START + timedelta(hours=hour)
        while len(ambient.store.shifts()) < 2 + hour:
            await daemon.tick()
            await asyncio.sleep(0.05)
    assert [len(site.requests(path)) for path in ("/slow", "/busy", "/ok")] == [1, 1, 2]
    released.set()
    await daemon.tick(wait=True)


def test_a_real_daemon_is_single_survives_a_kill_and_stops_cleanly(cli, ask, serve, model, tmp_path, until):
    released = threading.Event()
    mock = model(grade=lambda _: released.wait(120) and '{"level": "major"}')
    site = serve({"/w": notes()})
    daemon = start(tmp_path, "daemon")
    try:
        until(lambda: cli("daemon", "status").code == 0)
        assert "already running" in start(tmp_path, "daemon").communicate()[1]
        ask("watch", "add", f"{site.url}/w", "--name", "w", "--topic", TOPIC, "--every", "1s")
        until(lambda: ask("inbox"))
        site.routes["/w"] = notes("A new logo.")
        until(lambda: mock.asked("grade"))
        daemon.kill()
        daemon.communicate()
        released.set()
        assert cli("daemon", "status").code == 1
        daemon = start(tmp_path, "daemon")
        until(lambda: "notify" in channels(ask))
    finally:
        daemon.terminate()
        errors = daemon.communicate()[1]
    assert "Traceback" not in errors and daemon.returncode == (1 if os.name == "nt" else 0)
    assert [m["channel"] for m in ask("inbox") if m["watch"]] == ["digest", "notify"] and len(mock.asked("write")) == 2


async def test_the_switches_change_no_prompt_and_no_byte_of_a_research_run(docs, model, tmp_path):
    seen = []
    switches = [name for name in Settings.model_fields if name.startswith("enable_") and name != "enable_browser"]
    for on in (False, True):
        mock = model()
        with ResearchService(
            Settings(research_home=tmp_path / str(on), **dict.fromkeys(switches, on)), lambda: START
        ) as service:
            result = await service.research(Request(question="How long are audit logs kept?", sources=[str(docs)]))
        seen.append(([request.body for request in mock.http.log], Path(result.report_path).read_bytes()))
    assert len(switches) == 8 and seen[0] == seen[1]
