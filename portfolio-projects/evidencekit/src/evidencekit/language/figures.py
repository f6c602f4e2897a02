"""Numbers, versions and dates in a text, in one spelling each, so that they can be compared."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal

from evidencekit.language.dates import Date, agrees_with, take_dates
from evidencekit.language.wordlists import table

_QUANTITIES = table("quantities")
_ENGLISH: dict[str, int] = _QUANTITIES["english_numbers"]
_DIGITS: dict[str, int] = _QUANTITIES["chinese_digits"]
_PLACES: dict[str, int] = _QUANTITIES["chinese_places"]
_SCALES: dict[str, int] = _QUANTITIES["scales"]
_UNIT_OF = {name: unit for unit, names in _QUANTITIES["units"].items() for name in names}
_CURRENCY_OF = {name: currency for currency, names in _QUANTITIES["currencies"].items() for name in names}
_LARGEST_CASUAL = 10  # "three ways" is a manner of speaking; "forty ways" is a figure
_LONGEST_SCALED = 20  # digits


def _longest_first(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


_ENGLISH_WORD = f"(?:{_longest_first(_ENGLISH)})"
_HAN_DIGIT = "".join(_DIGITS)
_NUMBER = re.compile(
    r"(?:(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)"
    rf"|\b(?P<words>{_ENGLISH_WORD}(?:[ -]{_ENGLISH_WORD})?)\b"
    rf"|(?P<han>[{_HAN_DIGIT}十][{_HAN_DIGIT}十百千]*))"
    rf"(?:\s?(?P<scale>{_longest_first(_SCALES)}))?"
    rf"(?:[ -]?(?P<unit>{_longest_first(_UNIT_OF)})(?![a-z]))?",
    re.I,
)
_CURRENCY_AFTER = re.compile(rf" ?({_longest_first(_CURRENCY_OF)})(?![a-z\d素组件])", re.I)
_CURRENCY_BEFORE = re.compile(r"([$€£]) ?$")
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
    dates, rest = take_dates(unicodedata.normalize("NFKC", text))
    return Figures([_number(match) for match in _NUMBER.finditer(rest)], dates)


def _plain(value: str) -> str:
    """5.0 is 5 and 07 is 7, but 3.10 is not 3.1."""
    whole, dot, fraction = value.partition(".")
    whole = whole.lstrip("0") or "0"
    return whole + dot + fraction if fraction.strip("0") else whole


def _number(match: re.Match[str]) -> Number:
    value = _value(match)
    unit = _UNIT_OF.get((match["unit"] or "").lower())
    currency = _currency(match)
    spelled_out = not match["digits"]
    small_and_bare = len(value) < 3 and value.isdecimal() and int(value) <= _LARGEST_CASUAL and not (unit or currency)
    return Number(
        value,
        unit,
        written=match.group().strip(),
        casual=spelled_out and (value == "1" or small_and_bare),
        currency=currency,
        negative=_just_before(match, _MINUS_BEFORE) is not None,
        dashed=_just_before(match, _DASH_BEFORE) is not None,
    )


def _just_before(number: re.Match[str], sign: re.Pattern[str]) -> re.Match[str] | None:
    longest_sign = len("negative $")
    return sign.search(number.string, max(0, number.start() - longest_sign), number.start())


def _value(match: re.Match[str]) -> str:
    if match["digits"]:
        value = match["digits"].replace(",", "")
    elif match["words"]:
        parts = match["words"].lower().replace("-", " ").split()
        value = str(sum(_ENGLISH.get(part, 0) for part in parts))
    else:
        value = str(_chinese_value(match["han"]))
    if match["scale"] and value.count(".") < 2 and len(value) < _LONGEST_SCALED:
        scaled = Decimal(value) * _SCALES.get(match["scale"].lower(), 1)
        return f"{scaled.normalize():f}"
    return value


def _chinese_value(numeral: str) -> int:
    total = digit = 0
    for character in numeral:
        if character in _DIGITS:
            digit = _DIGITS[character]
        else:
            total += (digit or 1) * _PLACES[character]
            digit = 0
    return total + digit


def _currency(number: re.Match[str]) -> str | None:
    sign = _just_before(number, _CURRENCY_BEFORE) or _CURRENCY_AFTER.match(number.string, number.end())
    return _CURRENCY_OF.get(sign[1].lower()) if sign else None
