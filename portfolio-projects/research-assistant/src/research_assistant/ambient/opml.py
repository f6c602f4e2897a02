"""Watches as OPML. Other readers see the feeds; our own attributes ride along."""

import json
import re

from lxml import etree

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError, UsageError
from research_assistant.ambient.model import WatchSpec

_OURS = ("topic", "every", "kind", "selector")


def export_opml(specs: list[WatchSpec]) -> str:
    """Actions are left out: a webhook's address is a secret, and a file should not be able to grant agency."""
    root = etree.Element("opml", version="2.0")
    etree.SubElement(etree.SubElement(root, "head"), "title").text = "research-assistant watches"
    body = etree.SubElement(root, "body")
    for spec in specs:
        ours = {name: getattr(spec, name) for name in _OURS if getattr(spec, name)}
        ours |= {"ignore": json.dumps(spec.ignore)} if spec.ignore else {}
        ours |= {"browser": "true"} if spec.browser else {}
        etree.SubElement(body, "outline", {"type": "rss", "text": spec.name, "xmlUrl": spec.target, **ours})
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def read_opml(data: bytes) -> list[dict[str, object]]:
    try:
        text = re.sub(r"^\s*<\?xml[^>]*\?>", "", decode(data))
        text = re.sub(r"&(?!#?\w+;)", "&amp;", text)  # many exporters leave the & in a URL bare
        root = etree.fromstring(text, etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, UnreadableError) as error:
        raise UsageError(f"this is not an OPML file: {error}") from None
    if root.tag != "opml":
        raise UsageError("this is not an OPML file: its root element is not <opml>")
    found: list[dict[str, object]] = []
    for outline in root.iter("outline"):
        if target := outline.get("xmlUrl") or outline.get("url") or outline.get("htmlUrl"):
            name = outline.get("text") or outline.get("title") or target
            fields: dict[str, object] = {"name": name[:80], "target": target, "topic": name}
            fields |= {key: outline.get(key) for key in (*_OURS, "browser") if outline.get(key)}
            try:
                found.append({**fields, "ignore": json.loads(outline.get("ignore", "[]"))})
            except ValueError:
                raise UsageError(f"line {outline.sourceline}: ignore is not a JSON list") from None
    return found
