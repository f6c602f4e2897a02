"""What a page declares about itself: when it was published and, if it is a paper, how to cite it."""

import json
from contextlib import suppress
from datetime import date

from evidencekit.core.text import clip, one_line
from evidencekit.documents.html_text import Element

_DATE_NAMES = (
    "article:published_time",
    "citation_publication_date",
    "citation_date",
    "datepublished",
    "dc.date",
    "date",
)
_PAPER_NAMES = {"citation_journal_title": "venue", "citation_doi": "doi", "citation_arxiv_id": "arxiv"}
_LONGEST = 1000  # characters


def details_of(tree: Element) -> dict[str, str]:
    """Read a page's metadata. A date that only stands in its text is not taken: it may be of anything."""
    declared: dict[str, list[str]] = {}
    for meta in tree.iter("meta"):
        name = meta.get("name") or meta.get("property") or meta.get("itemprop") or ""
        declared.setdefault(name.lower(), []).append(meta.get("content", ""))
    dates = [value for name in _DATE_NAMES for value in declared.get(name, [])]
    days = filter(None, map(_day, [*dates, *_linked_data_dates(tree)]))
    details = {"published": next(days, ""), "authors": " and ".join(declared.get("citation_author", []))}
    for name, field in _PAPER_NAMES.items():
        details[field] = "".join(declared.get(name, [])[:1])
    return {field: clip(one_line(value), _LONGEST) for field, value in details.items() if value}


def _linked_data_dates(tree: Element) -> list[str]:
    dates = []
    for script in tree.iter("script"):
        if script.get("type") == "application/ld+json":
            with suppress(ValueError, LookupError, TypeError, RecursionError):
                dates.append(str(json.loads(script.text or "")["datePublished"]))
    return dates


def _day(written: str) -> str:
    try:
        return date.fromisoformat(written.strip().replace("/", "-")[:10]).isoformat()
    except ValueError:
        return ""
