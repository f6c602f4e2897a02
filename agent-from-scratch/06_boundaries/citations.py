"""Check each sentence of a draft against the pages that it cites. No model is asked."""

import re
from dataclasses import dataclass

MARKER = re.compile(r" ?\[(\d{1,6})\]")
LINK = re.compile(r"https?://[^\s<>\"')\]\u3000-\u9fff\uff00-\uffef]+")
NUMBER = re.compile(r"\d+(?:\.\d+)*")
QUOTE = re.compile(r'["“]([^"“”]+)["”]')
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
MARKERS_AFTER_STOP = re.compile(r"([.!?。！？])((?: ?\[\d+\])+)")


@dataclass(frozen=True)
class Page:
    url: str
    text: str


def problems_of(sentence: str, pages: dict[int, Page]) -> list[str]:
    """Return what is wrong with a sentence, each as "kind: detail"."""
    cited = [int(number) for number in MARKER.findall(sentence)]
    if not cited:
        return ["uncited: it cites no source"]

    problems = []
    cited_text = ""
    for number in cited:
        if number in pages:
            cited_text += pages[number].text + "\n"
        else:
            problems.append(f"marker: [{number}] is not a source of this run")

    for link in _unread_links(sentence, pages):
        problems.append(f"link: {link} was not read")

    without_markers = MARKER.sub("", sentence)
    prose = LINK.sub(" ", without_markers)  # the digits of a marker or a URL claim nothing
    cited_figures = NUMBER.findall(cited_text)  # compared whole, so that "45" does not support "4"
    for figure in NUMBER.findall(prose):
        if figure not in cited_figures:
            problems.append(f"number: {figure} is not in the cited text")

    for quote in QUOTE.findall(prose):
        if quote not in cited_text:
            problems.append(f"quote: {quote} is not in the cited text")
    return problems


def _unread_links(sentence: str, pages: dict[int, Page]) -> list[str]:
    read = {page.url.rstrip("/") for page in pages.values()}
    unread = []
    for written in LINK.findall(sentence):
        link = written.rstrip(".,;:!?")
        address = link.partition("#")[0].rstrip("/")
        if address not in read:
            unread.append(link)
    return unread


def check_draft(draft: str, pages: dict[int, Page]) -> list[tuple[str, list[str]]]:
    """Return each sentence with its problems. Headings are not claims, and code writes the closing sections."""
    body = re.split(r"(?m)^## (?:Limitations|References)", draft)[0]
    sentences = []
    for line in body.split("\n"):
        if line.startswith("#"):
            continue
        text = line.strip().removeprefix("- ")
        text = MARKERS_AFTER_STOP.sub(r"\2\1", text)  # "Yes. [1]" becomes "Yes [1]."
        sentences += SENTENCE_END.split(text)
    return [(sentence, problems_of(sentence, pages)) for sentence in sentences if sentence.strip()]


def supported(draft: str, pages: dict[int, Page]) -> list[str]:
    return [sentence for sentence, problems in check_draft(draft, pages) if not problems]
