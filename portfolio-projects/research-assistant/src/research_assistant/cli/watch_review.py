"""`watch history`, `versions`, `diff`, `values` and `feedback`, and an opinion of an inbox item."""

from argparse import Namespace
from typing import Any

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from evidencekit.hosting.terminal import out, out_either, out_json, out_table
from research_assistant.cli.watching import show_shifts, with_ambient
from research_assistant.domain.watch import Opinion, Shift, under
from research_assistant.services.ambient import AmbientService
from research_assistant.services.watch_review import WatchReview

OPINIONS: dict[str, Opinion | None] = {
    "not-important": "not_important",
    "should-have-told": "should_have_told",
    "undo": None,
}
_EFFECTS = {
    "not_important": "Changes like these will be graded lower",
    "should_have_told": "Changes like these will notify",
}
_BARS = "▁▂▃▄▅▆▇█"
_CHARTED = 40  # points
_MARKS = {"same": "", "changed": "≠", "moved": "↕"}


@with_ambient
def history(ambient: AmbientService, arguments: Namespace) -> None:
    """List past shifts, the oldest first; or one shift's changes, each with its verdict."""
    if vars(arguments).get("shift") is None:
        show_shifts(ambient.past_shifts(arguments.name)[::-1], arguments.json, numbered=True)
        return
    if not arguments.name:
        raise UsageError("name the watch whose shift it is")
    shift = ambient.store.shift(ambient.watch(arguments.name), arguments.shift)
    if arguments.json:
        out_json([shift.public()])
    else:
        _show_changes(shift)


def _show_changes(shift: Shift) -> None:
    rows = [
        [number, change.level, change.context, change.was, change.now, change.reason]
        for number, change in enumerate(shift.changes, 1)
    ]
    out_table(["Change", "Level", "Where", "Was", "Now", "Why"], rows)
    if shift.unlisted:
        out(
            f"And {shift.unlisted:,} more, which `watch diff` shows between version {shift.version} and the one before."
        )


@with_ambient
def versions(ambient: AmbientService, arguments: Namespace) -> None:
    """List the versions that are kept."""
    kept = WatchReview(ambient).versions(arguments.name)
    if arguments.json:
        out_json(kept)
    else:
        out_table(["Version", "Seen"], [list(each.values()) for each in kept])


@with_ambient
def diff(ambient: AmbientService, arguments: Namespace) -> None:
    """Show two versions side by side."""
    compared = WatchReview(ambient).compared(arguments.name, arguments.old, arguments.new, whole=arguments.whole)
    if arguments.json:
        out_json(compared)
        return
    out_table(["", f"Version {compared['old']}", f"Version {compared['new']}"], map(_columns, compared["rows"]))
    if compared["unlisted"]:
        out(f"And {compared['unlisted']:,} more rows.")


def _columns(row: dict[str, Any]) -> list[str]:
    if row["state"] == "folded":
        return ["", f"… {row['count']:,} the same", ""]
    context = row["context"] if row["state"] == "changed" else ""
    return [_MARKS[row["state"]], *(under(context, text) if text else "" for text in (row["was"], row["now"]))]


@with_ambient
def values(ambient: AmbientService, arguments: Namespace) -> None:
    """Show the values that a watch follows."""
    series = WatchReview(ambient).values(arguments.name)
    if arguments.json:
        out_json(series)
    elif series:
        out_table(["Value", "First", "Now", "Since", "Course"], map(_summary, series))
    else:
        out("No value is followed yet. Prices and stock are, and whatever a --when rule names.")


def _summary(series: dict[str, Any]) -> list[str]:
    points = series["points"]
    amounts = [point["amount"] for point in points[-_CHARTED:] if point["amount"] is not None]
    lowest = min(amounts, default=0)
    spread = max(amounts, default=0) - lowest or 1
    bars = "".join(_BARS[round((len(_BARS) - 1) * (amount - lowest) / spread)] for amount in amounts)
    return [series["label"] or series["measure"], points[0]["shown"], points[-1]["shown"], points[-1]["at"], bars]


@with_ambient
def feedback(ambient: AmbientService, arguments: Namespace) -> None:
    """List what a watch has been told, or tell it something about one shift."""
    review = WatchReview(ambient)
    if arguments.opinion:
        if arguments.shift is None:
            raise UsageError("give the shift's number too; `watch history` lists them")
        done = review.correct_shift(arguments.name, arguments.shift, OPINIONS[arguments.opinion], arguments.change)
        out_either(arguments.json, done, _told(done))
    elif arguments.json:
        out_json(review.corrections(arguments.name))
    else:
        given = review.corrections(arguments.name)
        rows = [[each["shift"], each["at"], each["opinion"], clip(" | ".join(each["changes"]), 200)] for each in given]
        out_table(["Shift", "At", "Opinion", "Of"], rows)


@with_ambient
def judge_items(ambient: AmbientService, arguments: Namespace) -> None:
    """Give an opinion of inbox items, or take it back."""
    if not arguments.ids:
        raise UsageError(f"say which item: inbox {arguments.action} ID")
    done = [WatchReview(ambient).correct_item(item, OPINIONS[arguments.action]) for item in arguments.ids]
    out_either(arguments.json, done, "\n".join(map(_told, done)))


def _told(done: dict[str, Any]) -> str:
    if not done["opinion"]:
        return f"Undone: {done['watch']} has forgotten your opinion of shift {done['shift']}."
    return "\n  ".join([f"{_EFFECTS[done['opinion']]} for {done['watch']}:", *done["changes"]])
