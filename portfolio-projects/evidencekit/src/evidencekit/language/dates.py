"""Months and years, and the dates that a text states.

dateutil supplies the names. Searching prose is left to the few patterns below, because
dateparser's search also finds dates in "90 days", "you may" and "port 8080".
"""

import re

from dateutil.parser import parserinfo

Date = tuple[int | None, int, int | None]  # year, month, day

_SPELLINGS = parserinfo.MONTHS  # of each month, the full name last
MONTHS = [spellings[-1] for spellings in _SPELLINGS]
_NUMBER_OF = {name: number for number, spellings in enumerate(_SPELLINGS, 1) for name in spellings}

# What a word list may include by name, as in {{month}}.
NAME_LISTS = {
    "month": MONTHS,
    "month_but_may": [name for name in MONTHS if name != "May"],
    "short_month": [name for name in _NUMBER_OF if name not in MONTHS],
    "month_or_day_stem": [spellings[0] for spellings in [*_SPELLINGS, *parserinfo.WEEKDAYS]],
}

YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\.?\d)")
MONTH_NAME = re.compile(rf"\b(?:{'|'.join(MONTHS)})\b")

_MONTH = rf"\b(?P<month>{'|'.join(_NUMBER_OF)})\b\.?"
_DAY = r"(?<![\d.])(?P<day>\d{1,2})(?:st|nd|rd|th)?(?!\.?\d)"
_YEAR = r"(?P<year>\d{4})"
_FORMS = [
    re.compile(rf"(?<![\d.]){_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)"),  # 2024-10-07
    re.compile(rf"(?:{_YEAR}\s*年\s*)?(?<!\d)(?P<month>\d\d?)\s*月(?:\s*(?P<day>\d\d?)\s*[日号])?"),
    re.compile(rf"{_DAY}[ -](?:of )?{_MONTH}(?:,?[ -]{_YEAR})?"),  # 7 October 2024
    re.compile(rf"{_MONTH} {_DAY}(?:,? {_YEAR})?"),  # October 7, 2024
    re.compile(rf"{_MONTH},? {_YEAR}"),  # October 2024
]


def is_year(text: str) -> bool:
    """Say whether a text is a year of this century or the last, and nothing else."""
    return YEAR.fullmatch(text) is not None


def take_dates(text: str) -> tuple[dict[Date, str], str]:
    """Return each date with how it was written, and the text without them."""
    found: dict[Date, str] = {}
    for form in _FORMS:
        for match in form.finditer(text):
            found[_date(match.groupdict())] = match.group()
        text = form.sub(" ", text)
    return found, text


def _date(parts: dict[str, str]) -> Date:
    month = _NUMBER_OF.get(parts["month"]) or int(parts["month"])
    year = int(parts["year"]) if parts.get("year") else None
    day = int(parts["day"]) if parts.get("day") else None
    return year, month, day


def agrees_with(date: Date, other: Date) -> bool:
    """Say whether `other` has every part that `date` states."""
    return all(own is None or own == theirs for own, theirs in zip(date, other, strict=True))
