"""What a column's cells stand for. A column is read as a whole, because one cell cannot show what 1.234 means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal

from dateutil import parser

from evidencekit.language.dates import MONTHS
from evidencekit.language.wordlists import pattern, table

_MISSING = pattern("tables.missing")
_ORDINAL = pattern("tables.ordinal")
_NOTE_MARK = re.compile(r"\[\^\w+\]|(?<!^10)\^\d+|[*†‡]+$|\s?±\s?[\d.]+|(?<!^10)[⁰¹²³⁴-⁹]+$")
_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-+−–])?\s?(?P<before>[A-Z]{0,2}[$€£¥₹₩]|[A-Z]{3} )?\s?(?P<late_sign>[-−(])?"
    r"(?P<digits>\d[\d.,' ]*\d|\d|\.\d+)(?P<power>[eE][-+]?\d{1,2})?\)?(?P<after>\s?[^\d\s()/:-]{1,8})?\)?(?P<last>-)?"
)
_POINT = re.compile(r"(?:\d{1,3}(?:(?:,\d\d)*[,' ]\d{3})+|\d*)(?:\.\d+)?")
_COMMA = re.compile(r"(?:\d{1,3}(?:[.' ]\d{3})+|\d+)(?:,\d+)?")
_DURATION = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d))?")
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-/.年]\s?(\d\d?)(?:\s?[-/.月]\s?(\d\d?)日?|月)?(?:[ T]\d.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?: \d.*)?")
_NAMES_A_MONTH = re.compile(rf"(?=.*\d\d)(?=.*\b(?:{'|'.join(month[:3] for month in MONTHS)})).{{6,30}}$", re.I)
_SCALES: dict[str, int] = {"k": 1000, "m": 10**6, "万": 10**4, "亿": 10**8, **table("quantities")["scales"]}
_COUNTED_IN = re.compile("(?:thousand|million|billion)s?|[万亿]", re.I)
_MOSTLY = 0.7  # of a column's filled cells
_SAMPLE = 200
HOURS = " h"


@dataclass
class Numbers:
    """A column of numbers. None stands for a cell that holds none."""

    values: list[float | None]
    before: str = ""  # as in $5
    after: str = ""  # as in 5%
    is_grouped: bool = False  # its thousands are marked
    has_decimal_comma: bool = False
    places: int = 0  # decimal places, if every cell has as many
    doubt: str = ""  # a cell that could be read in two ways
    units: tuple[str, ...] = ()  # if its cells are not all in one
    marks: list[tuple[str, str]] = field(default_factory=list)  # what stands before and after each cell's number

    def settle_units(self, rows: Iterable[int]) -> None:
        """Take the units from these rows: a statement has amounts and percentages in one column."""
        marks = Counter(self.marks[row] for row in rows if self.marks and self.values[row] is not None)
        if not marks:
            return
        units = {"".join(mark).strip() for mark in marks}
        if "%" not in units:
            units.discard("")  # only a statement's first row has the currency's sign
        self.units = tuple(sorted(unit or "1" for unit in units)) if len(units) > 1 else ()
        common = [mark for mark, _ in marks.most_common() if "".join(mark).strip() in units]
        self.before, self.after = common[0] if common else ("", "")


def is_missing(text: str) -> bool:
    """Say whether a cell only says that it has no value."""
    return len(text) < 5 and _MISSING.fullmatch(text) is not None


def _bare(text: str) -> str:
    return text if text.isdecimal() else unicodedata.normalize("NFKC", _NOTE_MARK.sub("", text)).strip()


def _is_mostly(kind: Sequence[re.Pattern[str]], texts: Sequence[str]) -> bool:
    filled = [text for text in texts if not is_missing(text) and not text.startswith(("=", "#"))]
    sample = [_bare(text) for text in filled[:: len(filled) // _SAMPLE + 1]]
    fitting = [text for text in sample if any(form.fullmatch(text) for form in kind)]
    return bool(sample) and len(fitting) >= _MOSTLY * len(sample)


def numbers_in(shown: Sequence[str], exact: Sequence[str], prefers_comma: bool = False) -> Numbers | None:
    """Read a column as numbers, if it is one. `exact` is each cell as it counts, where a sheet knows that."""
    if _is_mostly([_DURATION], shown):
        return Numbers([_hours(text) for text in exact], after=HOURS)
    if not _is_mostly([_AMOUNT], shown):
        return None
    amounts = [_AMOUNT.fullmatch(_bare(text)) for text in shown]
    digits = {amount["digits"] for amount in amounts if amount}
    if any(len(each) > 1 and each[0] == "0" and each.isdecimal() for each in digits):
        return None  # 00742 is a name
    if any(amount and _ORDINAL.fullmatch(amount["after"] or "") for amount in amounts[:_SAMPLE]):
        return None
    numbers = _style_of(digits, prefers_comma)
    if numbers is None:
        return None
    scaled = len({_scale(each["after"] or "")[0] for each in amounts if each}) > 1
    for text, value, amount in zip(shown, exact, amounts, strict=True):
        before, after = (amount["before"] or "", amount["after"] or "") if amount else ("", "")
        factor, unit = _scale(after) if scaled else (1, after)
        number = _value(amount, numbers.has_decimal_comma) if value == text else _plain(value)
        numbers.values.append(None if number is None else float(number * factor))
        numbers.marks.append((before, unit))
    numbers.settle_units(range(len(shown)))
    return numbers


def _style_of(digits: set[str], prefers_comma: bool) -> Numbers | None:
    only_point = [each for each in digits if _POINT.fullmatch(each) and not _COMMA.fullmatch(each)]
    only_comma = [each for each in digits if _COMMA.fullmatch(each) and not _POINT.fullmatch(each)]
    neither = [each for each in digits if not _POINT.fullmatch(each) and not _COMMA.fullmatch(each)]
    if len(neither) > (1 - _MOSTLY) * len(digits):
        return None
    is_settled = bool(only_point or only_comma) or any(each.startswith("0.") for each in digits)
    has_comma = len(only_comma) > len(only_point) or (prefers_comma and not is_settled)
    doubts = [] if is_settled or prefers_comma else sorted(each for each in digits if "." in each)
    is_grouped = any(("." if has_comma else ",") in each for each in digits)
    places = {len(each.partition("," if has_comma else ".")[2]) for each in digits}
    numbers = Numbers([], is_grouped=is_grouped, has_decimal_comma=has_comma, doubt="".join(doubts[:1]))
    numbers.places = places.pop() if len(places) == 1 else 0
    return numbers


def _scale(after: str) -> tuple[int, str]:
    """Part what follows a number into a factor, such as that of 万, and its unit."""
    word = after.strip()
    if word.lower() in _SCALES and word != "m":
        return _SCALES[word.lower()], ""
    return (_SCALES[word[0]], word[1:]) if word[:1] in ("万", "亿") else (1, after)


def scale_in(heading: str) -> int:
    """Return what a table's figures are counted in, by a heading such as "in thousands" or "万元"."""
    found = _COUNTED_IN.search(heading)
    return _SCALES[found.group().lower().removesuffix("s")] if found else 1


