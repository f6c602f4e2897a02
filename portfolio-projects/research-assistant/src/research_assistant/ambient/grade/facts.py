"""What kind of news one change is. Figures are compared by code, and words by a `Judge`."""

import re

from evidencekit.core.text import clip, has_digit, has_words
from evidencekit.language.dates import MONTH_NAME
from evidencekit.language.figures import figures_in
from evidencekit.language.markup import unmark
from evidencekit.language.names import names_in
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.blocks import BARE
from research_assistant.ambient.detect.excerpts import QUOTABLE
from research_assistant.ambient.detect.pairing import shape_of
from research_assistant.ambient.detect.values import both_sides
from research_assistant.ambient.grade.by_words import is_typo
from research_assistant.ambient.grade.judge import Finding, Judge
from research_assistant.ambient.grade.noise import denoise, essence
from research_assistant.domain.watch import Change, under

REWORDED = Finding("", doubtful=False)  # compared by identity

_ADVISORY = re.compile(r"\b(?:CVE-\d{4}-\d{4,}|GHSA(?:-\w{4}){3})\b")
_PERIOD = pattern("grading.period")
_CLOCK_TIME = re.compile(r"\d\d?:\d\d")
_ADDRESS = re.compile(r"<?\bhttps?://[^\s>)]+>?|<[^\s<>@]+@[^\s<>]+>")
_SYMBOL = re.compile(r"[^\w\s]")
_WORD = re.compile(r"\w+")
_BULLET = re.compile(r"^[-*+•] ")


def prose(text: str) -> str:
    """Return a text as a model should read it: without markup, addresses or a bullet."""
    return _BULLET.sub("", _ADDRESS.sub("", unmark(clip(text, 2 * QUOTABLE)))).strip()


def by_figures(change: Change) -> Finding | None:
    """Return the news in a change if code alone can tell it."""
    if change.role in ("link", "order"):
        return Finding()
    if set(_ADVISORY.findall(change.now)) - set(_ADVISORY.findall(change.was)):
        return Finding("security")
    if change.kind != "edited":
        return None
    was, now = both_sides(change, "price")
    if [each.shown for each in was] != [each.shown for each in now] and not _are_equal_amounts(change):
        return Finding("price")
    was, now = both_sides(change, "stock")
    if was and now and [each.shown for each in was] != [each.shown for each in now]:
        return Finding("stock")
    return None


def _are_equal_amounts(change: Change) -> bool:
    """$20 and $20.00 are one price, but $20 and €20 are two."""
    was, now = both_sides(change, "price")
    keys = [[(each.amount, each.shown.strip("0123456789.")) for each in side] for side in (was, now)]
    return keys[0] == keys[1]


def by_meaning(change: Change, judge: Judge) -> Finding:
    """Return the news in any other change."""
    if change.kind == "removed":
        return Finding("reversal" if _was_a_promise(change, judge) else "", doubtful=True)
    heading = _heading(change)
    was, now = prose(change.was), prose(change.now)
    if not now or essence(was) == essence(now):
        return Finding()  # only an address changed
    if change.role == "heading" and not has_words(shape_of(now)):
        return Finding()  # a version and its date
    stated = judge.news_in(under(heading, now))
    if change.kind == "added":
        return stated
    if stated.news and not is_typo(change) and stated.news != judge.news_in(under(heading, was)).news:
        return stated
    plain = Change(was, now, prose(change.context), change.role)
    return _of_figures(plain, judge) or _of_words(plain, judge)


def _heading(change: Change) -> str:
    """Return the nearest heading if it helps to read a sentence, as "Removed" does and a version's number does not."""
    heading = prose(change.context.rpartition(" › ")[2])
    return heading if change.role == "text" and len(heading) <= BARE and not has_digit(heading) else ""


def _was_a_promise(change: Change, judge: Judge) -> bool:
    """Say whether a sentence that is gone had said when something would happen."""
    was = prose(change.was)
    return change.role == "text" and _PERIOD.search(was) is not None and judge.is_deadline(Change(was, ""))


def _of_figures(change: Change, judge: Judge) -> Finding | None:
    old = figures_in(denoise(change.was) if change.role == "data" else change.was)
    lost = old.missing_from(figures_in(change.now))
    moments = (set(form.findall(change.was)) - set(form.findall(change.now)) for form in (MONTH_NAME, _CLOCK_TIME))
    if any(figure in old.dates.values() or _PERIOD.search(figure) for figure in lost) or any(moments):
        return Finding("deadline") if judge.is_deadline(change) else Finding(doubtful=judge.by_words)
    if lost:
        return Finding("" if judge.by_words else "figure", doubtful=True)
    return None


def _of_words(change: Change, judge: Judge) -> Finding:
    relation = judge.relation(change)
    if relation == "contradicts" and not _only_names_were_added(change):
        return Finding("reversal", doubtful=True)
    if relation == "rewords" and _marks(change.was) == _marks(change.now):
        return REWORDED
    return Finding(doubtful=judge.by_words or relation == "rewords")


def _only_names_were_added(change: Change) -> bool:
    was, now = set(_WORD.findall(change.was)), set(_WORD.findall(change.now))
    return was < now and now - was <= set(names_in(change.now, opening=True))


def _marks(text: str) -> set[str]:
    """Return what a rewording must keep, whatever a model says: names, figures and signs."""
    figures = re.findall(r"\d+", text)
    return {*names_in(text), *figures, *_SYMBOL.findall(essence(text))}
