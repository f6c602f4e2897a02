"""Structured data as items: the values of JSON, and a page's JSON-LD, microdata and schema.org offers."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evidencekit.core.text import clip, one_line
from evidencekit.documents.html_text import Element, text_of
from research_assistant.domain.watch import Item, under

_NAMING_KEYS = ("name", "title", "id", "key", "slug", "sku", "cycle", "version", "@type")
_NO_NAME = "value"
_LONGEST_NAME = 120
_PRICES = ("price", "lowPrice", "highPrice")
_OFFERED = (*_PRICES, "priceCurrency", "availability")
_OPEN_GRAPH = {"price:amount": "price", "price:currency": "priceCurrency", "availability": "availability"}


def json_items(value: Any, path: str = "", name: str = _NO_NAME) -> Iterator[Item]:
    """Yield every plain value. A list's members are named by their id, so that they are known in any order."""
    if isinstance(value, dict) and value:
        inner_path = path if name == _NO_NAME else f"{path} {name}".strip()
        for key, member in value.items():
            yield from json_items(member, inner_path, key)
    elif isinstance(value, list) and value:
        for member in value:
            yield from json_items(member, path, _member_name(name, member))
    else:
        shown = value if isinstance(value, str) else json.dumps(value)
        yield Item(one_line(f"{name}: {shown}"), one_line(path), keys=(f"field:{name}",), role="data")


def _member_name(list_name: str, member: Any) -> str:
    own = clip(_own_name(member), _LONGEST_NAME)
    if own and list_name == _NO_NAME:
        return own.strip()
    return f"{list_name} {own}".strip()


def _own_name(member: Any) -> str:
    if not isinstance(member, dict):
        return ""
    if isinstance(member.get("versionKey"), dict):  # as deps.dev lists a package's versions
        return str(member["versionKey"].get("version", ""))
    return next((str(member[key]) for key in _NAMING_KEYS if key in member), "")


def structured_items(tree: Element) -> list[Item]:
    """Return a page's offers, and then the rest of its structured data."""
    offers: list[Item] = []
    rest: list[Item] = []
    for script in tree.xpath("//script[contains(@type, 'ld+json')]"):
        try:
            data = json.loads(script.text or "", strict=False)
        except ValueError:  # it is compared all the same
            data = script.text
        offers += _take_offers(data, "")
        rest += json_items(data, "JSON-LD")
    for name, properties in _microdata(tree):
        offers += _take_offers(properties, name)
        rest += json_items(properties, under("microdata", name)) if properties else []
    offers = offers or list(_take_offers(_open_graph(tree), ""))
    return [*offers, *(replace(item, aside=True) for item in rest)]


def _take_offers(data: Any, product: str) -> Iterator[Item]:
    """Yield each price and availability under its product's name, and remove it from the data."""
    if isinstance(data, list):
        for member in data:
            yield from _take_offers(member, product)
    if not isinstance(data, dict):
        return
    name = data.get("name") or (data.get("sku") if "price" in data else "")
    if isinstance(name, str) and name and name not in product:
        product = under(product, clip(one_line(name), _LONGEST_NAME))
    offered = {key: data.pop(key) for key in _OFFERED if isinstance(data.get(key), str | int | float)}
    for key in _PRICES:
        if key in offered:
            yield _offer(key, f"{offered[key]} {offered.get('priceCurrency', '')}", product)
    if "availability" in offered:
        yield _offer("availability", str(offered["availability"]).rpartition("/")[2], product)
    for member in data.values():
        yield from _take_offers(member, product)


def _offer(key: str, value: str, product: str) -> Item:
    return Item(one_line(f"{key}: {value}"), product, keys=(f"field:{key}",), role="offer")


def _microdata(tree: Element) -> list[tuple[str, dict[str, str]]]:
    """Return each scope's name and those of its properties that the visible text does not already give."""
    scopes: dict[Element, dict[str, str]] = {}
    names: dict[Element, str] = {}
    for element in tree.xpath("//*[@itemprop and not(@itemscope)]"):
        scope = next((parent for parent in element.iterancestors() if parent.get("itemscope") is not None), tree)
        key = element.get("itemprop")
        given = element.get("content") or (element.get("href") if element.tag == "link" else None)
        if key == "name":
            names.setdefault(scope, clip(one_line(given or text_of(element)), _LONGEST_NAME))
        if given or key in _OFFERED:
            scopes.setdefault(scope, {})[key] = given or text_of(element)
    return [(_nearest_name(scope, names), properties) for scope, properties in scopes.items()]


def _nearest_name(scope: Element, names: dict[Element, str]) -> str:
    return next((names[each] for each in (scope, *scope.iterancestors()) if each in names), "")


def _open_graph(tree: Element) -> dict[str, str]:
    given = {
        meta.get("property").partition(":")[2]: meta.get("content", "") for meta in tree.xpath("//meta[@property]")
    }
    return {ours: given[theirs] for theirs, ours in _OPEN_GRAPH.items() if theirs in given}
