# %% [markdown]
# # The baseline: a full report every day
# You depend on Quillstore 3, a fictional database. Every morning you ask an agent for a full report on it.

# %%
from ambient_lessons.l00.baseline import SourceError, fetch, full_report
from ambient_lessons.l00.mock import careless_reader, reader
from ambient_lessons.l00.story import PLOT, REVERSAL, TOPIC, WEEK, Story, StoryClock, at
from coursekit.lesson import Options, heading, run, table

# %% [markdown]
# ## The failure: a correct report goes stale, and nothing says so


# %%
def ask_once(options: Options) -> None:
    heading("Ask once")
    clock, model = StoryClock(), options.model(reader())
    with Story(clock) as story:
        monday = full_report(model, TOPIC, story.page_url)
        print(f"topic: {TOPIC}\nthe report of day 1 ({options.label}):\n{monday}")
        clock.now = at(4)
        options.claim(len(story.visits) == 1, "three days pass, and nobody looks at the page again")
        thursday = full_report(model, TOPIC, story.page_url)
    untrue = [line for line in monday.splitlines() if line not in thursday]
    print(f"lines that are no longer true on day 4: {len(untrue)}", *untrue, sep="\n")
    options.claim(any("2028" in line for line in untrue), "the support date in your report is now wrong")


if __name__ == "__main__":
    run(ask_once)


# %% [markdown]
# ## The baseline: ask again every morning


# %%
def ask_daily(options: Options) -> None:
    heading("Ask every day")
    clock, model = StoryClock(), options.model(reader())
    rows: list[list[object]] = []
    reports: list[list[str]] = [[]]
    costs, news = [], []
    with Story(clock) as story:
        for day, plot in zip(WEEK, PLOT, strict=True):
            clock.now = at(day)
            before = model.usage.tokens
            try:
                lines = full_report(model, TOPIC, story.page_url).splitlines()
            except SourceError as error:
                rows.append([day, plot, f"error: {error}", "-", model.usage.tokens - before])
                continue
            news.append(len(set(lines) - set(reports[-1])))
            costs.append(model.usage.tokens - before)
            reports.append(lines)
            rows.append([day, plot, len(lines), news[-1], costs[-1]])
    table(["Day", "What happened", "Lines to read", "New lines", f"Tokens ({options.label})"], rows)
    print(f"total: {model.usage.calls} calls, {model.usage.tokens} tokens ({options.label})")
    options.claim(news[1] == 0 and costs[1] > 0.9 * costs[0], f"the quiet day cost {costs[1]} tokens for no new line")
    read = sum(map(len, reports[2:]))
    options.claim(sum(news[1:]) < read / 2, f"after day 1 you read {read} lines to find {sum(news[1:])} new ones")
    place = next((number for number, line in enumerate(reports[4], 1) if REVERSAL.words in line), 0)
    options.claim(place > 1, f"the reversal is line {place} of {len(reports[4])}")


if __name__ == "__main__":
    run(ask_daily)


# %% [markdown]
# ## Why each quote is checked against the page
# This model is always a mock: it adds one to every year that it copies.


# %%
def misquoting(options: Options) -> None:
    heading("A model that misquotes")
    with Story(StoryClock()) as story:
        page = fetch(story.page_url)
        report = full_report(careless_reader(), TOPIC, story.page_url)
    quotes = [line.removeprefix("- ").rpartition(" [")[0] for line in report.splitlines()]
    invented = [quote for quote in quotes if quote not in page]
    print(f"lines in the report (mock model): {len(quotes)}")
    print(f"lines that the page does not contain: {len(invented)}", *invented, sep="\n")
    options.claim(not invented, "the sentence with the wrong year is left out")


if __name__ == "__main__":
    run(misquoting)
