import json
import os
import zipfile
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from coursekit.pages import Reply, json_reply, page

from .support import notes, pairs, shop

FEED = "<rss version='2.0'><channel><title>News</title><item><title>Hello</title></item></channel></rss>"


def test_a_preview_shows_what_would_be_compared_and_stores_nothing(cli, ask, serve):
    site = serve({"/": shop("150", "InStock", "<link rel=alternate type=application/rss+xml href=/news title=News>")})
    found = ask("watch", "preview", site.url, "--when", "price < 200")
    assert found["met"] and found["values"][0]["shown"] == "$150"
    assert found["feeds"] == [{"url": f"{site.url}/news", "title": "News"}]
    assert [item["text"] for item in ask("watch", "preview", site.url, "--selector", "h1")["items"]] == ["Kettle"]
    assert "matches no text" in cli("watch", "preview", site.url, "--selector", "#none").err
    assert "three minutes" in cli("watch", "preview", site.url).out and ask("watch", "list") == []


def test_a_pages_feed_is_found_but_not_on_another_host(cli, ask, serve):
    link = "<link rel=alternate type=application/atom+xml href={}>"
    site = serve({"/": notes(link.format("/news")), "/far": notes(link.format("http://other.test/a")), "/news": FEED})
    assert ask("watch", "add", site.url, "--feed", "--name", "w", "--topic", "t")["target"] == f"{site.url}/news"
    assert "Hello" in ask("watch", "check")[0]["brief"]
    assert "another host" in cli("watch", "add", f"{site.url}/far", "--feed", "--name", "x", "--topic", "t").err


def package(*versions):
    listed = [
        {"versionKey": {"system": "PYPI", "name": "lantern", "version": each}, "isDefault": each == versions[-1]}
        for each in versions
    ]
    return json_reply({"packageKey": {"system": "PYPI", "name": "lantern"}, "versions": listed})


@pytest.mark.parametrize(
    ("target", "host", "path", "before", "after"),
    [
        (
            "github:acme/lantern",
            "github.com",
            "/acme/lantern/releases.atom",
            FEED,
            FEED.replace("<item>", "<item><title>2.1 fixes CVE-2026-12345</title></item><item>"),
        ),
        (
            "pypi:lantern",
            "api.deps.dev",
            "/v3/systems/pypi/packages/lantern",
            package("1.0.0"),
            package("1.0.0", "1.1.0"),
        ),
        (
            "arxiv:tool use",
            "export.arxiv.org",
            "/api/query",
            FEED,
            FEED.replace("<item>", "<item><title>A vulnerability in tool use</title></item><item>"),
        ),
    ],
    ids=["releases", "package", "papers"],
)
def test_a_preset_needs_nothing_but_its_target(ask, socks, company, target, host, path, before, after):
    site = company(socks, host, {path: before})
    assert ask("watch", "add", target)["name"] == target.partition(":")[2]
    assert ask("watch", "check")[0]["channel"] == "digest"
    site.routes[path] = after
    assert ask("watch", "check")[0]["channel"] == "notify"


@pytest.mark.parametrize("target", ["github:lantern", "github:a/..", "pypi:../x", "arxiv:"])
def test_a_bad_preset_is_refused(cli, target):
    assert cli("watch", "add", target).code == 2


def write_pdf(path, text):
    canvas = Canvas(str(path))
    canvas.drawString(72, 720, text)
    canvas.save()


def test_a_pdf_is_watched_by_its_text(ask, serve, tmp_path):
    site = serve({})
    ask("watch", "add", f"{site.url}/fees.pdf", "--name", "w", "--topic", "fees")
    for fee in ("$20", "$25"):
        write_pdf(tmp_path / "a.pdf", f"The fee is {fee} a year.")
        site.routes["/fees.pdf"] = Reply((tmp_path / "a.pdf").read_bytes(), type="application/pdf")
        (shift,) = ask("watch", "check")
    assert (shift["level"], pairs(shift)) == ("major", [("The fee is $20 a year.", "The fee is $25 a year.")])


def test_a_folder_is_watched_file_by_file(ask, docs):
    def check():
        return ask("watch", "check")[0]

    write_pdf(docs / "fees.pdf", "The fee is $20 a year.")
    ask("watch", "add", docs, "--name", "w", "--topic", "fees")
    assert [check()["outcome"] for _ in range(2)] == ["researched", "no_change"]
    os.utime(docs / "handbook.md", (1, 1))
    assert check()["changes"] == []
    (docs / "fees.pdf").write_bytes(b"%PDF-1 half saved")
    (broken,) = check()["changes"]
    assert broken["context"] == "fees.pdf" and broken["now"].startswith("Could not be read")
    write_pdf(docs / "fees.pdf", "The fee is $25 a year.")
    assert check()["reason"] == "a changed price: fees.pdf › The fee is $25 a year."
    (docs / "新.txt").write_bytes("下周开会。".encode("gbk"))
    (docs / "fees.pdf").unlink()
    assert {"下周开会。", "The fee is $25 a year."} <= {text for pair in pairs(check()) for text in pair}


