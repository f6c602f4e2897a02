"""Numbers, versions and dates in a text, in one spelling each, so that they can be compared."""

import re
import unicodedata
from dataclasses import dataclass, field
from decimal import Decimal

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    r"\b(?P<m>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
_DAY = r"(?<![\d.])(?P<d>\d{1,2})(?:st|nd|rd|th)?(?!\.?\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?<![\d.])(?P<y>\d{4})[-/](?P<m>\d\d?)[-/](?P<d>\d\d?)(?!\d)",
        r"(?:(?P<y>\d{4})\s*年\s*)?(?<!\d)(?P<m>\d\d?)\s*月(?:\s*(?P<d>\d\d?)\s*[日号])?",
        rf"{_DAY}[ -](?:of )?{_MONTH}(?:,?[ -](?P<y>\d{{4}}))?",
        rf"{_MONTH} {_DAY}(?:,? (?P<y>\d{{4}}))?",
        rf"{_MONTH},? (?P<y>\d{{4}})",
    )
]
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: at for at, word in enumerate(_SMALL.split())} | {w: 20 + 10 * at for at, w in enumerate(_TENS.split())}
_WORDS["dozen"] = 12
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "万": 10**4, "亿": 10**8}
_DIGITS = {char: at for at, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_UNITS = {
    "%": "% percent", "ms": "ms millisecond milliseconds 毫秒", "s": "s second seconds 秒", "min": "min minute minutes 分钟",
    "h": "hour hours 小时", "day": "day days 天", "week": "week weeks 周", "month": "month months 个月", "year": "year years",
    "kB": "kb kib", "MB": "mb mib", "GB": "gb gib", "TB": "tb tib", "byte": "byte bytes 字节", "bit": "bit bits", "折": "折", "k": "k",
}  # fmt: skip
_UNIT_OF = {name: unit for unit, names in _UNITS.items() for name in names.split()}
_CURRENCIES = {
    "dollar": "$ dollar dollars usd 美元 美金",
    "euro": "€ euro euros eur 欧元",
    "pound": "£ gbp 英镑",
    "yuan": "yuan rmb cny 元",
}
_CURRENCY_OF = {name: currency for currency, names in _CURRENCIES.items() for name in names.split()}
_MONEY = re.compile(rf" ?({'|'.join(map(re.escape, _CURRENCY_OF))})(?![a-z\d素组件])", re.I)
_SIGNED = re.compile(r"(?:^|[\s(（:：=为是])[-−]([$€£])?$|([$€£]) ?$")
_DASHED = re.compile(r"(?:[-−–负]|minus |negative |零下)[$€£]?$", re.I)
_ANY_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_NUMBER = re.compile(
    rf"(?:(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)|\b(?P<words>(?:{_ANY_WORD})(?:[ -](?:{_ANY_WORD}))?)\b"
    rf"|(?P<han>[{''.join(_DIGITS)}十][{''.join(_DIGITS)}十百千]*))(?:\s?(?P<scale>{'|'.join(_SCALES)}))?"
    rf"(?:[ -]?(?P<unit>{'|'.join(sorted(_UNIT_OF, key=len, reverse=True))})(?![a-z]))?",
    re.I,
)
Date = tuple[int | None, int, int | None]


@dataclass(frozen=True)
class Number:
    value: str
    unit: str | None
    written: str
    casual: bool  # such as "one" or "一": too often not a figure to be demanded of a source
    currency: str | None = None
    negative: bool = False
    dashed: bool = False  # it may be negative, or the end of a range

    def fits(self, quoted: "Number") -> bool:
        """A bare figure fits any unit, in either direction."""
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
    numbers: list[Number] = field(default_factory=list)
    dates: dict[Date, str] = field(default_factory=dict)

    def missing_from(self, source: "Figures") -> list[str]:
        """How each figure that `source` does not hold was written."""
        absent = [number.written for number in self.numbers if not number.casual and not source.holds(number)]
        for date, written in self.dates.items():
            if not any(all(a is None or a == b for a, b in zip(date, other, strict=True)) for other in source.dates):
                absent.append(written)
        return list(dict.fromkeys(absent))

    def holds(self, number: Number) -> bool:
        for own in self.numbers:
            series = "." in number.value and own.value.startswith(number.value + ".")
            if (series or _plain(own.value) == _plain(number.value)) and number.fits(own):
                return True
        return number.unit is None and any(number.value == str(date[0]) for date in self.dates)


def _plain(value: str) -> str:
    """5.0 is 5 and 07 is 7, but 3.10 is not 3.1."""
    return re.sub(r"^0+(?=\d)", "", re.sub(r"^(\d+)\.0+$", r"\1", value))


def figures_in(text: str) -> Figures:
    found = Figures()
    text = unicodedata.normalize("NFKC", text)

    def take(match: re.Match[str]) -> str:
        parts = match.groupdict()
        month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"][:3].lower()) + 1
        year, day = (int(value) if (value := parts.get(name)) else None for name in "yd")
        found.dates[year, month, day] = match.group()
        return " "

    for pattern in _DATES:
        text = pattern.sub(take, text)
    for match in _NUMBER.finditer(text):
        if match["digits"]:
            value = match["digits"].replace(",", "")
        elif match["words"]:
            value = str(sum(_WORDS.get(word, 0) for word in re.split("[ -]", match["words"].lower())))
        else:
            value = str(_chinese(match["han"]))
        if match["scale"] and value.count(".") < 2 and len(value) < 20:
            value = f"{(Decimal(value) * _SCALES.get(match['scale'].lower(), 1)).normalize():f}"
        unit = _UNIT_OF.get((match["unit"] or "").lower())
        before, after = _SIGNED.search(text, max(0, match.start() - 3), match.start()), _MONEY.match(text, match.end())
        currency = _CURRENCY_OF.get((before and (before[1] or before[2])) or (after[1].lower() if after else ""))
        casual = not match["digits"] and (
            value == "1" or (len(value) < 3 and int(value) <= 10 and not (unit or currency))
        )
        dashed = bool(_DASHED.search(text, max(0, match.start() - 10), match.start()))
        negative = bool(before and not before[2])
        found.numbers.append(Number(value, unit, match.group().strip(), casual, currency, negative, dashed))
    return found


def _chinese(numeral: str) -> int:
    total = digit = 0
    for char in numeral:
        if char in _DIGITS:
            digit = _DIGITS[char]
        else:
            total, digit = total + (digit or 1) * {"十": 10, "百": 100, "千": 1000}[char], 0
    return total + digit
