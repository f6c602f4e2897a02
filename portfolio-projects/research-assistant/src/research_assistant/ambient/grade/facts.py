"""What kind of news one change is. Figures are compared by code, and words by a `Judge`."""

import re
from dataclasses import replace

from evidencekit.core.text import clip, has_digit, has_words
from evidencekit.language.dates import MONTH_NAME
from evidencekit.language.figures import Figures, figures_in
from evidencekit.language.markup import unmark
from evidencekit.language.names import names_in
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.blocks import BARE
from research_assistant.ambient.detect.excerpts import QUOTABLE
from research_assistant.ambient.detect.pairing import shape_of
from research_assistant.ambient.detect.values import both_sides, is_version, without_struck
from research_assistant.ambient.grade.by_words import is_typo
from research_assistant.ambient.grade.judge import Finding, Judge
from research_assistant.ambient.grade.noise import essence
from research_assistant.domain.watch import Change, Reading, under

REWORDED = Finding("", doubtful=False)  # compared by identity

_ADVISORY = re.compile(r"\b(?:CVE-\d{4}-\d{4,}|GHSA(?:-\w{4}){3})\b")
_PERIOD = pattern("grading.period")
_CLOCK_TIME = re.compile(r"\d\d?:\d\d")
_ADDRESS = re.compile(r"<?\bhttps?://[^\s>)]+>?|<[^\s<>@]+@[^\s<>]+>")
_SYMBOL = re.compile(r"[^\w\s]")
_ABOUT_THE_NAME = 12  # words: in a longer sentence, a name is seldom the point
_WORD = re.compile(r"\w+")
_BULLET = re.compile(r"^[-*+•] ")


def prose(text: str) -> str:
    """Return a text as a model should read it: without markup, addresses or a bullet."""
    return _BULLET.sub("", _ADDRESS.sub("", unmark(without_struck(clip(text, 2 * QUOTABLE))))).strip()


def by_figures(change: Change) -> Finding | None:
    """Return the news in a change if code alone can tell it."""
    if change.role in ("link", "order"):
        return Finding()
    if set(_ADVISORY.findall(change.now)) - set(_ADVISORY.findall(change.was)):
        return Finding("security")
    if change.kind != "edited":
        return None
    was, now = both_sides(change, "price")
    if was and now and _are_other_goods(change):
        return Finding()
    if list(map(_money, was)) != list(map(_money, now)):
        return Finding("price")
    was, now = both_sides(change, "stock")
    if was and now and [each.shown for each in was] != [each.shown for each in now]:
        return Finding("stock")
    return None


def _money(price: Reading) -> tuple[float | None, str]:
    """$20 and $20.00 are one price, but $20 and €20 are two."""
    return price.amount, price.shown.strip("0123456789.")


def _are_other_goods(change: Change) -> bool:
    """In a list, "Red mug $5" and "Blue mug $7" are two things, and no new price."""
    old, new = words(shape_of(change.was)), words(shape_of(change.now))
    return bool(change.listed and old - new and new - old)


def focused(change: Change, title: str) -> Change:
    """Return a change as it is best judged: a row as the cells that differ, and without the page's own title."""
    context = "" if words(change.context) <= words(title) else change.context
    old, new = change.was.split("; "), change.now.split("; ")
    if change.role != "row" or change.kind != "edited" or len(old) != len(new):
        return replace(change, context=context)
    differing = [at for at, cell in enumerate(new) if cell != old[at]]
    was, now = ("; ".join(cells[at] for at in differing) for cells in (old, new))
    return replace(change, was=was, now=now, context=under(context, new[0]), role="data")


def by_meaning(change: Change, judge: Judge, *, nothing_came: bool) -> Finding:
    """Return the news in any other change. With `nothing_came`, what was removed was not just put in other words."""
    if change.kind == "removed":
        is_a_statement = change.role == "text" and not change.listed and change.was.endswith((".", "。"))
        is_taken_back = (nothing_came and is_a_statement and not judge.by_words) or _was_a_promise(change, judge)
        return Finding("reversal" if is_taken_back else "", doubtful=True)
    heading = _heading(change)
    was, now = prose(change.was), prose(change.now)
    if not has_words(shape_of(now)) and change.kind == "added":
        return Finding()  # such as a version and its date
    if not now or essence(was) == essence(now):
        return Finding()  # only an address changed
    stated = judge.news_in(under(heading, now))
    if change.kind == "added":
        return stated
    if stated.news and not is_typo(change) and stated.news != judge.news_in(under(heading, was)).news:
        return stated
    if change.aside and change.role == "data":
        return Finding()  # markup's dates roll on by themselves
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
    """A date or a version that is only a record is no news. Any other figure may be, if it is on the topic."""
    old = figures_in(change.was)
    lost = old.missing_from(figures_in(change.now))
    is_a_date = _lost(MONTH_NAME, change) or any(_is_a_moment(each, old, change.was) for each in lost)
    if (is_a_date or _lost(_CLOCK_TIME, change)) and judge.is_deadline(change):
        return Finding("deadline")
    if is_a_date or (lost and judge.by_words):
        return Finding(doubtful=judge.by_words)
    return Finding("figure", doubtful=True) if lost else None


def _is_a_moment(figure: str, figures: Figures, text: str) -> bool:
    """Say whether a figure is a date, a year or a version."""
    if figure in figures.dates.values():
        return True
    return is_version(figure, text) if "." in figure else _PERIOD.search(figure) is not None


def _lost(form: re.Pattern[str], change: Change) -> bool:
    return bool(set(form.findall(change.was)) - set(form.findall(change.now)))


def _of_words(change: Change, judge: Judge) -> Finding:
    relation = judge.relation(change)
    is_named_in_passing = differs_in_names_only(change) and len(change.now.split()) > _ABOUT_THE_NAME
    if relation == "contradicts" and not is_named_in_passing:
        return Finding("reversal", doubtful=True)
    if relation == "rewords" and _marks(change.was) == _marks(change.now):
        return REWORDED
    return Finding(doubtful=judge.by_words or relation != "adds")


def differs_in_names_only(change: Change) -> bool:
    """Say whether an edit only put one name for another."""
    differing = set(_WORD.findall(change.was)) ^ set(_WORD.findall(change.now))
    return bool(differing) and differing <= {*names_in(change.was, opening=True), *names_in(change.now, opening=True)}


def _marks(text: str) -> set[str]:
    """Return what a rewording must keep, whatever a model says: names, figures and signs."""
    figures = re.findall(r"\d+", text)
    return {*names_in(text), *figures, *_SYMBOL.findall(essence(text))}
