"""Watches, the inbox and the daemon."""

import asyncio
import json
import os
import socket
import threading
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from aiosmtpd.controller import Controller
from hypothesis import given
from hypothesis import strategies as st

from coursekit.pages import Reply, in_turn, json_reply, page
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.detect.changes import compare
from research_assistant.ambient.grade.rules import assess
from research_assistant.ambient.schedule import Schedule
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.domain.watch import Item, View
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.world import searxng, start

TOPIC = "Lantern support and prices"
START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def notes(*extra, end="2027-06-30", price="$20"):
    return page("Lantern", f"Support for Lantern 2 ends on {end}.", f"The Team plan costs {price} a month.", *extra)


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


def channels(ask):
    return [message["channel"] for message in ask("inbox")]


def test_an_unrelated_page_in_the_sources_place_is_an_outage_but_a_rewrite_is_a_change(ask, watched):
    full = notes(*(f"Release {number} made the importer faster." for number in range(9)))
    becomes = watched(full)
    shift = becomes(page("Domain for sale", "Make an offer today.", "Brokers standing by."))
    assert shift["outcome"] == "source_failed" and "Make an offer" in ask("inbox")[-1]["body"]
    assert becomes(full)["outcome"] == "no_change"
    assert becomes(page("Farewell", "We have discontinued Lantern."))["level"] == "major"
    assert becomes(page("Registration open", "Passes are on sale."))["outcome"] == "researched"


def test_a_moved_deadline_notifies_with_a_cited_correction(cli, ask, watched, tmp_path):
    becomes = watched(notes())
    assert becomes(notes())["outcome"] == "no_change" and "if-none-match" in becomes.site.log[-1].headers
    shift = becomes(notes(end="2026-12-31"))
    assert (shift["level"], channels(ask)) == ("major", ["digest", "notify"])
    body = ask("inbox")[1]["body"]
    assert (
        "Was: Support for Lantern 2 ends on 2027-06-30." in body and "2026-12-31" in body and becomes.site.url in body
    )
    current = ask("watch", "report", "w")["markdown"].partition("## History")[0]
    assert "2026-12-31" in current and "2027-06-30" not in current
    (tmp_path / "brief.md").write_text(ask("show", shift["run_id"])["result"]["markdown"], "utf-8")
    assert cli("verify", "brief.md").code == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Last updated: 2026-03-01 10:00:00 UTC", "Last updated: 2026-03-02 11:30:07 UTC"),
        ("Updated on March 1, 2026 at 9:00 am", "Updated on April 12, 2026 at 4:10 pm"),
        ("1,204 views · 3 minutes ago", "1,377 views · 2 hours ago"),
        ("最后更新：2026年3月1日 阅读量：120", "最后更新：2026年3月2日 阅读量：348"),
        ("<ul><li>Alpha<li>Beta<li>Gamma</ul>", "<ul><li>Gamma<li>Alpha<li>Beta</ul>"),
        ("数据截至 2026-03-01 10:00", "数据截至 2026-03-02 10:00"),
        ("12 people are viewing this right now", "40 people are viewing this right now"),
        ("This page has been viewed 1,204 times.", "This page has been viewed 1,377 times."),
        ("Zuletzt aktualisiert am 01.03.2026", "Zuletzt aktualisiert am 02.03.2026"),
        ("Ports: Oslo, Bergen, Bodo", "Ports: Bodo, Oslo, Bergen"),
        ("It was superceded.", "It was superseded."),
    ],
)
def test_noise_costs_no_model_call_and_no_message(ask, watched, model, before, after):
    mock = model()
    becomes = watched(notes(before))
    calls = mock.usage.calls
    assert becomes(notes(after))["outcome"] == "no_change"
    assert mock.usage.calls == calls and channels(ask) == ["digest"]


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        ("Lantern supports Windows.", "Lantern does not support Windows.", "major"),
        ("", "Lantern 2.4.1 fixes CVE-2026-1234.", "major"),
        ("", "Lantern 3 has a breaking change to the config format.", "major"),
        ("", "Lantern 2.4 已撤回，请勿使用。", "major"),
        ("Support plans must be renewed by 1 March.", "Support plans must be renewed by 9 March.", "major"),
        ("Support orders close at 18:00.", "Support orders close at 12:00.", "major"),
        ("Failover order: Oslo, Bergen, Bodo", "Failover order: Bodo, Oslo, Bergen", "minor"),
        ("Each file can be downloaded 5 times.", "Each file can be downloaded 2 times.", "minor"),
        ("Extra seats cost $5.", "Extra seats cost $8.", "major"),
        (
            "Lantern 1 will be shut down as of 1 March 2027.",
            "Lantern 1 will be shut down as of 1 January 2027.",
            "major",
        ),
        ("Lantern is safe for production.", "Lantern is unsafe for production.", "major"),
        ("The free tier includes 100 downloads.", "The free tier includes 10 downloads.", "minor"),
        ("Updated to 2.4.1", "Updated to 2.4.2", "minor"),
        ("Includes 1,000 views per month.", "Includes 500 views per month.", "minor"),
        ("", "Lantern 2.5 has no breaking changes.", "minor"),
        ("", "The office picnic is cancelled.", "minor"),
    ],
)
def test_the_rules_grade_against_the_topic(watched, before, after, level):
    shift = watched(notes(before))(notes(after))
    assert (shift["outcome"], shift["level"]) == ("researched", level) and shift["reason"]