def test_tags_choose_what_is_listed_and_checked_and_survive_opml(cli, ask, docs):
    for name, tag in (("a", "work"), ("b", "家")):
        ask("watch", "add", docs / "handbook.md", "--name", name, "--when", "price < 5", "--tag", tag)
    assert [shift["watch"] for shift in ask("watch", "check", "--tag", "家")] == ["b"]
    cli("watch", "export", "w.opml")
    ask("watch", "remove", "a")
    ask("watch", "import", "w.opml")
    assert [(each["name"], each["when"]) for each in ask("watch", "list", "--tag", "work")] == [("a", "price < 5")]


KETTLE = {
    "url": "https://shop.test/kettle",
    "title": "Kettle",
    "include_filters": ["#price", "xpath://b"],
    "ignore_text": ["Visitors"],
    "tags": ["t1"],
    "paused": True,
    "processor": "restock_diff",
    "restock_settings": {"price_change_min": 200},
    "time_between_check": {"hours": 2, "minutes": 30, "days": None},
}
SETTINGS = {
    "requests": {"time_between_check": {"hours": 3}},
    "application": {"tags": {"t1": {"title": "home", "ignore_text": ["/seen \\d+/s"]}}},
}
PLAIN = {"url": "https://shop.test/other", "title": "Kettle", "time_between_check_use_default": True}


@pytest.mark.parametrize("form", ["one file", "backup", "folder"])
def test_changedetections_watches_are_imported_with_what_was_left_out(cli, ask, form):
    files = {"changedetection.json": {"settings": SETTINGS}, "u1/watch.json": KETTLE, "u2/watch.json": PLAIN}
    if form != "one file":
        files["u1/watch.json"] = {**KETTLE, "restock_settings": None}
        files["u1/restock_diff.json"] = {"restock_diff": KETTLE["restock_settings"]}
    if form == "one file":
        Path("theirs").write_text(json.dumps({"watching": {"u1": KETTLE, "u2": PLAIN}, "settings": SETTINGS}))
    elif form == "backup":
        with zipfile.ZipFile("theirs", "w") as backup:
            for name, content in files.items():
                backup.writestr(name, json.dumps(content))
    else:
        for name, content in files.items():
            Path("theirs", name).parent.mkdir(parents=True, exist_ok=True)
            Path("theirs", name).write_text(json.dumps(content))
    done = ask("watch", "import", "theirs")
    assert done["added"] == ["Kettle", "Kettle (2)"] and "xpath://b" in done["notes"][0]
    kettle, other = ask("watch", "list")
    assert [kettle[key] for key in ("selector", "every", "tags", "paused")] == ["#price", "2h30m", ["home"], True]
    assert kettle["understood"] == "the stock comes back, or a price falls below 200" and other["every"] == "3h"
    assert kettle["ignore"] == ["(?i)^.*(?:Visitors).*", r"(?i)^.*(?:seen \d+).*"]
    assert ask("watch", "import", "theirs")["added"] == []


def test_urlwatchs_jobs_are_imported_and_work(cli, ask, serve):
    site = serve({"/": page("Shop", "<div id=p><p>Price: $5<p>Served by host a</div>", "Other")})
    jobs = f"name: 商店\nurl: {site.url}\nfilter:\n  - element-by-id: p\n  - html2text\n  - grepi: (?i)served by\n  - {{}}\n  - sha1sum\n"
    Path("urls.yaml").write_bytes(f"{jobs}---\nname: disk\ncommand: df -h\n".replace("\n", "\r\n").encode("gbk"))
    ran = cli("watch", "import", "urls.yaml", "--json")
    assert (ran.code, ran.json["added"]) == (1, ["商店"]) and "shell command" in ran.err and "sha1sum" in ran.err
    ask("watch", "check")
    site.routes["/"] = page("Shop", "<div id=p><p>Price: $5<p>Served by host b</div>", "Else")
    assert ask("watch", "check")[0]["outcome"] == "no_change"


@pytest.mark.parametrize(
    "text", ["", "hello", "PK broken", '{"watching": [1]}', "url: [", "url: a\nfilter: 5", "[" * 5000]
)
def test_a_file_that_is_no_list_of_watches_is_refused(cli, text):
    Path("f").write_text(text)
    ran = cli("watch", "import", "f")
    assert ran.code == 2 and "Traceback" not in ran.err


