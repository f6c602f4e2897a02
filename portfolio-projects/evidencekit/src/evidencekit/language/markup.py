"""Untrusted text in Markdown, and source markup out of quotes."""

import re
from urllib.parse import quote

from evidencekit.core.text import one_line, printable
from evidencekit.language.scripts import HAN

_RAISED_AFTER_DIGIT = re.compile("(?<=[0-9])(?=[⁰¹²³⁴⁵⁶⁷⁸⁹⁻])")
URL = re.compile(
    r"(?:[a-z][a-z0-9+.-]{1,15}://"  # with a scheme
    r"|(?<![\w:/])//(?=[\w-]+\.\w)"  # with the page's own scheme
    r"|(?<![a-z0-9])www\."
    r"|(?<![a-z0-9])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|io|cn|dev|edu|gov)\b(?![\w(]))"  # a bare domain
    rf"[^\s<>\"'`\])，。；）{HAN}]*",
    re.I | re.A,
)
_LONGEST_WORD = 500  # past this, looking for its punctuation would be slow
_RUN = re.compile(r"[!-~]+")
_ACTIVE = re.compile(r"[*`<\[\]\\$]|~~|&#?\w+;|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|://|^www\.|\w@\w")
_PRICE = re.compile(r"\(?(?:US)?\$\d[\w.,/)]*")
_EDGES = re.compile(r"""^(["']*)(.*?)(["',.;:?]*)$""")
_BLOCK_START = re.compile(r"^(?:([#>+=|-])|(\d+)([.)])(?= |$))")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_ROLE = re.compile(r"(?::[\w:-]{1,30}:)?`[~!]?([^`<]+?)\s*<[^`>]*>`_{0,2}|:[\w:-]{1,30}:`[~!]?([^`]+)`")
_CODE = re.compile(r"`{1,2}([^`]+)`{1,2}")
_EMPHASIS = re.compile(r"(?<![A-Za-z0-9*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![A-Za-z0-9*])")


def code_span(text: str) -> str:
    """Wrap a text as inline code, whatever backticks it holds."""
    ticks = "`" * (_longest_ticks(text) + 1)
    pad = " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def code_block(text: str, language: str = "text") -> str:
    """Wrap a text in a fence that nothing inside it can close."""
    ticks = "`" * max(3, _longest_ticks(text) + 1)
    return f"{ticks}{language}\n{printable(text)}\n{ticks}"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def inert(text: str) -> str:
    """Write one line of Markdown that renders as exactly this text.

    Words that Markdown would act on become code spans rather than being backslash-escaped,
    so that `__init__` can still be found and copied in the raw file.
    """
    line = _RUN.sub(_guard_word, one_line(text))
    return _BLOCK_START.sub(_guard_start, line)


def _guard_word(match: re.Match[str]) -> str:
    word = match.group()
    is_price = _PRICE.fullmatch(word) and "_" not in word
    if is_price or not _ACTIVE.search(word):
        return word
    edges = _EDGES.match(word) if len(word) < _LONGEST_WORD else None
    if edges is None:
        return code_span(word)
    opening, inner, closing = edges.groups()
    return opening + code_span(inner) + closing


def _guard_start(match: re.Match[str]) -> str:
    mark, number, after_number = match.groups()
    return f"\\{mark}" if mark else f"{number}\\{after_number}"


def link(url: str) -> str:
    """Write an address as an autolink that cannot end early. Other schemes stay text."""
    address = linkable(url)
    return f"<{address}>" if address else code_span(one_line(url))


def linkable(url: str) -> str | None:
    """Return an address in a form that is safe to link to, or None if its scheme is not."""
    if not url.startswith(("http://", "https://", "file://")):
        return None
    return quote(printable(url), safe="%/:?#@!$&'()*+,;=~[]")


def unmark(text: str) -> str:
    """Return inline Markdown or reStructuredText as the words that a reader would see."""
    text = _LINK.sub(r"\1", text)
    text = _ROLE.sub(lambda role: f"`{role[1] or role[2]}`", text)
    # A star inside code is no emphasis, so it hides as NUL meanwhile.
    text = _CODE.sub(lambda code: code[1].replace("*", "\0"), text)
    return _EMPHASIS.sub(r"\2", text).replace("\0", "*")


def needs_caret(before: str, raised: str) -> bool:
    """Say whether raised text would run into what stands before it, as 10⁶ into 106, and so is written 10^6."""
    return bool(before[-1:].strip()) and raised.lstrip("-−+")[:1].isdecimal()


def with_carets(text: str) -> str:
    """Write 10⁶ as 10^6, before Unicode's normal form makes 106 of it."""
    return _RAISED_AFTER_DIGIT.sub("^", text)
