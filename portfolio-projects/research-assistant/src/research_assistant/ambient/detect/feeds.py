"""Feeds and JSON as items: a feed's entries, and an API's values."""

import io
import json
import re
import time
from collections.abc import Iterator
from html import escape
from itertools import islice
from typing import Any

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.text import clip, one_line, printable
from evidencekit.documents.html import read_html
from evidencekit.documents.limits import at_most
from research_assistant.domain.watch import Capture, Item, View

MAX_ITEMS = 100_000
_LONGEST_ITEM = 2000  # characters
_TELLING_BODY = 40  # characters; a shorter one does not identify its entry
_NAMING_KEYS = ("name", "title", "id", "key", "slug", "cycle", "version")
_NO_NAME = "value"
_XML_DECLARATION = re.compile(r"^\s*<\?xml[^>]*\?>")
_ENTRY = re.compile(r"<(?:item|entry)[\s>/]")
_FEED_ENDS = ("</rss>", "</feed>", "</rdf:RDF>")


def xml_text(data: bytes, charset: str | None = None) -> str:
    """Decode XML, dropping its declaration, whose encoding no longer applies."""
    return _XML_DECLARATION.sub("", decode(data, charset))


def feed_view(capture: Capture) -> View:
    """Read RSS or Atom."""
    import feedparser

    source = xml_text(capture.body, capture.charset)
    at_most(MAX_ITEMS, len(_ENTRY.findall(source)), "entries")
    feed = feedparser.parse(io.BytesIO(source.encode()))  # a stream: given a string, it might open it as an address
    if feed.bozo and not any(end in source[-500:] for end in _FEED_ENDS):
        raise UnreadableError("corrupt", "the feed is cut short")
    entries = []
    for entry in feed.entries:
        published = entry.get("published_parsed")
        date = time.strftime("%Y-%m-%dT%H:%M:%S", published) if published else None
        entries.append(_entry(entry.get("title"), entry.get("summary"), entry.get("id"), entry.get("link"), date))
    return _rolling(feed.feed.get("title", ""), entries)


def json_view(capture: Capture) -> View:
    """Read a JSON Feed, or any other JSON."""
    try:
        data = json.loads(decode(capture.body, capture.charset))
    except ValueError as error:
        raise UnreadableError("corrupt", f"it is not valid JSON ({error})") from error
    if isinstance(data, dict) and "jsonfeed.org" in str(data.get("version")):
        entries = [_json_entry(entry) for entry in data.get("items") or [] if isinstance(entry, dict)]
        return _rolling(str(data.get("title", "")), entries)
    return View("", list(islice(_values(data, "", _NO_NAME), MAX_ITEMS + 1)))


def _rolling(title: str, entries: list[Item]) -> View:
    return View(printable(title), [entry for entry in entries if entry.text], rolling=True)


def _json_entry(entry: dict[str, Any]) -> Item:
    summary = entry.get("content_html") or escape(str(entry.get("content_text") or ""))
    return _entry(entry.get("title"), summary, entry.get("id"), entry.get("url"), entry.get("date_published"))


def _entry(title: object, summary: object, identity: object, link: object, date: object) -> Item:
    body = read_html(f"<body>{summary or ''}</body>", "", whole=True).text
    text = " — ".join(part for part in (str(title or ""), body) if part)
    identifying = {"id": identity, "link": link, "body": body if len(body) > _TELLING_BODY else "", "date": date}
    keys = tuple(f"{name}:{value}" for name, value in identifying.items() if value)
    return Item(clip(one_line(text), _LONGEST_ITEM), keys=keys, date=str(date or ""))


def _values(value: Any, path: str, name: str) -> Iterator[Item]:
    """Yield every plain value. A list's members are named by their id, so that reordering changes nothing."""
    if isinstance(value, dict):
        inner_path = path if name == _NO_NAME else f"{path} {name}".strip()
        for key, member in value.items():
            yield from _values(member, inner_path, key)
    elif isinstance(value, list):
        for member in value:
            yield from _values(member, path, _member_name(name, member))
    else:
        shown = value if isinstance(value, str) else json.dumps(value)
        yield Item(clip(one_line(f"{name}: {shown}"), _LONGEST_ITEM), printable(path))


def _member_name(list_name: str, member: Any) -> str:
    keys = [key for key in _NAMING_KEYS if key in member] if isinstance(member, dict) else []
    own = str(member[keys[0]]) if keys else ""
    if own and list_name == _NO_NAME:
        return own.strip()
    return f"{list_name} {own}".strip()
