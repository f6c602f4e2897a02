# %% [markdown]
# # Detecting changes, and failed checks
# The machine takes over comparing. This lesson calls no model.

# %%
import hashlib
from collections import Counter

from ambient_lessons.l00.baseline import SourceError, fetch
from ambient_lessons.l00.story import NAME, PLOT, TOPIC, WEEK, Story, StoryClock, at
from ambient_lessons.l02.watcher import Failed, Seen, Snapshot, Watch, look
from coursekit.lesson import Options, heading, pages_of, run, table
from coursekit.pages import PageServer, Reply


class PageHash:
    """The watcher that everyone writes first."""

    def __init__(self) -> None:
        self.last = ""

    def changed(self, url: str) -> bool:
        try:
            digest = hashlib.sha256(fetch(url).encode()).hexdigest()
        except SourceError:
            return False
        changed = digest != self.last
        self.last = digest
        return changed


def describe(result: Seen | Failed) -> str:
    if isinstance(result, Failed):
        return f"could not see ({result.reason})"
    kinds = Counter(change.kind for change in result.changes)
    return ", ".join(f"{count} {kind}" for kind, count in kinds.items()) or "no change"


# %% [markdown]
# ## The failure: one hash for the whole page


# %%
def whole_page(options: Options) -> None:
    heading("One hash for the page")
    clock, watcher, said = StoryClock(), PageHash(), []
    with Story(clock) as story:
        for day in WEEK:
            clock.now = at(day)
            said.append("changed" if watcher.changed(story.page_url) else "no change")
    table(["Day", "What happened", "It says"], zip(WEEK, PLOT, said, strict=True))
    options.claim(said[1] == "changed", "the quiet day is reported as a change")
    options.claim(said[4] == "no change" and story.visits[4][1] == 503, "a 503 is reported as no change")


if __name__ == "__main__":
    run(whole_page)


# %% [markdown]
# ## The mechanism: a hash for each item, and a separate type for failure


# %%
def item_by_item(options: Options) -> None:
    heading("Item by item")
    clock, results = StoryClock(), []
    kept: Snapshot = {}
    with Story(clock) as story:
        for day in WEEK:
            clock.now = at(day)
            result = look(Watch(NAME, story.page_url, TOPIC), kept)
            results.append(result)
            if isinstance(result, Seen):
                kept = result.snapshot
    said = [describe(result) for result in results]
    table(["Day", "What happened", "It says"], zip(WEEK, PLOT, said, strict=True))
    thursday = results[3]
    if isinstance(thursday, Seen):
        for change in thursday.changes:
            print(f"day 4, in {change.section}:")
            print(f"  - {change.old.partition('. ')[0]} ...")
            print(f"  + {change.new.partition('. ')[0]} ...")
    options.claim(said[1:4] == ["no change", "1 added", "1 edited"], "only the two real changes are reported")
    options.claim(isinstance(results[4], Failed), "day 5 is a failure, with its reason")


if __name__ == "__main__":
    run(item_by_item)


# %% [markdown]
# ## Noise and news
# Each row is the next thing that one URL serves. Every reply has status 200.


# %%
def noise_and_news(options: Options) -> None:
    heading("Noise and news")
    html = (pages_of("ambient/00") / "day1.html").read_text("utf-8")
    lines = html.splitlines()
    entries = [number for number, line in enumerate(lines) if "<li>" in line]
    lines[entries[0]], lines[entries[1]] = lines[entries[1]], lines[entries[0]]
    serving = {
        "a new time stamp": html.replace("06:00", "07:00"),
        "a new view count": html.replace("18,204", "18,205"),
        "a reordered list": "\n".join(lines),
        "a bot check": (pages_of("ambient/02") / "bot_check.html").read_text("utf-8"),
        "an empty page": "",
        "the page is back": html,
        "$40 becomes $48": html.replace("$40", "$48"),
    }
    naive, rows = PageHash(), []
    with PageServer({"/": html}) as server:
        watch = Watch(NAME, server.url, TOPIC)
        naive.changed(watch.url)
        first = look(watch, {})
        kept = first.snapshot if isinstance(first, Seen) else {}
        for case, body in serving.items():
            server.routes["/"] = Reply(body)
            result = look(watch, kept)
            kept = result.snapshot if isinstance(result, Seen) else kept
            rows.append([case, "changed" if naive.changed(watch.url) else "no change", describe(result)])
    table(["The server sends", "One hash", "Item by item"], rows)
    unchanged = rows[:-1]
    by_hash = sum(said == "changed" for _, said, _ in unchanged)
    by_item = sum(not said.startswith(("no change", "could not see")) for _, _, said in unchanged)
    options.claim(by_hash > 0 and by_item == 0, f"false changes: {by_hash} with one hash, {by_item} item by item")
    options.claim(rows[-1][2] == "1 edited", "a price that differs by one digit is still a change")


if __name__ == "__main__":
    run(noise_and_news)
