"""Sources and publishing targets, as the texts that name them."""

import re
from urllib.parse import urlsplit

REPOSITORY = "repo://"  # before a folder, to read it as source code
CATALOGUES = ("arxiv", "openalex", "wikipedia")  # each may be named without its "://"
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.I)


def scheme_of(place: str) -> str:
    """Return "https" for an https address, and so on; "file" for a path."""
    named = _SCHEME.match(place)
    return named[1].lower() if named else "file"


def is_url(source: str) -> bool:
    """Say whether a source is on the web."""
    return scheme_of(source) in ("http", "https")


def is_webhook(target: str) -> bool:
    """Say whether a report is to be posted to this target, and not written into it."""
    return is_url(target)


def shown(target: str) -> str:
    """Return a target as it may be displayed: a webhook's path and password are often its secret."""
    if not is_webhook(target):
        return target
    parts = urlsplit(target)
    host = parts.netloc.rpartition("@")[2]
    return f"{parts.scheme}://{host}/…"
