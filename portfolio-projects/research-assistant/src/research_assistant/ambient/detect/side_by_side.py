"""Two versions in two columns."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from evidencekit.core.text import clip
from research_assistant.ambient.detect.changes import paired
from research_assistant.ambient.detect.excerpts import QUOTABLE, excerpts
from research_assistant.domain.watch import Item, View

_AROUND = 2  # unchanged rows that are shown on each side of a change


@dataclass(frozen=True)
class Row:
    """One line of the two columns. A folded row stands for `count` unchanged ones."""

    state: Literal["same", "changed", "moved", "folded"]
    was: str = ""
    now: str = ""
    context: str = ""
    count: int = 1


def side_by_side(old: View, new: View, *, whole: bool = False) -> list[Row]:
    """Return the new version in its order, each item beside what it was. Unless `whole`, long same stretches fold."""
    before, after = old.flat, new.flat
    pairing = paired(before, after, rolling=False)
    origin = {now: was for was, now in pairing.pairs.items()}
    gone = pairing.gone[::-1]
    rows: list[Row] = []
    furthest = -1
    for now, item in enumerate(after):
        was = origin.get(now)
        while was is not None and gone and gone[-1] < was:
            rows.append(_removed(before[gone.pop()]))
        if was is None:
            rows.append(Row("changed", "", item.text, item.context))
        else:
            rows += _paired_rows(before[was], item, has_moved=was < furthest)
            furthest = max(furthest, was)
    rows += [_removed(before[was]) for was in reversed(gone)]
    return rows if whole else _folded(rows)


def _removed(item: Item) -> Row:
    return Row("changed", item.text, "", item.context)


def _paired_rows(old: Item, new: Item, *, has_moved: bool) -> list[Row]:
    if old.text != new.text:
        return [Row("changed", was, now, new.context) for was, now in excerpts(old.text, new.text)]
    text = clip(new.text, 2 * QUOTABLE)
    return [Row("moved" if has_moved else "same", text, text, new.context)]


def _folded(rows: list[Row]) -> list[Row]:
    differing = [at for at, row in enumerate(rows) if row.state != "same"]
    shown = {near for at in differing for near in range(at - _AROUND, at + _AROUND + 1)}
    folded = []
    for is_shown, stretch in groupby(range(len(rows)), key=lambda at: at in shown):
        places = list(stretch)
        folded += [rows[at] for at in places] if is_shown else [Row("folded", count=len(places))]
    return folded
