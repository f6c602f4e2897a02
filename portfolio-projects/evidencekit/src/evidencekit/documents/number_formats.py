"""A spreadsheet's number as its cell shows it, by the format codes of ECMA-376, 18.8.31.

No kept Python library does this: openpyxl and xlrd give the code and stop there.
"""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import dropwhile, takewhile
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|y+|m+|d+|h+|s+|a{3,4}|e[+-]|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_ELAPSED = re.compile(r"\[(h+|m+|s+)\]", re.I)
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=700, rounding=ROUND_HALF_UP)  # room for any float, written out
_LONGEST_CODE = 255  # Excel's own limit
_LEAP_BUG = 60  # Excel's 1900 has a 29 February

EPOCH_1900 = datetime(1899, 12, 30)
EPOCH_1904 = datetime(1904, 1, 1)


class Shown(NamedTuple):
    """A cell's text, and the same unrounded or, of a date, in ISO form."""

    text: str
    value: str


def shown(number: float, code: str, epoch: datetime = EPOCH_1900) -> Shown:
    """Return a number as the format code shows it. A date is a number of days since `epoch`."""
    exact = Decimal(f"{number:.15g}")
    if code.lower() in ("general", "@", "") or len(code) > _LONGEST_CODE or not exact.is_finite():
        return Shown(f"{exact:f}", f"{exact:f}")
    tokens, is_signed = _section_for(exact, code)
    if not any(map(_is_of_time, tokens)):
        return _as_number(exact, tokens, is_signed)
    try:
        return _as_time(number, tokens, epoch)
    except OverflowError:
        return Shown(f"{exact:f}", f"{exact:f}")


@lru_cache(maxsize=1000)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return [tokens for tokens in sections[:3] if "@" not in tokens] or [["general"]]


def _section_for(number: Decimal, code: str) -> tuple[list[str], bool]:
    """Return the part of a code that applies, and whether a minus must be put before it."""
    sections = _sections(code)
    if _CONDITION.search(code):
        for tokens in sections:
            condition = _CONDITION.search("".join(tokens))
            if condition is None or _COMPARISONS[condition[1]](number, Decimal(condition[2])):
                return tokens, number < 0 and not {"-", "\\-", "(", "\\("} & set(tokens)
    if number < 0 and len(sections) > 1:
        shows_its_sign = any(mark in "".join(map(_literal, sections[1])) for mark in "-−(▲△")
        return sections[1], not shows_its_sign  # text cannot be red
    if number == 0 and len(sections) > 2:
        return sections[2], False
    return sections[0], number < 0


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and a locale, as in [$€-407]
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a colour, or padding
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _is_of_time(token: str) -> bool:
    return token[0].lower() in "ymdhs" or token.startswith("aaa") or _ELAPSED.fullmatch(token) is not None


def _as_number(number: Decimal, tokens: list[str], is_signed: bool) -> Shown:
    places = [at for at, token in enumerate(tokens) if token in _DIGITS or token.lower() == "general"]
    if not places:
        return Shown("".join(map(_literal, tokens)).strip(), f"{number:f}")
    first, last = places[0], places[-1] + 1
    if tokens[first - 1 : first] == ["."]:
        first -= 1
    number = number.scaleb(2 * tokens.count("%"))
    while tokens[last : last + 1] in ([","], ["."]):
        if tokens[last] == ",":  # each stands for thousands
            number = number.scaleb(-3)
        last += 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[last:]))
    digits = _digits(abs(number), tokens[first:last])
    if "." not in tokens and {"\\.", '"."'} & set(tokens):  # a point that is only drawn, as in 0\.0,"万"
        drawn = max(at for at, token in enumerate(tokens) if token in ("\\.", '"."'))
        number = number.scaleb(-len([token for token in tokens[drawn:] if token in _DIGITS]))
    sign = "-" if is_signed and digits.strip("0.,") else ""
    return Shown(f"{sign}{before}{digits}{after}".strip(), f"{number:f}")


def _digits(number: Decimal, tokens: list[str]) -> str:
    pattern = "".join(tokens).lower()
    if "general" in pattern:
        return f"{number:f}"
    if "/" in tokens and pattern.endswith("?"):
        return _fraction(number, pattern)
    mantissa = list(takewhile(lambda token: token.lower() not in ("e+", "e-"), tokens))
    decimals = [token for token in dropwhile(lambda token: token != ".", mantissa) if token in _DIGITS]
    if mantissa != tokens:
        return f"{float(number):.{len(decimals)}E}"
    rounded = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_ROUNDING)
    whole, _, fraction = f"{rounded:f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    whole = _whole_part(whole, tokens[: tokens.index(".")] if "." in tokens else tokens)
    return f"{whole}.{fraction}" if fraction else whole or ("" if "?" in tokens else "0")


def _whole_part(digits: str, tokens: list[str]) -> str:
    """Fill the pattern from the right, so that 000-0000 keeps its dash."""
    digits = digits.lstrip("0").rjust(tokens.count("0"), "0")
    if "," in "".join(tokens).rstrip(","):
        return f"{int(digits):,}" if digits else ""
    left = list(digits)
    written = []
    for token in reversed(tokens):
        if token in _DIGITS:
            written.append(left.pop() if left else "")
        elif token != ",":
            written.append(_literal(token))
    return "".join([*left, *reversed(written)])


def _fraction(number: Decimal, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    whole = int(number) if " " in above else 0
    rest = Fraction(number - whole).limit_denominator(10 ** max(1, len(below)) - 1)
    if rest.denominator == 1:
        return str(whole + rest.numerator)
    return f"{whole} {rest}" if whole else str(rest)


def _as_time(days: float, tokens: list[str], epoch: datetime) -> Shown:
    seconds = round(days * 86400)
    is_before_the_bug = epoch == EPOCH_1900 and 1 <= days < _LEAP_BUG
    moment = epoch + timedelta(days=1 if is_before_the_bug else 0, seconds=seconds)
    kinds = [token.strip("[]")[0].lower() if _is_of_time(token) else "" for token in tokens]
    is_twelve_hour = "am/pm" in map(str.lower, tokens)
    parts = []
    for at, token in enumerate(tokens):
        if _ELAPSED.fullmatch(token):
            parts.append(str(seconds // _SECONDS[kinds[at]]).rjust(len(token) - 2, "0"))
        elif kinds[at] == "m" and ("".join(kinds[:at]).endswith("h") or "".join(kinds[at + 1 :]).startswith("s")):
            parts.append(str(moment.minute).rjust(len(token), "0"))
        else:
            parts.append(_time_part(token, moment, is_twelve_hour))
    text = "".join(parts).strip()
    if not {"y", "d"} & set(kinds):
        return Shown(text, text)
    return Shown(text, moment.isoformat(" ").removesuffix(" 00:00:00"))


def _time_part(token: str, moment: datetime, is_twelve_hour: bool) -> str:
    kind, size = token[0].lower(), len(token)
    if token.lower() == "am/pm":
        return "AM" if moment.hour < 12 else "PM"
    if token in ("aaa", "aaaa"):
        return "星期"[: 2 * (size - 3)] + "一二三四五六日"[moment.weekday()]
    if kind == "y":
        return str(moment.year) if size > 2 else f"{moment.year % 100:02}"
    if kind in "md" and size > 2:
        name = calendar.month_name[moment.month] if kind == "m" else calendar.day_name[moment.weekday()]
        return name if size == 4 else name[:3]
    hour = (moment.hour % 12 or 12) if is_twelve_hour else moment.hour
    numbers = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    return str(numbers[kind]).rjust(size, "0") if kind in numbers else _literal(token)
