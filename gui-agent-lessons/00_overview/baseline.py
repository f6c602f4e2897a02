"""Two ways to answer from the web with no browser: read the search snippets, or fetch each result's HTML."""

import json
import re
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from html import unescape
from urllib.parse import urlencode

from coursekit.mock import Model, text_of

SYSTEM = "Answer in one sentence, from the sources alone. If they do not say, reply: I could not find it."


@dataclass(frozen=True)
class Source:
    url: str
    text: str
    via: str  # snippet, http or browser


def get(url: str) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # a system proxy cannot see our loopback
    with direct.open(url, timeout=60) as response:
        return str(response.read().decode())


def visible_text(html: str) -> str:
    """Enough for these pages. It runs no script, and neither would a better parser."""
    text = re.sub(r"(?s)<(script|style|title)\b.*?</\1>|<[^>]*>", "", html)
    return "\n".join(line.strip() for line in unescape(text).split("\n") if line.strip())


def snippets(engine: str, question: str) -> list[Source]:
    """Search, and return the short extract that the engine gives for each result."""
    query = urlencode({"q": question, "format": "json"})
    results = json.loads(get(f"{engine}/search?{query}"))["results"]
    return [Source(result["url"], result["content"], "snippet") for result in results]


def fetched(engine: str, question: str) -> list[Source]:
    """Search, then download each result and return the text of its HTML."""
    sources = []
    for hit in snippets(engine, question):
        text = visible_text(get(hit.url))
        sources.append(Source(hit.url, text, "http"))
    return sources


Gather = Callable[[str, str], list[Source]]
BASELINES: dict[str, Gather] = {"snippets": snippets, "fetched HTML": fetched}


def answer(model: Model, question: str, sources: list[Source]) -> str:
    material = "".join(f"<source>\n{source.text}\n</source>\n" for source in sources)
    asked = {"role": "user", "content": f"{material}Question: {question}"}
    return text_of(model.chat([{"role": "system", "content": SYSTEM}, asked]))
