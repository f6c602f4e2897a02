"""What a report cites, as BibTeX: an entry for each document, however often it is quoted."""

from urllib.parse import quote

from evidencekit.core.evidence import Evidence
from evidencekit.core.text import one_line

_ESCAPED = {
    **{character: f"\\{character}" for character in "&%$#_"},
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}


def bibliography(evidence: list[Evidence]) -> str:
    """Write the entries, in the order of citation. A field that the source did not give is left out."""
    documents = {item.url: item for item in evidence}
    entries: dict[str, str] = {}
    for number, item in enumerate(documents.values(), 1):
        key = _key(item)
        if not key or key in entries:
            key = f"{key or 'source'}-{number}"
        entries[key] = _entry(key, item)
    return "\n".join(entries.values())


def _key(item: Evidence) -> str:
    first_author = item.details.get("authors", "").partition(" and ")[0]
    surname = first_author.partition(",")[0].rpartition(" ")[2]
    words = [word for word in item.title.split() if len(word) > len("the")]
    key = f"{surname}{item.published[:4]}{''.join(words[:1])}".lower()
    return "".join(each for each in key if each.isascii() and each.isalnum())


def _entry(key: str, item: Evidence) -> str:
    details = item.details
    fields = {
        "author": _text(details.get("authors", "")),
        "title": f"{{{_text(item.title)}}}",  # a second pair of braces keeps its capitals
        "journal": _text(details.get("venue", "")),
        "year": _text(item.published[:4]),
        "doi": _address(details.get("doi", "")),
        "eprint": _address(details.get("arxiv", "")),
        "archiveprefix": "arXiv" if "arxiv" in details else "",
        "url": _address(item.url),
        "urldate": _text(item.accessed_at[:10]),
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    kind = "article" if "venue" in details else "misc"
    return f"@{kind}{{{key},\n{''.join(lines)}}}\n"


def _text(text: str) -> str:
    return "".join(_ESCAPED.get(character, character) for character in one_line(text))


def _address(url: str) -> str:
    return quote(url, safe="%/:?#@&=+,;()<>")