def _plain(value: str) -> Decimal | None:
    with suppress(ArithmeticError):
        number = Decimal(value)
        return number if number.is_finite() else None
    return None


def _value(amount: re.Match[str] | None, has_comma: bool) -> Decimal | None:
    if amount is None or not (_COMMA if has_comma else _POINT).fullmatch(amount["digits"]):
        return None
    whole, _, fraction = amount["digits"].partition("," if has_comma else ".")
    number = Decimal(f"{''.join(filter(str.isdecimal, whole)) or 0}.{fraction or 0}{amount['power'] or ''}")
    is_negative = amount["open"] or amount["late_sign"] or amount["last"] or amount["sign"] not in (None, "+")
    return -number if is_negative else number


def _hours(text: str) -> float | None:
    found = _DURATION.fullmatch(text)
    return int(found[1]) + int(found[2]) / 60 + int(found[3] or 0) / 3600 if found else None


@dataclass
class Dates:
    """A column of dates in ISO form."""

    values: list[str | None]
    doubt: str = ""  # a cell whose day and month could be either way round


def dates_in(texts: Sequence[str]) -> Dates | None:
    """Read a column as dates, if it is one."""
    if not _is_mostly([_YEAR_FIRST, _YEAR_LAST, _NAMES_A_MONTH], texts):
        return None
    distinct = set(texts)
    if all(text.count(".") == 1 for text in distinct if _YEAR_FIRST.fullmatch(text)) and not _has_other(distinct):
        return None  # 2023.5 is a number
    pairs = [(int(found[1]), int(found[3]), found[0]) for found in map(_YEAR_LAST.fullmatch, distinct) if found]
    day_first = any(first > 12 for first, _, _ in pairs)
    is_settled = day_first or any(second > 12 for _, second, _ in pairs)
    doubts = [] if is_settled else sorted(text for first, second, text in pairs if first != second)
    days = {text: _day(text, day_first) for text in distinct}
    if len([day for day in days.values() if day]) < _MOSTLY * len(distinct) - 1:
        return None
    return Dates([days[text] for text in texts], "".join(doubts[:1]))


def _has_other(texts: set[str]) -> bool:
    return any(_YEAR_LAST.fullmatch(text) or _NAMES_A_MONTH.fullmatch(text) for text in texts)


def _day(text: str, day_first: bool) -> str | None:
    with suppress(ValueError, OverflowError):
        if found := _YEAR_FIRST.fullmatch(text):
            return date(int(found[1]), int(found[2]), int(found[3] or 1)).isoformat()
        if _YEAR_LAST.fullmatch(text) or _NAMES_A_MONTH.fullmatch(text):
            day = parser.parse(text, dayfirst=day_first, default=datetime(1, 1, 1), ignoretz=True).date()
            return day.isoformat() if day.year > 1 else None
    return None