def test_the_model_grades_with_earlier_conclusions_and_its_failure_goes_to_the_digest(ask, watched, model):
    mock = model(grade='{"level": "major", "reason": "It matters."}')
    becomes = watched(notes())
    assert becomes(notes("A new logo."))["reason"] == "It matters."
    assert "Earlier conclusions" in mock.asked("write")[-1].last
    for reply, end in (("nonsense", "2028-01-01"), ('{"level": "none"}', "2029-01-01")):
        model(grade=reply)
        assert becomes(notes(end=end))["channel"] == "digest"


@pytest.mark.parametrize(
    "failure",
    [Reply(""), page("Wait", "Please verify that you are human."), Reply("x", 500)],
    ids=["empty", "bot", "500"],
)
def test_an_outage_is_one_alert_one_recovery_and_no_change(ask, watched, failure):
    becomes = watched(notes())
    assert {becomes(failure)["outcome"] for _ in range(8)} == {"source_failed"}
    assert ask("watch", "list")[0]["health"] == "failing"
    assert becomes(notes())["outcome"] == "no_change"
    assert channels(ask) == ["digest", "alert", "digest"]


def test_validators_are_stored_only_with_processed_content(watched, monkeypatch):
    becomes = watched(notes())
    with monkeypatch.context() as broken:
        broken.setattr("research_assistant.ambient.shift.compare", lambda *_: 1 / 0)
        assert becomes(notes(price="$30"))["outcome"] == "source_failed"
    assert becomes(notes(price="$30"))["outcome"] == "researched"


def test_a_selector_and_ignore_patterns_narrow_a_page(watched):
    def shop(price, banner, build):
        return page("Shop", f"<p id=price>Price {price}, build {build}</p>", banner)

    becomes = watched(shop(1, "Sale", "a1"), "--selector", "#price", "--ignore", r"build \w+")
    assert [becomes(route)["outcome"] for route in (shop(1, "News", "b2"), shop(2, "News", "b2"), notes())] == [
        "no_change",
        "researched",
        "source_failed",
    ]


def feed(style, *titles):
    if style == "json":
        return json_reply(
            {
                "version": "https://jsonfeed.org/version/1.1",
                "items": [{"id": title, "title": title, "url": f"/{title[0]}"} for title in titles],
            }
        )
    if style == "atom":
        return (
            "<feed xmlns='http://www.w3.org/2005/Atom'>"
            + "".join(
                f"<entry><id>{t}</id><title>{t}</title><link href='http://a.test/{t[0]}'/></entry>" for t in titles
            )
            + "</feed>"
        )
    return (
        "<rss version='2.0'><channel>"
        + "".join(f"<item><guid>{t}</guid><title>{t}</title><link>http://a.test/{t[0]}</link></item>" for t in titles)
        + "</channel></rss>"
    )


