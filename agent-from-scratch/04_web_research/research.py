"""Search, read, answer. Code decides whether the question was answered, from what the tools really saw."""

import json
import re
import urllib.request
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Literal
from urllib.parse import urlencode

import lxml.html

from coursekit.mock import Message, Model
from scratch_lessons.l02.tools import Toolbox, ToolError
from scratch_lessons.l03.loop import run_agent

SYSTEM = 'Use the tools to answer. Quote the sentence that holds the answer in double quotes: "like this".'
OBJECTION = "That is not a quote from a page that you have read. Read the results with fetch_url, then answer."
WALL = re.compile(r"you are human|log in to continue|page not found", re.I)
QUOTATION = re.compile(r'["“]([^"“”]{12,})["”]')  # a word or two, under 12 characters, is found in any page
LONGEST_WALL = 200  # characters: a bot check is a line or two, and an article about bot checks is longer
MAX_BYTES = 1_000_000  # far more than any page of this site


@dataclass
class Web:
    """Two tools, and the record of what they saw."""

    site: str
    pages: dict[str, str] = field(default_factory=dict)  # the text of each URL that was read
    unread: dict[str, str] = field(default_factory=dict)  # the reason for each that could not be
    searches: list[list[str]] = field(default_factory=list)  # the URLs that each search gave

    def search_web(self, query: str) -> str:
        """Search the web. Gives links and snippets, not the pages."""
        url = f"{self.site}/search?{urlencode({'q': query})}"
        try:
            hits = json.loads(self._get(url))
        except ValueError:
            raise self._failed(url, "the search engine sent a limit page") from None
        self.searches.append([hit["url"] for hit in hits])
        return json.dumps({"results": hits})

    def fetch_url(self, url: str) -> str:
        """Read a page as text."""
        html = self._get(url) or "<p>"  # lxml refuses an empty document
        paragraphs = lxml.html.fromstring(html).xpath("//h1 | //p")
        text = "\n".join(paragraph.text_content() for paragraph in paragraphs).strip()
        is_wall = len(text) < LONGEST_WALL and WALL.search(text) is not None
        if is_wall or not text:
            raise self._failed(url, "a bot check or an empty page")
        self.pages[url] = text
        return json.dumps({"url": url, "text": text})

    def _get(self, url: str) -> str:
        if not url.startswith(f"{self.site}/"):  # with --real, your model chooses this address
            raise ToolError("only addresses from search_web can be read")
        without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with without_proxy.open(url, timeout=5) as response:
                body: bytes = response.read(MAX_BYTES)
        except (OSError, ValueError, HTTPException) as error:
            raise self._failed(url, str(error)) from None
        self.unread.pop(url, None)
        return body.decode("utf-8", "replace")

    def _failed(self, url: str, reason: str) -> ToolError:
        self.unread[url] = reason
        return ToolError(reason)

    def unopened(self) -> set[str]:
        """Return the search results that the model has not tried to read."""
        found = {url for urls in self.searches for url in urls}
        return found - self.pages.keys() - self.unread.keys()

    def toolbox(self) -> Toolbox:
        return Toolbox(self.search_web, self.fetch_url)


@dataclass(frozen=True)
class Finding:
    status: Literal["answered", "no_evidence", "could_not_look"]
    quote: str = ""
    url: str = ""


def judge(answer: str, web: Web) -> Finding:
    """Accept an answer that quotes a page that was read. Otherwise, say why there is no answer."""
    for quote in QUOTATION.findall(answer):
        for url, text in web.pages.items():
            if quote in text:
                return Finding("answered", quote, url)
    if web.unread:
        return Finding("could_not_look")
    searches_were_empty = bool(web.searches) and not any(web.searches)
    if web.pages or searches_were_empty:
        return Finding("no_evidence")
    return Finding("could_not_look")  # the model never searched, or never opened a result


def opening(question: str) -> list[Message]:
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": question}]


def research(model: Model, web: Web, question: str) -> Finding:
    """Run the agent and judge its answer. If that fails and results are still unopened, send it back once."""
    messages = opening(question)
    first = run_agent(model, web.toolbox(), messages)
    finding = judge(first.answer, web)
    if finding.status == "answered" or not web.unopened():
        return finding
    messages.append({"role": "user", "content": OBJECTION})
    second = run_agent(model, web.toolbox(), messages)
    return judge(second.answer, web)
