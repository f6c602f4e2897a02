# %% [markdown]
# # Research only what changed
# The machine now chooses what to research: each change is a sub-question.

# %%
from ambient_lessons.l00.baseline import Item, research
from ambient_lessons.l00.story import NAME, PLOT, REVERSAL, TOPIC, Story, StoryClock, at
from ambient_lessons.l02.watcher import Change, Failed, Seen, Snapshot, Watch, look
from ambient_lessons.l03.incremental import update
from ambient_lessons.l03.mock import careless_researcher, researcher
from coursekit.lesson import Options, heading, run, table
from coursekit.mock import Model


def four_days() -> tuple[list[Seen], str]:
    """What lesson 02's watcher saw on the days when the page could be read, and the page's address."""
    clock, looks = StoryClock(), []
    kept: Snapshot = {}
    with Story(clock) as story:
        for day in (1, 2, 3, 4):
            clock.now = at(day)
            seen = look(Watch(NAME, story.page_url, TOPIC), kept)
            if isinstance(seen, Failed):
                raise RuntimeError(f"the story's page could not be read: {seen.reason}")
            looks.append(seen)
            kept = seen.snapshot
    return looks, story.page_url.replace(str(story.port), "PORT")


def on_support(conclusions: list[Item]) -> list[str]:
    return [item.text for item in conclusions if "supported until" in item.text]


# %% [markdown]
# ## The failure: research each change alone, and append the result


# %%
def without_context(options: Options) -> None:
    heading("Changes alone")
    model = options.model(researcher())
    looks, url = four_days()
    report = research(model, TOPIC, looks[0].snapshot.values())
    for seen in looks[1:]:
        brief = update(model, TOPIC, [], seen.changes)
        report += brief.conclusions
    print(f"the brief of day 4 ({options.label}):\n{brief.text(url)}")
    print("the report now says:", *on_support(report), sep="\n  ")
    options.claim(len(on_support(report)) == 2, "the report holds both the promise and its reversal")


if __name__ == "__main__":
    run(without_context)


# %% [markdown]
# ## The mechanism: the same changes, with the earlier conclusions as context


# %%
def with_context(options: Options) -> None:
    heading("Changes and earlier conclusions")
    model = options.model(researcher())
    looks, url = four_days()
    report = research(model, TOPIC, looks[0].snapshot.values())
    for seen in looks[1:]:
        brief = update(model, TOPIC, report, seen.changes)
        report = brief.conclusions
    print(f"the brief of day 4 ({options.label}):\n{brief.text(url)}")
    print("the report now says:", *on_support(report), sep="\n  ")
    options.claim(any("2028" in finding.was for finding in brief.findings), "the brief says what it takes back")
    options.claim([REVERSAL.words in text for text in on_support(report)] == [True], "only the new date is left")


if __name__ == "__main__":
    run(with_context)


# %% [markdown]
# ## What it costs
# Both columns get the same items from the watcher, and both start with the same full research.


# %%
def the_bill(options: Options) -> None:
    heading("The bill")
    full = options.model(researcher())
    incremental = options.model(researcher())
    looks, _ = four_days()
    report: list[Item] = []
    full_cost, incremental_cost = {}, {}
    for day, seen in enumerate(looks, 1):
        before = full.usage.tokens
        afresh = research(full, TOPIC, seen.snapshot.values())
        full_cost[day] = full.usage.tokens - before

        before = incremental.usage.tokens
        if day == 1:
            report = research(incremental, TOPIC, seen.snapshot.values())
        else:
            report = update(incremental, TOPIC, report, seen.changes).conclusions
        incremental_cost[day] = incremental.usage.tokens - before
    rows = [[day, PLOT[day - 1], full_cost[day], incremental_cost[day]] for day in full_cost]
    table(["Day", "What happened", f"Full, tokens ({options.label})", "Incremental"], rows)
    options.claim(incremental_cost[2] == 0, "no change costs no model call")
    is_cheaper = incremental_cost[4] < full_cost[4]
    options.claim(is_cheaper, f"the reversal cost {incremental_cost[4]} tokens instead of {full_cost[4]}")
    options.claim(set(report) == set(afresh), "on day 4 the updated report holds the same conclusions as a fresh one")


if __name__ == "__main__":
    run(the_bill)


# %% [markdown]
# ## What the model contributes, and what the code does
# Each change is applied to the same small report. The last goes to a mock that adds one to every year that it copies.

# %%
PROMISE = Item("Support policy", "Quillstore 3 will be supported until 2028.")
PRICE = Item("Support policy", "A support contract costs $40.")


def show_update(title: str, model: Model, change: Change) -> list[Item]:
    report = update(model, TOPIC, [PROMISE, PRICE], [change]).conclusions
    print(f"after {title}, the report says:", *(item.text for item in report), sep="\n  ")
    return report


def harder_changes(options: Options) -> None:
    heading("Three harder changes")
    model = options.model(researcher())

    notice = Change("News", "", "Quillstore 3 will no longer be supported.")
    report = show_update(f"a notice in another section ({options.label})", model, notice)
    options.claim(PROMISE not in report, "the promise is gone, although its own sentence did not change")

    new_price = Change(PRICE.section, PRICE.text, "A support contract costs $48.")
    report = show_update(f"a price edited in place ({options.label})", model, new_price)
    options.claim(PRICE not in report, "the old price is gone, because the page no longer says it")

    release = Change("Recent releases", "", "Quillstore 3.9 is due in 2027.")
    report = show_update("a release date that is misquoted (mock model)", careless_researcher(), release)
    options.claim(report[-1].text == release.new, "the report has the page's year, not the model's")


if __name__ == "__main__":
    run(harder_changes)