@pytest.mark.parametrize("style", ["rss", "atom", "json"])
def test_feed_entries_are_edited_or_added_and_roll_off_silently(watched, style):
    becomes = watched(feed(style, "C is out", "B is out", "A is out"))
    changes = becomes(feed(style, "D is out", "C was renamed", "B is out"))["changes"]
    assert [(change["was"], change["now"]) for change in changes] == [("C is out", "C was renamed"), ("", "D is out")]
    assert [change["was"] for change in becomes(feed(style, "D is out", "B is out"))["changes"]] == ["C was renamed"]


def test_a_json_api_is_compared_by_id(watched):
    plans = [{"id": "a", "price": 1}, {"id": "b", "price": 2}]
    becomes = watched(json_reply({"plans": plans, "generated_at": "2026-01-01T00:00:00Z"}))
    assert becomes(json_reply({"plans": plans[::-1], "generated_at": "2026-01-02T03:00:00Z"}))["outcome"] == "no_change"
    swapped = becomes(
        json_reply(
            {"plans": [{"id": "a", "price": 2}, {"id": "b", "price": 1}], "generated_at": "2026-01-02T03:00:00Z"}
        )
    )
    assert [change["context"] for change in swapped["changes"]] == ["plans a", "plans b"]


def test_a_file_saved_in_another_encoding_has_not_changed(ask, tmp_path):
    path = tmp_path / "政策.md"
    path.write_text("报名截止日期是 2026年3月1日。\n", "utf-8")
    ask("watch", "add", path, "--name", "政策", "--topic", "报名截止时间")
    ask("watch", "check")
    path.write_bytes("报名截止日期是 2026年3月1日。\r\n".encode("gbk"))
    assert ask("watch", "check")[0]["outcome"] == "no_change"
    path.write_bytes("报名截止日期是 2026年2月1日。".encode("gbk"))
    assert ask("watch", "check")[0]["level"] == "major" and "更正" in ask("inbox")[-1]["body"]


def test_a_standing_search_reports_only_unseen_results(ask, web):
    site = web({})
    ask("watch", "add", "lantern news", "--kind", "search", "--name", "s", "--topic", TOPIC)
    outcomes = []
    for found in ("ab", "b", "ba", "ac"):
        site.routes["/search"] = searxng([f"http://{name}.test" for name in found])
        outcomes.append(ask("watch", "check")[0]["outcome"])
    assert outcomes == ["researched", "no_change", "no_change", "researched"]


def test_a_script_rendered_page_is_watched_through_the_browser(serve, tmp_path):
    def shell(price):
        return f"<div id=a></div><script>a.innerHTML = '<p class=p>The Team plan costs ${price}.</p>'</script>"

    def run(*arguments):
        return json.loads(start(tmp_path, "watch", *arguments, "--json").communicate()[0])

    site = serve({"/w": shell(20)})
    run("add", f"{site.url}/w", "--name", "w", "--topic", TOPIC, "--browser", "--selector", ".p")
    run("check")
    site.routes["/w"] = shell(25)
    assert run("check")[0]["changes"][0]["now"] == "The Team plan costs $25."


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


def test_the_wallet_holds_the_next_shift_and_says_so_once(ask, watched, model, setenv):
    setenv(DAILY_TOKEN_BUDGET=10)
    model()
    becomes = watched(notes())
    assert [becomes(notes(price="$30"))["outcome"] for _ in range(2)] == ["paused"] * 2
    assert channels(ask) == ["digest", "alert"]
    setenv(DAILY_TOKEN_BUDGET=10**6)
    assert becomes(notes(price="$30"))["outcome"] == "researched"


def test_watches_survive_opml_and_can_be_paused_edited_and_removed(cli, ask, watched):
    watched(notes(), "--every", "0 9 * * 1-5", "--ignore", '<a & "b">')
    before = ask("watch", "list")[0]
    cli("watch", "export", "w.opml")
    ask("watch", "remove", "w")
    Path("w.opml").write_bytes(Path("w.opml").read_text("utf-8").encode("utf-16"))
    assert [ask("watch", "import", "w.opml")["added"] for _ in range(2)] == [["w"], []]
    assert all(ask("watch", "list")[0][key] == before[key] for key in ("target", "topic", "every", "ignore"))
    assert ask("watch", "edit", "w", "--every", "1h")["every"] == "1h"
    ask("watch", "pause", "w")
    assert ask("watch", "check")[0]["outcome"] == "paused"


