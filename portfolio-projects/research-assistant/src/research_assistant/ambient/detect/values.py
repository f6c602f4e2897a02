"""The values in an item: prices, stock, versions and other figures, each with the name that it goes by."""

import re
from collections.abc import Iterator

from evidencekit.core.text import clip, has_words, squeeze
from evidencekit.language.figures import Number, figures_in
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.excerpts import QUOTABLE
from research_assistant.domain.watch import Change, Item, Reading, under

_PRICE_KEY = pattern("conditions.price")
_VERSION_WORD = pattern("conditions.version")
_FREE = pattern("conditions.free")
_STOCK = {"sold out": pattern("conditions.sold_out"), "in stock": pattern("conditions.in_stock")}
_SIGNS = {"dollar": "${}", "euro": "€{}", "pound": "£{}", "yuan": "{} 元", "¥": "¥{}", None: "{}"}

_STRUCK = re.compile(r"~~.*?~~")
_DECIMAL_COMMA = re.compile(
    r"(?<![\d.,])\d{1,3}(?:[. ]\d{3})*,\d\d(?![\d,.]\d|\d)|(?<![\d.,])\d{1,3}(?:\.\d{3})+(?= ?€)"
)
_KEY = re.compile(r"(?:- )?([^:：;]{1,40})[:：] ?")
_VERSION = re.compile(
    r"(?:(?<![\w.$€£¥])|(?<=\bv))(\d{1,4}(?:\.\d+)+)(?P<early>[-.~ ]?(?:a\d|b\d|rc|alpha|beta|dev|pre))?"
)
_BARE_VERSION = re.compile(r"\b(?:v|version )(\d{1,4})\b(?!\.\d)", re.I)
_OPENING = 30  # characters: a version that comes later in a sentence is more likely that of something else
_STOCK_NOTICE = 120  # characters, at most
_LONGEST_LABEL = 120


def readings_in(item: Item) -> list[Reading]:
    """Return the values that one item gives."""
    if item.role in ("link", "order") or len(item.text) > 2 * QUOTABLE:
        return []
    found = []
    for context, text in _cells(item):
        found += [*_amounts(context, text), *_stock(context, text)]
    return [*found, *_version(item)]


def both_sides(change: Change, measure: str) -> tuple[list[Reading], list[Reading]]:
    """Return a change's values of one measure, before and after."""
    was = readings_in(Item(change.was, change.context, role=change.role))
    now = readings_in(Item(change.now, change.context, role=change.role))
    return [each for each in was if each.measure == measure], [each for each in now if each.measure == measure]


def _cells(item: Item) -> list[tuple[str, str]]:
    """Each cell of a row belongs to the row's first."""
    text = squeeze(_STRUCK.sub(" ", item.text))
    if item.role != "row":
        return [(item.context, text)]
    first, *rest = text.split("; ")
    row = under(item.context, first.partition(": ")[2] or first)
    return [(item.context, first), *((row, cell) for cell in rest)]


def numbers_in(text: str) -> list[Number]:
    """Return a text's amounts, reading 1.299,00 as well as 1,299.00."""
    plain = _DECIMAL_COMMA.sub(lambda found: re.sub(r"[. ]", "", found.group()).replace(",", "."), text)
    return [number for number in figures_in(plain).numbers if not (number.casual or number.is_version)]


def amount_of(number: Number) -> float:
    """Return a number's value, with its sign."""
    return -float(number.value) if number.negative else float(number.value)


def _amounts(context: str, text: str) -> Iterator[Reading]:
    key = _KEY.match(text)
    label = _label(context, key[1] if key else re.sub(r"[$€£¥₹]?\d(?:[\d.,]*\d)?", "…", text))
    if _FREE.match(text[key.end() :] if key else text):
        yield Reading(label if key else context, "price", text, 0.0)
    numbers = numbers_in(text)
    # Under a key such as "price", a lone figure needs no currency.
    is_keyed_price = bool(key and _PRICE_KEY.search(key[1].replace("_", " ").replace("Price", " price")))
    counts = {"price": 0, "number": 0}
    for number in numbers:
        currency = number.currency or ("¥" if re.search(f"[¥￥] ?{re.escape(number.written)}", text) else None)
        measure = "price" if currency or (is_keyed_price and len(numbers) == 1) else "number"
        counts[measure] += 1
        own_label = label if counts[measure] == 1 else f"{label} ({counts[measure]})"
        shown = _SIGNS.get(currency, f"{{}} {currency}").format(f"{'-' if number.negative else ''}{number.value}")
        yield Reading(own_label, measure, shown, amount_of(number))


def _label(context: str, name: str) -> str:
    return clip(under(context, name if has_words(name) else ""), _LONGEST_LABEL)


def stock_in(text: str) -> str:
    """Return "in stock" or "sold out" if a short text says either, or else ""."""
    if len(text) > _STOCK_NOTICE:
        return ""
    return next((state for state, wording in _STOCK.items() if wording.search(text)), "")


def _stock(context: str, text: str) -> Iterator[Reading]:
    if state := stock_in(text):
        yield Reading(_label(context, ""), "stock", state, 1.0 if state == "in stock" else 0.0)


def _version(item: Item) -> Iterator[Reading]:
    """A release that is only a preview has no version here."""
    found = _VERSION.search(item.text) or _BARE_VERSION.search(item.text)
    if found is None or found.groupdict().get("early"):
        return
    before = item.text[: found.start(1)]
    is_named = _VERSION_WORD.search(before[-_OPENING:]) or before.endswith("v")
    is_amount = any(number.currency or number.unit for number in numbers_in(item.text) if number.value == found[1])
    if is_named or (len(before) <= _OPENING and not is_amount):
        yield Reading("version", "version", found[1])


def version_key(reading: Reading) -> tuple[int, ...]:
    """Return a version's parts, for comparing."""
    return tuple(int(part[:18]) for part in reading.shown.split("."))
