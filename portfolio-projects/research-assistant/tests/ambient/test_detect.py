import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.pages import json_reply, page
from research_assistant.ambient.detect.changes import compare
from research_assistant.ambient.grade.rules import assess
from research_assistant.domain.watch import Item, View
from research_assistant_benchmarks.world import searxng, start

from .support import TOPIC, channels, notes


def test_an_unrelated_page_in_the_sources_place_is_an_outage_but_a_rewrite_is_a_change(ask, watched):
    full = notes(*(f"Release {number} made the importer faster." for number in range(9)))
    becomes = watched(full)
    shift = becomes(page("Domain for sale", "Make an offer today.", "Brokers standing by."))
    assert shift["outcome"] == "source_failed" and "Make an offer" in ask("inbox")[-1]["body"]
    assert becomes(full)["outcome"] == "no_change"
    assert becomes(page("Farewell", "We have discontinued Lantern."))["level"] == "major"
    assert becomes(page("Registration open", "Passes are on sale."))["outcome"] == "researched"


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