@pytest.mark.parametrize(
    "option",
    [
        ("--every", "often"),
        ("--every", "0 0 31 2 *"),
        ("--every", "0s"),
        ("--selector", "p["),
        ("--ignore", "("),
        ("--ignore", "(a+)+"),
        ("--agency", "act"),
    ],
)
def test_a_bad_watch_is_refused_when_it_is_added(cli, ask, docs, option):
    assert cli("watch", "add", docs / "handbook.md", "--name", "w", "--topic", "t", *option).code == 2
    assert ask("watch", "list") == []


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
        site.routes["/w"] = notes(price="$30")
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


MOMENTS = st.integers(0, 400 * 86400).map(lambda seconds: START + timedelta(seconds=seconds))


@given(st.sampled_from(["90s", "7m", "6h", "1d", "1w", "30 2 * * *", "*/20 * * * *"]), MOMENTS)
def test_however_late_a_shift_runs_the_next_is_on_the_same_grid(every, moment):
    schedule = Schedule(every, START, ZoneInfo("Europe/Berlin"))
    due = schedule.next(moment)
    assert moment < due == schedule.next(due - timedelta(seconds=1))
    assert schedule.missed(moment, due) == 1


@pytest.mark.parametrize("every", ["1d", "0 10 * * *"])
def test_a_daily_shift_keeps_its_local_time_across_daylight_saving(every):
    berlin = ZoneInfo("Europe/Berlin")
    assert Schedule(every, START, berlin).next(START + timedelta(days=60)).astimezone(berlin).hour == 10


CRON = st.lists(st.sampled_from([*"**0125/,-#LW²", "29", "31", "MON", "FEB"]), min_size=1, max_size=3).map("".join)


@given(
    st.text("0123456789*/,-# smhdwLMON", max_size=16)
    | st.lists(st.just("*") | CRON, min_size=5, max_size=5).map(" ".join)
)
def test_any_schedule_text_works_or_is_refused(text):
    try:
        schedule = Schedule(text, START, UTC)
    except UsageError as error:
        assert repr(text) in str(error) or "between" in str(error)
    else:
        assert schedule.next(START) > START


LINES = st.lists(
    st.sampled_from([f"{name} costs {price}" for name in ("tea", "green tea", "cake") for price in (1, 2, 3)]),
    max_size=8,
)


ITEMS = st.lists(
    st.builds(
        Item,
        st.lists(
            st.sampled_from(["Price: ", "not ", "ends ", "May ", "3", "0", ".", " views", "价格", "²", "万", "("]),
            min_size=1,
            max_size=5,
        ).map("".join),
        st.sampled_from(["", "Plans", "News"]),
        st.lists(st.sampled_from(["id:1", "id:2", "link:a"]), max_size=2).map(tuple),
        st.sampled_from(["", "2026-01-01", "2026-01-02"]),
    ),
    max_size=6,
)


@given(ITEMS, ITEMS, st.booleans(), st.randoms(use_true_random=False))
def test_a_change_quotes_its_two_sides_and_order_is_none(old, new, rolling, random):
    changes = compare(View("", old, rolling), View("", new, rolling))
    assert not Counter(change.was for change in changes if change.was) - Counter(item.text for item in old)
    assert not Counter(change.now for change in changes if change.now) - Counter(item.text for item in new)
    grade, weighty = assess(changes, "prices", "", "")
    assert (grade.level == "none") == (not weighty)
    assert compare(View("", old, rolling), View("", random.sample(old, len(old)), rolling)) == []


@given(LINES, LINES)
def test_applying_a_change_set_gives_the_new_items(old, new):
    changes = compare(View("", list(map(Item, old))), View("", list(map(Item, new))))
    assert sorted(old + [c.now for c in changes if c.now]) == sorted(new + [c.was for c in changes if c.was])
    assert bool(changes) == (sorted(old) != sorted(new))
