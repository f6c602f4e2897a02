"""A capture as a list of items: sentences, rows and fields of a page, entries of a feed, values of an API."""

import io
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from itertools import islice
from typing import Any

from lxml import etree
from lxml.cssselect import CSSSelector

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import clip, printable, squeeze
from evidencekit.documents import Block, Document, read_bytes
from evidencekit.documents.formats import MAX_TEXT_BYTES
from evidencekit.documents.html import parse_html, read_html, strip_unseen
from evidencekit.documents.limits import at_most
from evidencekit.documents.walls import wall
from evidencekit.language.sentences import sentences
from research_assistant.ambient.model import Capture, Item, WatchSpec

MAX_ITEMS = 100_000
_FIELD = re.compile(r"\s(?=(?:- +)?[A-Za-z][\w-]{1,30}: )")
_NOT_PROSE = re.compile(rb"<(script|style|svg|noscript|a)\b.*?(?:</\1>|\Z)|<[^>]*>?", re.S | re.I)
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")


@dataclass(frozen=True)
class View:
    title: str
    items: list[Item]
    rolling: bool = False  # old entries fall off its end

    @property
    def text(self) -> str:
        return "\n".join(item.text for item in self.items)


def _shape(capture: Capture, spec: WatchSpec) -> str:
    head = capture.body[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t")
    if spec.kind != "page" and _FEED.search(head) and b"<html" not in head.lower():
        return "feed"
    named_json = "json" in capture.media_type or capture.url.endswith(".json") or spec.kind in ("json", "search")
    if spec.kind != "page" and head[:1] in (b"{", b"[") and (named_json or b'"' in head[:20]):
        return "json"
    is_html = "html" in capture.media_type or capture.url.endswith((".html", ".htm")) or b"<html" in head.lower()
    return "html" if is_html and not head.startswith(b"%PDF") else "document"


def problem_with(capture: Capture, spec: WatchSpec) -> Failure | None:
    """Whether a capture can be a baseline. A long page is no wall, and that is much cheaper to tell than its items."""
    if (
        _shape(capture, spec) == "html"
        and not spec.selector
        and spec.kind in ("auto", "page")
        and len(capture.body) < MAX_TEXT_BYTES
    ):
        head = capture.body[:60_000]
        if head.count(b"<a ") > 300 or sum(map(len, _NOT_PROSE.sub(b" ", head).split())) > 1000:
            return None
    view = view_of(capture, spec)
    return view if isinstance(view, Failure) else None


def view_of(capture: Capture, spec: WatchSpec) -> View | Failure:
    if not capture.body.strip():
        return Failure("empty", "the source answered with nothing")
    shape = _shape(capture, spec)
    try:
        if shape != "document" and len(capture.body) > MAX_TEXT_BYTES:
            return Failure("too_large", f"it is over {MAX_TEXT_BYTES >> 20} MB of text")
        view = {"feed": _feed, "json": _json, "html": _page, "document": _page}[shape](capture, spec)
    except UnreadableError as error:
        return error.failure
    except RecursionError:
        return Failure("too_deep", "it is nested too deeply")
    if spec.kind in ("feed", "json") and shape not in ("feed", "json"):
        return Failure("wrong_format", f"it is not {'a feed' if spec.kind == 'feed' else 'JSON'}")
    return view if len(view.items) <= MAX_ITEMS else Failure("too_large", f"it has over {MAX_ITEMS:,} items")


def _page(capture: Capture, spec: WatchSpec) -> View:
    if _shape(capture, spec) == "html":
        source = decode(capture.body, capture.charset)
        document: Document | Failure = read_html(source, capture.url, whole=True)
    else:
        source, document = "", read_bytes(capture.body, capture.url, capture.media_type, capture.charset)
    if isinstance(document, Failure):
        raise UnreadableError(document.reason, document.detail)
    if capture.via != "file" and source and (refusal := wall(document, rendered=capture.via == "browser")):
        raise UnreadableError(refusal.reason, refusal.detail)
    blocks = _selected(source, spec.selector) if spec.selector else document.blocks
    if not blocks:
        raise UnreadableError(
            *(("selector", f"{spec.selector} matches no text") if spec.selector else ("empty", "it holds no text"))
        )
    return View(document.title, list(_items(blocks)))


def _selected(source: str, selector: str) -> list[Block]:
    tree = parse_html(source)
    strip_unseen(tree)
    parts = (
        etree.tostring(element, encoding="unicode", method="html", with_tail=False)
        for element in CSSSelector(selector, translator="html")(tree)
    )
    return read_html("<body>" + "".join(f"<div>{part}</div>" for part in parts), "", whole=True).blocks


def _items(blocks: list[Block]) -> Iterator[Item]:
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            yield Item(block.text)
            heading = block.text
        elif block.kind == "row" and block.cells != block.columns:
            names = [*block.columns, *[""] * len(block.cells)]
            yield Item(
                "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in zip(names, block.cells, strict=False)),
                heading,
            )
        else:
            for paragraph in filter(None, map(squeeze, re.split(r"\n\s*\n", block.text))):
                fields = [
                    field.removeprefix("- ").removesuffix(" -") for field in _FIELD.split(paragraph) if field != "-"
                ]
                if len(fields) > 2 and len(paragraph) < 120 * len(fields):  # a record: its first field names it
                    yield from (Item(field, clip(f"{heading} {fields[0]}".strip(), 120)) for field in fields)
                else:
                    yield from (Item(sentence, heading) for sentence in sentences(paragraph))


def _entry(title: object, summary: object, identity: object, link: object, date: object) -> Item:
    body = read_html(f"<body>{summary or ''}</body>", "", whole=True).text
    text = clip(squeeze(printable(" — ".join(filter(None, [str(title or ""), body])))), 2000)
    named = {"id": identity, "link": link, "body": body if len(body) > 40 else "", "date": date}
    return Item(text, keys=tuple(f"{name}:{value}" for name, value in named.items() if value), date=str(date or ""))


def _feed(capture: Capture, spec: WatchSpec) -> View:
    import feedparser

    source = re.sub(r"^\s*<\?xml[^>]*\?>", "", decode(capture.body, capture.charset))
    at_most(MAX_ITEMS, len(re.findall(r"<(?:item|entry)[\s>/]", source)), "entries")
    feed = feedparser.parse(io.BytesIO(source.encode()))  # a stream: given a string, it might open it as an address
    if feed.bozo and not re.search(r"</(?:rss|feed|rdf:RDF)>", source[-500:]):
        raise UnreadableError("corrupt", "the feed is cut short")
    entries = [
        _entry(
            entry.get("title"),
            entry.get("summary"),
            entry.get("id"),
            entry.get("link"),
            moment and time.strftime("%Y-%m-%dT%H:%M:%S", moment),
        )
        for entry in feed.entries
        for moment in [entry.get("published_parsed")]
    ]
    return View(printable(feed.feed.get("title", "")), [entry for entry in entries if entry.text], rolling=True)


def _json(capture: Capture, spec: WatchSpec) -> View:
    try:
        data = json.loads(decode(capture.body, capture.charset))
    except ValueError as error:
        raise UnreadableError("corrupt", f"it is not valid JSON ({error})") from error
    if isinstance(data, dict) and "jsonfeed.org" in str(data.get("version")):
        entries = [
            _entry(
                e.get("title"),
                e.get("content_html") or escape(str(e.get("content_text") or "")),
                e.get("id"),
                e.get("url"),
                e.get("date_published"),
            )
            for e in data.get("items") or []
            if isinstance(e, dict)
        ]
        return View(printable(str(data.get("title", ""))), [entry for entry in entries if entry.text], rolling=True)
    return View("", list(islice(_values(data, "", "value"), MAX_ITEMS + 1)))


def _values(value: Any, path: str, name: str) -> Iterator[Item]:
    """A list's members are named by their id, not their position, so that reordering changes nothing."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _values(member, f"{path} {name}".strip() if name != "value" else path, key)
    elif isinstance(value, list):
        for member in value:
            keys = ("name", "title", "id", "key", "slug", "cycle", "version") if isinstance(member, dict) else ()
            label = next((str(member[key]) for key in keys if key in member), "")
            yield from _values(member, path, f"{'' if name == 'value' and label else name} {label}".strip())
    else:
        shown = value if isinstance(value, str) else json.dumps(value)
        yield Item(clip(squeeze(printable(f"{name}: {shown}")), 2000), printable(path))
