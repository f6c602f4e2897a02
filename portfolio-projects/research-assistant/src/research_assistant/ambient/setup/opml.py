"""Watches as OPML. Other readers see the feeds; our own attributes ride along."""

import json
import re

from lxml import etree

from evidencekit.core.outcomes import UnreadableError, UsageError
from research_assistant.ambient.detect.feeds import xml_text
from research_assistant.ambient.setup.imported import LONGEST_NAME
from research_assistant.domain.watch import WatchSpec

_OURS = ("topic", "every", "kind", "selector", "when")
_BARE_AMPERSAND = re.compile(r"&(?!#?\w+;)")  # many exporters leave the one in a URL so


def export_opml(specs: list[WatchSpec]) -> str:
    """Write watches as OPML. Actions are left out: a webhook's address is a secret, and a file may not grant agency."""
    root = etree.Element("opml", version="2.0")
    head = etree.SubElement(root, "head")
    etree.SubElement(head, "title").text = "research-assistant watches"
    body = etree.SubElement(root, "body")
    for spec in specs:
        etree.SubElement(body, "outline", _attributes(spec))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _attributes(spec: WatchSpec) -> dict[str, str]:
    attributes = {"type": "rss", "text": spec.name, "xmlUrl": spec.target}
    attributes |= {name: getattr(spec, name) for name in _OURS if getattr(spec, name)}
    if spec.ignore:
        attributes["ignore"] = json.dumps(spec.ignore)
    if spec.tags:
        attributes["category"] = ",".join(spec.tags)
    if spec.browser:
        attributes["browser"] = "true"
    return attributes


def read_opml(data: bytes) -> list[dict[str, object]]:
    """Return the fields of a watch for each outline that has an address."""
    try:
        text = _BARE_AMPERSAND.sub("&amp;", xml_text(data))
        root = etree.fromstring(text, etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, UnreadableError) as error:
        raise UsageError(f"this is not an OPML file: {error}") from None
    if root.tag != "opml":
        raise UsageError("this is not an OPML file: its root element is not <opml>")
    found = []
    for outline in root.iter("outline"):
        if target := outline.get("xmlUrl") or outline.get("url") or outline.get("htmlUrl"):
            found.append(_fields(outline, target))
    return found


def _fields(outline: etree._Element, target: str) -> dict[str, object]:
    name = outline.get("text") or outline.get("title") or target
    fields: dict[str, object] = {"name": name[:LONGEST_NAME], "target": target, "topic": name}
    fields |= {key: outline.get(key) for key in (*_OURS, "browser") if outline.get(key)}
    folders = [parent.get("text", "") for parent in outline.iterancestors("outline")]
    fields["tags"] = [tag.strip("/ ") for tag in (*outline.get("category", "").split(","), *folders) if tag]
    try:
        fields["ignore"] = json.loads(outline.get("ignore", "[]"))
    except ValueError:
        raise UsageError(f"line {outline.sourceline}: ignore is not a JSON list") from None
    return fields
