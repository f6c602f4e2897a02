"""Tell a source that has changed from a page that stands in its place: an error, or a parked domain."""

from collections.abc import Callable

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, has_digit, squeeze
from evidencekit.language.terms import words
from research_assistant.ambient.grade.judge import Judge
from research_assistant.domain.watch import Change, View

_A_NOTICE = 1000  # characters that are new, at most
_LEFT_OF_THE_PAGE = 0.25  # at most, when it has become a notice
_STILL_THERE = 0.5  # of the old text, at most, when an error has replaced it: a site keeps its frame around one
_A_STATUS = 2  # items, at most
_QUOTED = 200


def stand_in(
    old: View, new: View, changes: list[Change], topic: str, judge_for: Callable[[str], Judge]
) -> Failure | None:
    """Return why what was fetched is not the source at all, if it is not."""
    if old.items and not new.items:
        return Failure("empty", "it has suddenly no entries")
    if is_stand_in(old, new, changes, topic):
        return Failure("replaced", f"an unrelated page is in its place: “{_quoted(_said(new))}”")
    arrived = _replacing_text(old, new, changes)
    if arrived and (judge := judge_for(arrived)).is_error(arrived) and not judge.is_error(_said(old)[:_A_NOTICE]):
        return Failure("error_page", f"it shows an error: “{_quoted(arrived)}”")
    return None


def is_stand_in(old: View, new: View, changes: list[Change], topic: str) -> bool:
    """Say whether a page has become a mere notice that shares nothing with it or the topic, as a parked domain does."""
    is_short = len(_said(new)) <= min(_A_NOTICE, len(_said(old)) * _LEFT_OF_THE_PAGE)
    if new.rolling or not is_short or {item.text for item in old.content} & {item.text for item in new.content}:
        return False
    retitled = old.title != new.title and not words(old.title) & words(new.title)
    on_topic = words(topic) & words(f"{new.title} {_said(new)}")
    return retitled and not on_topic and not any(map(_is_a_touch_up, changes))


def _replacing_text(old: View, new: View, changes: list[Change]) -> str:
    """Return the new text, if it is short and has taken the place of most of the old."""
    said = [change for change in changes if change.role not in ("link", "order") and not change.aside]
    lost = sum(len(change.was) for change in said if not _is_a_touch_up(change))
    arrived = " ".join(change.now for change in said if change.now)
    has_lost_most = lost > (1 - _STILL_THERE) * sum(len(item.text) for item in old.content)
    # A status that goes from "ok" to "error" is news: little else is gone, neither its title nor a field or figure.
    gone = [change for change in said if change.was]
    has_lost_data = any(has_digit(each.was) or (each.role == "data" and not each.now) for each in gone)
    is_in_place = old.title == new.title and len(gone) <= _A_STATUS and not has_lost_data
    if not has_lost_most or is_in_place or len(arrived) > _A_NOTICE or (old.rolling and new.rolling):
        return ""
    return arrived if old.title == new.title or new.title in arrived else f"{new.title}. {arrived}"


def _is_a_touch_up(change: Change) -> bool:
    was, now = words(change.was), words(change.now)
    return change.kind == "edited" and len(was & now) > min(len(was), len(now)) / 2


def _said(view: View) -> str:
    return " ".join(item.text for item in view.content)


def _quoted(text: str) -> str:
    return clip(squeeze(text), _QUOTED)
