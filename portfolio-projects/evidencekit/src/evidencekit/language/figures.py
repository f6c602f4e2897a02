"""Numbers, versions and dates in a text, in one spelling each, so that they can be compared."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from evidencekit.language.currencies import currency_after, currency_before
from evidencekit.language.dates import Date, agrees_with, take_dates
from evidencekit.language.markup import with_carets
from evidencekit.language.numerals import chinese_value, english_value
from evidencekit.language.wordlists import table, word_list

_QUANTITIES = table("quantities")
_SCALES: dict[str, int] = _QUANTITIES["scales"]
_LETTER_SCALES: dict[str, int] = _QUANTITIES["letter_scales"]
_UNIT_OF = {name: unit for unit, names in _QUANTITIES["units"].items() for name in names}
_LARGEST_CASUAL = 10  # "three ways" is a manner of speaking; "forty ways" is a figure
_LONGEST_SCALED = 20  # digits


def _longest_first(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_NUMERAL = f"(?:{_longest_first(word_list('quantities.english_numerals'))})"
_UNDER_A_HUNDRED = rf"{_NUMERAL}(?:[ -]{_NUMERAL})?\b"
_HAN_DIGITS = "零〇一二三四五六七八九两"
_NUMBER = re.compile(
    r"(?P<percent>百分之)?"
    r"(?:(?P<mixed>(?:\d{1,4}[万亿]){1,2}\d{1,4}[千百万]?(?![\d.,年]))"  # 1亿2000万
    r"|(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)"
    rf"|\b(?P<words>{_UNDER_A_HUNDRED}(?: (?:hundred|thousand)(?: and)? {_UNDER_A_HUNDRED}){{0,3}})"
    rf"|(?P<han>[{_HAN_DIGITS}十][{_HAN_DIGITS}十百千万亿]{{0,20}}(?:点[{_HAN_DIGITS}]+(?![十刻]))?))"
    rf"(?:\s?(?P<scale>{_longest_first(_SCALES)})(?![a-z])|\s?(?P<han_scale>[万亿])|(?P<letter>[mbt])(?![a-z]))?"
    rf"(?:[ -]?(?P<unit>{_longest_first(_UNIT_OF)})(?![a-z]))?",
    re.I,
)
_MINUS_BEFORE = re.compile(r"(?:^|[\s(（:：=为是])[-−][$€£]?$")
_DASH_BEFORE = re.compile(r"(?:[-−–负]|minus |negative |零下)[$€£]?$", re.I)


@dataclass(frozen=True)
class Number:
    """One number, with what the text around it says of it."""

    value: str
    unit: str | None
    written: str
    casual: bool  # such as "one" or "一": too often not a figure to be demanded of a source
    currency: str | None = None
    negative: bool = False
    dashed: bool = False  # it may be negative, or the end of a range
    scaled: bool = False  # by a word such as "million", which people round to

    @property
    def is_version(self) -> bool:
        """Whether it has too many dots to be an amount, as 3.11.2 has."""
        return self.value.count(".") > 1

    def fits(self, quoted: "Number") -> bool:
        """Say whether sign, unit and currency agree. A bare figure fits any unit, in either direction."""
        if self.negative and not quoted.dashed:
            return False
        if quoted.unit is None and quoted.currency is None:
            return True
        if self.currency not in (None, quoted.currency):
            return False
        if self.currency and quoted.unit is None:
            return self.unit != "k"  # "$20 month" is still $20, but "$20k" is not
        return self.unit in (None, quoted.unit) or {self.unit, quoted.unit} == {"k", "kB"}


@dataclass
class Figures:
    """All the numbers and dates of one text."""

    numbers: list[Number] = field(default_factory=list)
    dates: dict[Date, str] = field(default_factory=dict)

    def missing_from(self, source: "Figures") -> list[str]:
        """Return how each figure that `source` does not hold was written."""
        absent = [number.written for number in self.numbers if not number.casual and not source.holds(number)]
        for date, written in self.dates.items():
            if not any(agrees_with(date, other) for other in source.dates):
                absent.append(written)
        return list(dict.fromkeys(absent))

    def holds(self, number: Number) -> bool:
        """Say whether this text gives the number, a version in its series, or a date in that year."""
        for own in self.numbers:
            in_series = "." in number.value and own.value.startswith(number.value + ".")
            equal = _plain(own.value) == _plain(number.value)
            if (in_series or equal) and number.fits(own):
                return True
        years = [str(year) for year, _, _ in self.dates]
        return number.unit is None and number.value in years


def figures_in(text: str) -> Figures:
    """Find a text's numbers and dates."""
    dates, rest = take_dates(unicodedata.normalize("NFKC", with_carets(text)))
    numbers = [_number(match) for match in _NUMBER.finditer(rest)]
    return Figures([number for number in numbers if number], dates)


def _plain(value: str) -> str:
    """5.0 is 5 and 07 is 7, but 3.10 is not 3.1."""
    whole, dot, fraction = value.partition(".")
    whole = whole.lstrip("0") or "0"
    return whole + dot + fraction if fraction.strip("0") else whole


def _number(match: re.Match[str]) -> Number | None:
    value = _unscaled(match)
    if value is None:
        return None
    currency = currency_before(match.string, match.start()) or currency_after(match.string, match.end())
    unit = "%" if match["percent"] else _UNIT_OF.get((match["unit"] or "").lower())
    scale = _SCALES.get((match["scale"] or match["han_scale"] or "").lower())
    if letter := match["letter"]:
        if currency or letter.isupper():
            scale = _LETTER_SCALES.get(letter.lower())
        else:
            unit = _UNIT_OF.get(letter)
    if scale and value.count(".") < 2 and len(value) < _LONGEST_SCALED:
        value = _written_out(Decimal(value) * scale)
    spelled_out = not match["digits"]
    small_and_bare = len(value) < 3 and value.isdecimal() and int(value) <= _LARGEST_CASUAL and not (unit or currency)
    return Number(
        value,
        unit,
        written=match.group().strip(),
        casual=spelled_out and (value == "1" or small_and_bare) and unit != "%",
        currency=currency,
        negative=_just_before(match, _MINUS_BEFORE) is not None,
        dashed=_just_before(match, _DASH_BEFORE) is not None,
        scaled=scale is not None,
    )


def _just_before(number: re.Match[str], sign: re.Pattern[str]) -> re.Match[str] | None:
    longest_sign = len("negative $")
    return sign.search(number.string, max(0, number.start() - longest_sign), number.start())


def _unscaled(match: re.Match[str]) -> str | None:
    if match["digits"]:
        return match["digits"].replace(",", "")
    value = english_value(match["words"]) if match["words"] else chinese_value(match["han"] or match["mixed"])
    return None if value is None else _written_out(value)


def _written_out(value: Decimal) -> str:
    return f"{value.normalize():f}"
