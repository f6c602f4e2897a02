"""Check one sentence against the evidence that it cites."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from evidencekit.citations.denial import reverses
from evidencekit.citations.figures import figures_in
from evidencekit.evidence import Evidence
from evidencekit.retrieval.terms import words
from evidencekit.text import HAN, language_of, squeeze

URL = re.compile(
    rf"(?:[a-z][a-z0-9+.-]{{1,15}}://|(?<![\w:/])//(?=[\w-]+\.\w)|(?<![a-z0-9])www\.|(?<![a-z0-9])(?:[a-z0-9-]{{1,63}}\.){{1,5}}(?:com|org|net|io|cn|dev|edu|gov)\b(?![\w(]))"
    rf"[^\s<>\"'`\])，。；）{HAN}]*",
    re.I | re.A,
)
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|`([^`]+)`|(?<!\w)[\'‘]([^\'’]+)[\'’](?!\w)')
_IDENTIFIER = re.compile(r"\b[A-Za-z]\w*_\w+|(?<![\w-])--[a-z][\w-]+", re.A)
MIN_OVERLAP = 0.4


@dataclass(frozen=True)
class Claim:
    text: str
    evidence: list[int]
    problems: list[str] = field(default_factory=list)  # each is "kind: what"

    @property
    def supported(self) -> bool:
        return not self.problems


def in_order_of_citation(claims: Iterable[Claim]) -> dict[int, int]:
    """The number that each cited source gets in a finished text."""
    cited = dict.fromkeys(number for claim in claims for number in claim.evidence)
    return {old: new for new, old in enumerate(cited, 1)}


def _fold(text: str) -> str:
    return squeeze(text.replace("’", "'").replace("`", "")).casefold()


def _address(link: str) -> str:
    return link.split("://")[-1].removeprefix("//").partition("#")[0].rstrip(".,;:!?/").casefold()


def overlap(text: str, grounds: str) -> float:
    """The share of a sentence's words that its sources hold. Across languages only shared spellings can count."""
    own = {word for word in words(text) if len(word) > 1}
    if language_of(text) != language_of(grounds) and not re.search(
        f"[{HAN}]", text if language_of(text) == "en" else grounds
    ):
        own = {word for word in own if word.isascii()} if language_of(text) == "zh" else set()
    return len(own & words(grounds)) / len(own) if own else 1.0


def check_claim(
    text: str, cited: list[int], evidence: Mapping[int, Evidence], computed: Mapping[str, list[int]] | None = None
) -> Claim:
    """`computed` maps the result of each calculation to the evidence that its inputs were quoted from."""
    problems = [f"marker: [{number}] is not a source of this run" for number in cited if number not in evidence]
    known = [evidence[number] for number in dict.fromkeys(cited) if number in evidence]
    if not cited:
        problems.append("uncited: it cites no source")
    grounds = "\n".join(item.grounds for item in known)
    folded = _fold(grounds)
    read = {_address(item.url) for item in evidence.values()} | set(map(_address, URL.findall(grounds)))
    problems += [f"link: {link} was not read in this run" for link in URL.findall(text) if _address(link) not in read]
    prose = URL.sub(" ", text)
    results = [value for value, inputs in (computed or {}).items() if set(inputs) <= set(cited)]
    absent = figures_in(prose).missing_from(figures_in("\n".join([grounds, *results])))
    problems += [f"number: {figure} is not in the cited text" for figure in absent]
    if _fold(text) not in folded:
        quoted = ["".join(groups) for groups in _QUOTED.findall(text)] + _IDENTIFIER.findall(prose)
        for phrase in dict.fromkeys(quoted):
            if _fold(phrase).strip(".,;:，。").removesuffix("()") not in folded:
                problems.append(f"quote: {phrase} is not in the cited text")
        if reverses(prose, (item.text for item in known)):
            problems.append("reversed: the cited text says the opposite")
        if known and not problems and not results and overlap(prose, grounds) < MIN_OVERLAP:
            problems.append("unrelated: the cited text shares too few of its words")
    return Claim(text, [item.id for item in known], problems)
