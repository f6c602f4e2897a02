"""A capture as a list of items, whatever its shape: a page, a document, a folder, a feed or an API's answer."""

import re
from collections.abc import Callable

from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.documents.formats import MAX_TEXT_BYTES
from research_assistant.ambient.detect.feeds import MAX_ITEMS, feed_view, json_view
from research_assistant.ambient.detect.folders import FOLDER, folder_view
from research_assistant.ambient.detect.pages import document_view, is_no_wall, page_view
from research_assistant.domain.watch import Capture, View, WatchSpec

_HEAD = 2000  # bytes that show a capture's shape
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")
_NOT_PROSE = re.compile(rb"<(script|style|svg|noscript|a)\b.*?(?:</\1>|\Z)|<[^>]*>?", re.S | re.I)
_GLANCE = 60_000  # bytes; a page with this many links, or this much prose, in them is no wall
_MANY_LINKS = 300
_MUCH_PROSE = 1000

_VIEWERS: dict[str, Callable[[Capture, WatchSpec], View]] = {
    "feed": lambda capture, spec: feed_view(capture),
    "json": lambda capture, spec: json_view(capture),
    "html": lambda capture, spec: page_view(capture, spec.selector),
    "folder": lambda capture, spec: folder_view(capture),
    "document": lambda capture, spec: document_view(capture, spec.selector),
}


def view_of(capture: Capture, spec: WatchSpec) -> View | Failure:
    """Read a capture as the watch asks."""
    if not capture.body.strip():
        return Failure("empty", "the source answered with nothing")
    shape = _shape(capture, spec)
    if shape not in ("document", "folder") and len(capture.body) > MAX_TEXT_BYTES:
        return Failure("too_large", f"it is over {MAX_TEXT_BYTES >> 20} MB of text")
    try:
        view = _VIEWERS[shape](capture, spec)
    except UnreadableError as error:
        return error.failure
    except RecursionError:
        return Failure("too_deep", "it is nested too deeply")
    if spec.kind in ("feed", "json") and shape not in ("feed", "json"):
        return Failure("wrong_format", "it is not a feed" if spec.kind == "feed" else "it is not JSON")
    if len(view.items) > MAX_ITEMS:
        return Failure("too_large", f"it has over {MAX_ITEMS:,} items")
    return view


def problem_with(capture: Capture, spec: WatchSpec) -> Failure | None:
    """Return why a capture cannot be a baseline, if so."""
    if _is_plainly_content(capture, spec):
        return None
    view = view_of(capture, spec)
    return view if isinstance(view, Failure) else None


def _is_plainly_content(capture: Capture, spec: WatchSpec) -> bool:
    """That a page is no wall is much cheaper to tell than its items, above all if it is long."""
    whole_page = spec.kind in ("auto", "page") and not spec.selector
    if not whole_page or _shape(capture, spec) != "html" or len(capture.body) >= MAX_TEXT_BYTES:
        return False
    start = capture.body[:_GLANCE]
    if start.count(b"<a ") > _MANY_LINKS:
        return True
    prose = b"".join(_NOT_PROSE.sub(b" ", start).split())
    return len(prose) > _MUCH_PROSE or is_no_wall(capture)


def _shape(capture: Capture, spec: WatchSpec) -> str:
    if capture.media_type == FOLDER:
        return "folder"
    head = capture.body[:_HEAD].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n\t")
    has_html = b"<html" in head.lower()
    if spec.kind != "page":
        if _FEED.search(head) and not has_html:
            return "feed"
        named_json = "json" in capture.media_type or capture.url.endswith(".json") or spec.kind in ("json", "search")
        if head.startswith((b"{", b"[")) and (named_json or b'"' in head[:20]):
            return "json"
    named_html = "html" in capture.media_type or capture.url.endswith((".html", ".htm"))
    return "html" if (named_html or has_html) and not head.startswith(b"%PDF") else "document"
