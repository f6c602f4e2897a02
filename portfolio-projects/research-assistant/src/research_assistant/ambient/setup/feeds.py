"""Find the feeds that a page offers."""

from contextlib import suppress
from urllib.parse import urljoin

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.text import clip, one_line
from evidencekit.documents.html import parse_html
from evidencekit.documents.html_text import text_of
from research_assistant.ambient.detect.watcher import is_feed_address
from research_assistant.domain.places import is_url
from research_assistant.domain.watch import Capture

_DECLARED = (
    "//link[contains(@rel, 'alternate') and @href]"
    "[contains(@type, 'rss') or contains(@type, 'atom') or contains(@type, 'feed+json')]"
)
_MOST_FEEDS = 10
_LONGEST_TITLE = 80


def feeds_of(capture: Capture) -> dict[str, str]:
    """Return the title of each feed by its address: those that the page declares, and then those that it links to."""
    if "html" not in capture.media_type:
        return {}
    try:
        tree = parse_html(decode(capture.body, capture.charset))
    except UnreadableError:
        return {}
    found: dict[str, str] = {}
    for element in (*tree.xpath(_DECLARED), *tree.xpath("//a[@href]")):
        with suppress(ValueError):
            url = urljoin(capture.url, one_line(element.get("href")))
            if is_url(url) and (element.tag == "link" or is_feed_address(url)):
                found.setdefault(url, clip(one_line(element.get("title") or text_of(element)), _LONGEST_TITLE))
    return dict(list(found.items())[:_MOST_FEEDS])
