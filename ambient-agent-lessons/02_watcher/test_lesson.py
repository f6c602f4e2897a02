import pytest
from hypothesis import given
from hypothesis import strategies as st

from ambient_lessons.l00.baseline import Item
from ambient_lessons.l00.story import NAME, TOPIC, Story, StoryClock, at
from ambient_lessons.l02 import solution
from ambient_lessons.l02.watcher import Change, Failed, Watch, diff, look, snapshot_of
from coursekit.checking import cases, expect, step
from coursekit.lesson import pages_of
from coursekit.pages import PageServer, Reply, in_turn

texts = st.lists(st.sampled_from(["fee", "is", "40", "48", "until", "June"]), min_size=1, max_size=4).map(" ".join)
pages = st.lists(st.builds(Item, st.sampled_from(["Policy", "Releases"]), texts), max_size=8)


@given(pages, pages)
def test_the_changes_turn_the_old_page_into_the_new_and_name_nothing_else(before, after):
    changes = diff(snapshot_of(before), snapshot_of(after))
    old = [Item(change.section, change.old) for change in changes if change.old]
    new = [Item(change.section, change.new) for change in changes if change.new]
    assert set(old) == set(before) - set(after) and len(old) == len(set(old))
    assert set(new) == set(after) - set(before) and len(new) == len(set(new))


@given(pages, st.randoms(use_true_random=False), st.integers(0, 10**7))
def test_order_and_counters_are_never_a_change(items, random, views):
    shuffled = [*random.sample(items, len(items)), Item("Policy", f"{views:,} views")]
    assert diff(snapshot_of(items), snapshot_of(shuffled)) == []


def test_the_five_days():
    clock, kept, kinds = StoryClock(), {}, []
    with Story(clock) as story:
        watch = Watch(NAME, story.page_url, TOPIC)
        for day in (1, 2, 3, 4):
            clock.now = at(day)
            seen = look(watch, kept)
            kept = seen.snapshot
            kinds.append([change.kind for change in seen.changes])
        clock.now = at(5)
        assert look(watch, kept) == Failed("http_503")
    assert set(kinds[0]) == {"added"} and kinds[1:] == [[], ["added"], ["edited"]]


@pytest.mark.parametrize("text", ["It costs $40 a month", "Version 3.40 is out", "The plan includes 40 views"])
def test_a_number_that_matters_is_not_noise(text):
    edited = text.replace("40", "48")
    assert diff(snapshot_of([Item("A", text)]), snapshot_of([Item("A", edited)])) == [Change("A", text, edited)]


def test_an_edit_is_paired_with_its_closest_text():
    before = [Item("A", "The small plan costs $40 a month")]
    after = [Item("A", "The large plan costs $90 a month"), Item("A", "The small plan costs $48 a month")]
    assert [change.kind for change in diff(snapshot_of(before), snapshot_of(after))] == ["added", "edited"]


@pytest.mark.parametrize("wall", ["", "<main><h1>请稍候</h1><p>正在验证您的浏览器</p></main>", "<p>Sign in</p>"])
def test_a_200_that_is_not_the_page_is_one_failure_and_no_change(wall):
    html = (pages_of("ambient/00") / "day1.html").read_text("utf-8")
    with PageServer({"/": in_turn(html, Reply(wall), html)}) as server:
        watch = Watch(NAME, server.url, TOPIC)
        kept = look(watch, {}).snapshot
        assert look(watch, kept) == Failed("not_the_page")
        assert look(watch, kept).changes == []


def expect_feed(module, dice, fates):
    """`fates` says what becomes of each entry of the first reading, newest first."""
    ids = [f"id{number}" for number in dice.sample(range(10, 100), len(fates) + dice.randint(0, 3))]
    before, added = ids[: len(fates)], ids[len(fates) :]
    kept = [entry for entry, fate in zip(before, fates, strict=True) if fate == "kept"]
    withdrawn = [entry for entry, fate in zip(before, fates, strict=True) if fate == "withdrawn"]
    expect(module.feed_changes, before, added + kept, gives=(added, withdrawn))


def check_exercise(module):
    """Each case decides the fate of every entry, and then writes the two readings."""
    with step("Return a pair of lists. The first holds the ids that only `after` has, in its order."):
        for dice in cases(20):
            expect_feed(module, dice, ["kept"] * dice.randint(1, 3))

    with step("An id that is missing from `after`, while a later one in `before` is still there, was withdrawn."):
        for dice in cases(40):
            expect_feed(module, dice, [*dice.choices(["kept", "withdrawn"], k=dice.randint(1, 4)), "kept"])

    with step("Find the last id of `before` that is still in `after`. What follows it rolled off: leave that out."):
        for dice in cases(40):
            newer = dice.choices(["kept", "withdrawn"], k=dice.randint(0, 3))
            expect_feed(module, dice, [*newer, "kept", *["rolled off"] * dice.randint(1, 3)])

    with step("If no id of `before` is still there, or `before` is empty, nothing counts as withdrawn."):
        for dice in cases(20):
            expect_feed(module, dice, ["rolled off"] * dice.randint(0, 3))

    with step("A new id can appear below a known one, so look at all of `after`."):
        for dice in cases(10):
            new, *before = (f"id{number}" for number in dice.sample(range(10, 100), 4))
            after = list(before)
            after.insert(dice.randint(1, 3), new)
            expect(module.feed_changes, before, after, gives=([new], []))


def test_the_solution_passes_the_check():
    check_exercise(solution)