def test_a_filter_that_picks_a_value_out_is_not_turned_into_one_that_hides_it(ask):
    Path("urls.yaml").write_text("url: https://a.test\nfilter:\n  - re.sub: {pattern: '.*Price: (.*)', repl: '\\1'}")
    assert "re.sub" in ask("watch", "import", "urls.yaml")["notes"][0] and ask("watch", "list")[0]["ignore"] == []


def test_a_damaged_backup_is_refused(cli):
    with zipfile.ZipFile("b.zip", "w", zipfile.ZIP_DEFLATED) as backup:
        backup.writestr("u/watch.json", json.dumps(KETTLE))
    data = Path("b.zip").read_bytes()
    Path("b.zip").write_bytes(data[:42] + b"\xff" * 20 + data[62:])
    assert "cannot be read" in cli("watch", "import", "b.zip").err


def test_any_two_versions_are_shown_side_by_side(cli, ask, watched):
    filler = [f"Line {word} stays." for word in "abcdefgh"]
    becomes = watched(notes(*filler, "Old line about ships."))
    becomes(notes(*filler, price="$25"))
    becomes(notes(*filler, price="$30"))
    rows = ask("watch", "diff", "w", 1, 3)["rows"]
    assert [(row["was"][-12:], row["now"][-12:]) for row in rows if row["state"] == "changed"] == [
        ("$20 a month.", "$30 a month."),
        ("about ships.", ""),
    ]
    assert [row["count"] for row in rows if row["state"] == "folded"] == [4]
    assert "$25" in cli("watch", "diff", "w").out


async def test_old_versions_are_pruned_but_for_the_latest(resident, serve):
    ambient, site = resident(report_first_look=False), serve({})
    watch = ambient.add(name="w", target=site.url, topic="t")
    for number in range(25):
        site.routes["/"] = notes(f"{101 + number} views")
        await ambient.check()
    ambient.store.prune("2000")
    assert len(ambient.research.uow.watch_history.versions(watch)) == 25
    ambient.store.prune("2100")
    assert list(ambient.research.uow.watch_history.versions(watch)) == list(range(5, 26))


PORT = "Which port does the daemon listen on?"


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_a_kept_report_is_rewritten_when_what_it_cites_changes(ask, docs):
    run = ask(PORT, "--source", docs, "--out", "port.md")["run_id"]
    assert ask("watch", "keep", run)["latest"] == run and ask("inbox") == []
    edit(docs / "handbook.md", "45 seconds", "50 seconds")
    assert ask("watch", "check")[0]["channel"] == "digest"
    edit(docs / "handbook.md", "7421", "9000")
    shift = ask("watch", "check")[0]
    assert shift["channel"] == "notify" and "brought up to date" in shift["brief"]
    assert "9000" in Path("port.md").read_text("utf-8") and ask("watch", "keep", run)["latest"] == shift["run_id"]
    assert len(ask("watch", "list")) == 1

    edit(Path("port.md"), "9000", "9000, says my note")
    edit(docs / "handbook.md", "9000", "9100")
    assert "9100" in ask("watch", "check")[0]["brief"] and "my note" in Path("port.md").read_text("utf-8")


def test_a_kept_report_that_could_not_be_rewritten_catches_up_and_survives_a_reset(ask, docs):
    run = ask(PORT, "--source", docs, "--out", "port.md")["run_id"]
    (watch,) = ask("watch", "keep", run, "--every", "1h")["watches"]
    (docs / "handbook.md").write_text("Tea is served at four.")
    assert "out of date" in ask("watch", "check")[0]["brief"] and "7421" in Path("port.md").read_text("utf-8")
    (docs / "handbook.md").write_text("The Lantern daemon listens on port 9000.")
    assert "port.md" in ask("watch", "check")[0]["brief"] and "9000" in Path("port.md").read_text("utf-8")
    ask("watch", "reset", watch["name"])
    edit(docs / "handbook.md", "9000", "9100")
    ask("watch", "check")
    assert "9100" in Path("port.md").read_text("utf-8")
    assert ask("watch", "keep", run, "--every", "2h")["watches"][0]["every"] == "2h"


def test_a_report_that_is_stale_already_is_rewritten_as_it_is_kept(ask, serve):
    site = serve({"/": page("Lantern", "The Lantern daemon listens on port 7421.")})
    run = ask(PORT, "--source", site.url)["run_id"]
    site.routes["/"] = page("Lantern", "The Lantern daemon listens on port 9000.")
    assert "9000" in ask("show", ask("watch", "keep", run)["latest"])["result"]["summary"]
