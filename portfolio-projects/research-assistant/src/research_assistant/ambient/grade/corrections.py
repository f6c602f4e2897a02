"""Apply what the user has said of earlier changes to a new one that is like them."""

from collections.abc import Callable

from evidencekit.language.figures import figures_in
from research_assistant.ambient.detect.pairing import shape_of
from research_assistant.ambient.grade.facts import prose
from research_assistant.ambient.grade.noise import is_in_figures_only
from research_assistant.domain.watch import Change, Correction, Level, Opinion, Shift

_ONE_LOWER: dict[Level, Level] = {"major": "minor", "minor": "none"}
_REMEMBERED = 20  # changes of one shift
_ALIKE = 0.55  # by cosine or by shared words
_ALL_BUT_THE_SAME = 0.85  # to hold back a security fix: they all sound rather alike


def changes_meant(shift: Shift, opinion: Opinion) -> list[Change]:
    """Return what an opinion of a whole shift is about: all that made it heard, or else the change that it led with."""
    if opinion == "should_have_told":
        return shift.changes[:1]
    return [change for change in shift.changes if change.level == shift.changes[0].level][:_REMEMBERED]


def at_the_same_spot(corrections: list[Correction], change: Change) -> Correction | None:
    """Return the latest correction of an edit at this very place."""
    return _latest(corrections, lambda earlier, _: _is_same_spot(earlier, change))


def for_a_like_change(
    corrections: list[Correction], change: Change, likeness: Callable[[str, str], float]
) -> Correction | None:
    """Return the latest correction of a change that says much the same. One plan's price is not like another's."""
    if change.role in ("link", "order") or change.news in ("price", "stock") or is_in_figures_only(change):
        return None

    def is_like(earlier: Change, opinion: Opinion) -> bool:
        holds_back_a_fix = change.news == "security" and opinion == "not_important"
        if is_in_figures_only(earlier) or (holds_back_a_fix and earlier.news != "security"):
            return False
        alike = likeness(prose(earlier.now or earlier.was), prose(change.now or change.was))
        return alike >= (_ALL_BUT_THE_SAME if holds_back_a_fix else _ALIKE)

    return _latest(corrections, is_like)


def lowered(change: Change, correction: Correction) -> Level | None:
    """Return the level below a change's own, if "not important" was said of one at that level.

    A small step in a price, waved away in the digest, must not hold back the day that it meets the condition.
    """
    peers = [earlier for earlier in correction.changes if earlier.level == change.level]
    if change.news == "condition":
        peers = [earlier for earlier in peers if earlier.news == "condition"]
    return _ONE_LOWER.get(change.level) if peers else None


def _latest(corrections: list[Correction], matches: Callable[[Change, Opinion], bool]) -> Correction | None:
    for correction in reversed(corrections):
        if any(matches(earlier, correction.opinion) for earlier in correction.changes):
            return correction
    return None


def _is_unnamed_spot(earlier: Change, change: Change) -> bool:
    """Release 1.0.0 stored edits with no spot, and with only their nearest heading."""
    is_alike = shape_of(earlier.now) == shape_of(change.was) and change.context.endswith(earlier.context)
    return not earlier.spot and earlier.kind == "edited" and is_alike


def _is_same_spot(earlier: Change, change: Change) -> bool:
    """A spot's name has no figures in it, so those that stayed the same tell "Lantern 2" from "Lantern 3"."""
    if not change.spot or not (change.spot == earlier.spot or _is_unnamed_spot(earlier, change)):
        return False
    if earlier.role != "link" and change.role != "order" and earlier.news != change.news == "security":
        return False
    was, now, later = (
        {each.value for each in figures_in(text).numbers} for text in (earlier.was, earlier.now, change.was)
    )
    return change.role in ("link", "order") or was & now <= later
