"""The values in an item: prices, stock, versions and other figures, each with the name that it goes by."""

import re
from collections.abc import Iterator

from evidencekit.core.text import clip, has_words, squeeze
from evidencekit.language.currencies import currency_after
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
_BEFORE_A_VERSION = re.compile(
    r"(?:\b[A-Z]\w* (?:[<>]=? ?)?|\bv"  # a name
    r"|(?i:version|release|latest|tag|updated to|版本)\w*[\s:：\"']*)$"
)
_LONGEST_AMOUNT = 30  # digits
_UNIT_FOLLOWS = re.compile(r" ?[%‰°/]")
_ONLY_DIGITS = re.compile(r"[\d.]+")
_FIGURE = re.compile(r"[$€£¥₹]?\d(?:[\d.,]*\d)?")
_SIGN_AFTER = re.compile(r"\d ?(kr|zł|Kč|Ft|lei|₽|円|원)(?![a-z])")
_CODE = re.compile(r"\b(?:[A-Z]{3}|kr|zł)\b|元|\(\d+\)$")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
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
    text = without_struck(item.text)
    if item.role != "row":
        return [(item.context, text)]
    first, *rest = text.split("; ")
    row = under(item.context, first.partition(": ")[2] or first)
    return [(item.context, first), *((row, cell) for cell in rest)]


def numbers_in(text: str) -> list[Number]:
    """Return a text's amounts, reading 1.299,00 as well as 1,299.00."""
    plain = _DECIMAL_COMMA.sub(lambda found: re.sub(r"[. ]", "", found.group()).replace(",", "."), text)
    numbers = [number for number in figures_in(plain).numbers if len(number.value) <= _LONGEST_AMOUNT]
    return [number for number in numbers if not (number.casual or number.is_version)]


def amount_of(number: Number) -> float:
    """Return a number's value, with its sign."""
    return -float(number.value) if number.negative else float(number.value)


def _amounts(context: str, text: str) -> Iterator[Reading]:
    key = _KEY.match(text)
    label = _label(context, key[1] if key else _FIGURE.sub("…", text))
    if _FREE.match(text[key.end() :] if key else text):
        yield Reading(label if key else context, "price", text, 0.0)
    numbers = numbers_in(text)
    is_keyed_price = key is not None and len(numbers) == 1 and _names_a_price(key[1], context)
    counts = {"price": 0, "number": 0}
    for number in numbers:
        currency = number.currency or _shared_sign(number, text)
        measure = "price" if currency or is_keyed_price else "number"
        counts[measure] += 1
        own_label = label if counts[measure] == 1 else f"{label} ({counts[measure]})"
        figure = f"-{number.value}" if number.negative else number.value
        yield Reading(own_label, measure, _SIGNS.get(currency, f"{{}} {currency}").format(figure), amount_of(number))


def _names_a_price(key: str, context: str) -> bool:
    """Under a key such as "price", "usd", or "amount" inside "price", a lone figure needs no currency."""
    name = context.rpartition(" ")[2] if key in ("amount", "value") else key
    return bool(_PRICE_KEY.search(spaced(name)) or (currency_after(name.upper(), 0) and len(name) == len("USD")))


def _shared_sign(number: Number, text: str) -> str | None:
    """Return a sign that several currencies use, and that is therefore kept as it is written."""
    if re.search(f"[¥￥] ?{re.escape(number.written)}", text):
        return "¥"
    after = _SIGN_AFTER.search(text)
    return after[1] if after else None


def spaced(key: str) -> str:
    """Write dateModified and date_modified as two words."""
    return _CAMEL_HUMP.sub(" ", key).replace("_", " ")


def without_struck(text: str) -> str:
    """Drop what a page has struck out: it no longer says so."""
    return squeeze(_STRUCK.sub(" ", text))


def is_the_price_itself(item: Item, reading: Reading) -> bool:
    """Say whether a price stands alone, or after the word "price", as that of delivery or of a saving does not."""
    own_words = reading.label.removeprefix(item.context).rpartition(" › ")[2]
    return item.role == "offer" or not has_words(_PRICE_KEY.sub("", _CODE.sub("", own_words)))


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
    is_in_passing = len(before) > _OPENING and not _VERSION_WORD.search(before[-_OPENING:])
    opens_a_heading = item.role == "heading" and not has_words(before) and not before.endswith(tuple("$€£¥"))
    if opens_a_heading or (is_version(found[1], item.text) and not is_in_passing):
        yield Reading("version", "version", found[1])


def is_version(figure: str, text: str) -> bool:
    """Tell 4.5 in "Lantern 4.5" and in "version: 4.5" from 4.5 in "Rating: 4.5" and in "4.5%"."""
    before, _, after = text.partition(figure)
    if figure.count(".") > 1:
        return True
    is_amount = _UNIT_FOLLOWS.match(after) or currency_after(after, 0) or not _ONLY_DIGITS.fullmatch(figure)
    return not is_amount and bool(_BEFORE_A_VERSION.search(before[-_OPENING:]))


def is_named_version(item: Item) -> bool:
    """Say whether an item's version is plainly the source's own: in a heading, or after a word such as "version"."""
    return item.role == "heading" or _VERSION_WORD.search(spaced(item.text)) is not None


def version_key(reading: Reading) -> tuple[int, ...]:
    """Return a version's parts, for comparing."""
    return tuple(int(part[:18]) for part in reading.shown.split("."))
