"""Research on request: read the whole page, report on all of it, and remember nothing."""

import http.client
import urllib.error
import urllib.request
from collections.abc import Iterable
from dataclasses import dataclass

import lxml.etree
import lxml.html

from coursekit.mock import Model

READ = (
    "You research one section of a page. Copy the sentences that help to answer the topic, "
    'word for word, one to a line, each after "- ". If there are none, reply "nothing".'
)
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # a proxy cannot reach our local server


class SourceError(Exception):
    """The page could not be read. The message is a short reason, such as `http_503`."""


@dataclass(frozen=True)
class Item:
    """A paragraph or a list entry, or a sentence quoted from one."""

    section: str
    text: str


def fetch(url: str) -> str:
    """Return the page's HTML, or raise SourceError."""
    try:
        with DIRECT.open(url, timeout=30) as response:
            body: bytes = response.read()
    except urllib.error.HTTPError as error:
        error.close()
        raise SourceError(f"http_{error.code}") from None
    except (OSError, http.client.HTTPException):
        raise SourceError("unreachable") from None
    return body.decode("utf-8", "replace")


def items_of(html: str) -> list[Item]:
    """The paragraphs and list entries that stand under a heading in the page's main content."""
    try:
        document = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    except lxml.etree.ParserError:
        return []
    main = document.find(".//main")
    if main is None:
        return []
    items = []
    section = ""
    for element in main.iter("h1", "h2", "p", "li"):
        text = " ".join(element.text_content().split())
        if element.tag in ("h1", "h2"):
            section = text
        elif text:
            items.append(Item(section, text))
    return items


def by_section(items: Iterable[Item]) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    for item in items:
        sections.setdefault(item.section, []).append(item.text)
    return sections


def ask(model: Model, instructions: str, material: str) -> str:
    reply = model.chat([{"role": "system", "content": instructions}, {"role": "user", "content": material}])
    return str(reply["content"])


def quotes_in(reply: str) -> list[str]:
    """Return the text of each line that starts with "- "."""
    bullets = [line for line in reply.splitlines() if line.startswith("- ")]
    return [line.removeprefix("- ").strip() for line in bullets]


def research(model: Model, topic: str, items: Iterable[Item]) -> list[Item]:
    """Ask the model about each section in turn, and keep the quotes that the section really contains."""
    conclusions = []
    for section, texts in by_section(items).items():
        source = "\n".join(texts)
        reply = ask(model, READ, f"Topic: {topic}\nSection: {section}\n\n{source}")
        for quote in quotes_in(reply):
            if quote and quote in source:
                conclusions.append(Item(section, quote))
    return conclusions


def render(conclusions: Iterable[Item]) -> str:
    return "\n".join(f"- {item.text} [{item.section}]" for item in conclusions)


def full_report(model: Model, topic: str, url: str) -> str:
    """Fetch the page and research all of it."""
    items = items_of(fetch(url))
    prose = [item for item in items if item.text.endswith((".", "!", "?"))]  # a view count is not worth a call
    return render(research(model, topic, prose))
