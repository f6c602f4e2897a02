"""Pages that answer 200 but are not the content: bot checks, login and cookie walls, soft 404s, shells.

A wall is short and speaks to the visitor; a page *about* captchas or 404s is neither.
"""

import re

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import has_digit
from evidencekit.documents.model import Document
from evidencekit.language.scripts import estimate_tokens
from evidencekit.language.wordlists import pattern

_DETAILS = {
    "challenge": "the site showed a bot check",
    "login": "the page asks for a login",
    "cookie_wall": "the page shows only a cookie notice",
    "soft_404": "the page says that it does not exist",
    "unavailable": "the site says that it is unavailable",
}
_WORDINGS = {reason: pattern(f"walls.{reason}") for reason in _DETAILS}
_VISITOR = pattern("walls.visitor")
_HELP_TITLE = pattern("walls.help_title")
_EXPLAINS = pattern("walls.explains")
_PLACEHOLDER = pattern("walls.placeholder")
_CONSENT = pattern("walls.consent")
_GO_ON = pattern("walls.go_on")
_DECIMAL = re.compile(r"\d\.\d")

# Lengths of a page's prose, in characters.
_NEXT_TO_NOTHING = 25
_ONE_LINE = 60
_A_NOTICE = 200
_A_FORM = 300
_SHORT = 1000
_SHORT_TOKENS = 170
_HEADLINE = 40  # characters of a title
_FEW_LINKS = 3


def prose_of(document: Document) -> str:
    """Return a page's text without its headings and lists of links."""
    return "\n".join(block.text for block in document.blocks if block.kind not in ("links", "heading"))


def is_short(document: Document) -> bool:
    """Say whether a page has so little text, and no table or code, that it could be a wall."""
    if any(block.kind in ("row", "code") for block in document.blocks):
        return False
    prose = prose_of(document)
    return len(prose) < _SHORT and estimate_tokens(prose) < _SHORT_TOKENS


def may_be_wall(document: Document) -> bool:
    """Say whether a page is worth comparing with what the site serves for an address that cannot exist."""
    prose = prose_of(document)
    if not prose or not is_short(document):
        return False
    return _VISITOR.search(prose) is not None or not has_digit(prose)


def wall(document: Document, *, rendered: bool = False) -> Failure | None:
    """Return why this page is not content, if it is not. A `rendered` page has already run its scripts."""
    if not is_short(document):
        return None
    prose = prose_of(document)
    if reason := _by_wording(document, prose) or _by_form(document, prose):
        return Failure(reason, _DETAILS[reason])
    if not rendered and _is_shell(document, prose):
        return Failure("needs_browser", "its text is drawn by scripts")
    if _is_gate(document, prose):
        return Failure("challenge", "the page is a gate with no content")
    if not document.blocks:
        return Failure("empty", "it holds no text")
    return None


def _by_wording(document: Document, prose: str) -> str | None:
    speaks = _VISITOR.search(document.text) is not None
    is_notice = len(prose) < _A_NOTICE
    for reason, wording in _WORDINGS.items():
        if _is_excused(reason, document, prose):
            continue
        if is_notice and len(document.title) < _HEADLINE and wording.match(document.title):
            return reason
        suspect = speaks or len(prose) < _ONE_LINE or (reason == "login" and is_notice)
        if suspect and wording.search(document.text):
            return reason
    return None


def _is_excused(reason: str, document: Document, prose: str) -> bool:
    """Say whether the page has real content despite the wording of this kind of wall."""
    if reason == "cookie_wall":  # a cookie notice usually lies over the content, not in place of it
        paragraphs = [block.text for block in document.blocks if block.kind == "text"]
        return any(has_digit(text) and not _CONSENT.search(text) for text in paragraphs)
    if reason not in ("challenge", "login") or document.traits & {"form", "refresh", "captcha"}:
        return False
    is_help = bool(_HELP_TITLE.search(document.title) or _EXPLAINS.search(prose))
    return is_help and len(prose) > _NEXT_TO_NOTHING and has_digit(prose)


def _by_form(document: Document, prose: str) -> str | None:
    if len(prose) >= _A_FORM:
        return None
    if "captcha" in document.traits:
        return "challenge"
    return "login" if "password" in document.traits else None


def _is_shell(document: Document, prose: str) -> bool:
    if "script" not in document.traits:
        return False
    has_links = any(block.kind == "links" for block in document.blocks)
    is_bare = len(prose) < _NEXT_TO_NOTHING and not has_links and not has_digit(prose)
    return is_bare or _PLACEHOLDER.search(prose) is not None


def _is_gate(document: Document, prose: str) -> bool:
    if not _VISITOR.search(document.text) or len(document.links) >= _FEW_LINKS or _DECIMAL.search(prose):
        return False
    asks_to_go_on = "form" in document.traits and _GO_ON.search(prose) is not None
    return asks_to_go_on or "refresh" in document.traits
