"""What changes on a page without the page changing: stamps, counters and relative times."""

import re
from collections.abc import Sequence

from evidencekit.language.scripts import HAN
from evidencekit.language.wordlists import pattern

_RELATIVE_TIME = pattern("noise.relative_time")
_COMMITMENT = pattern("noise.commitment")
_RANKED = pattern("noise.ranked")
_STAMP = pattern("noise.stamp")
_WORDS_BESIDE_A_STAMP = 4
_SHORTEST_LIST = 3  # members
_WORDS_IN_A_NAME = 3
_LONGEST_NAME = 29  # characters

_SEPARATOR = re.compile(r"([·|•—()（）]| - )")
_WORD = re.compile(rf"[A-Za-z]{{2,}}|[{HAN}]{{1,2}}")
_BETWEEN_MEMBERS = re.compile(r", (?:and )?| and |[、，]")
_LINK_OR_ROLE = re.compile(r"https?://\S+|^\s*(?:\[[^\]]*\]|link|url):|:[a-z]+:(?=`)")
_LEADING_ZEROS = re.compile(r"(?<![\w.,])0+(?=\d)")
_MEANINGFUL = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥$€£¥%✓✔✗✘✅❌]")


def denoise(text: str, ignore: Sequence[re.Pattern[str]] = ()) -> str:
    """Blank out the noise in a text, and whatever matches `ignore`."""
    for unwanted in [*ignore, _RELATIVE_TIME]:
        text = unwanted.sub(" ", text)
    if _COMMITMENT.search(text):
        return text
    return "".join(_without_stamps(segment) for segment in _SEPARATOR.split(text))


def _without_stamps(segment: str) -> str:
    """A stamp or a counter stands nearly alone. Inside a sentence, the same words are a date or a quota."""
    rest = _STAMP.sub(" ", segment)
    return rest if len(_WORD.findall(rest)) <= _WORDS_BESIDE_A_STAMP else segment


def unordered(text: str) -> str:
    """Return a labelled list on one line with its members in a fixed order; any other text as it is."""
    label, colon, rest = text.replace("：", ": ").partition(": ")
    members = [member.strip() for member in _BETWEEN_MEMBERS.split(rest.rstrip(".。"))]
    if len(members) < _SHORTEST_LIST or not all(map(_is_a_name, members)) or _RANKED.search(label):
        return text
    return f"{label}{colon}{', '.join(sorted(members))}"


def _is_a_name(member: str) -> bool:
    is_short = len(member.split()) <= _WORDS_IN_A_NAME and len(member) <= _LONGEST_NAME
    return is_short and not member[:1].isdigit()


def essence(text: str) -> str:
    """Drop case, links, markup, punctuation and leading zeros. Two texts with one essence say the same."""
    text = _LINK_OR_ROLE.sub(" ", text.lower())
    text = _LEADING_ZEROS.sub("", text)
    return " ".join(_MEANINGFUL.findall(text))
