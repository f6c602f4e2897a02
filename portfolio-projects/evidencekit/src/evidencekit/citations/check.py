"""Check one sentence against the evidence that it cites."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from evidencekit.citations.denial import reverses
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import squeeze
from evidencekit.language.figures import figures_in
from evidencekit.language.scripts import HAN, has_han, language_of
from evidencekit.language.terms import words

URL = re.compile(
    r"(?:[a-z][a-z0-9+.-]{1,15}://"  # with a scheme
    r"|(?<![\w:/])//(?=[\w-]+\.\w)"  # with the page's own scheme
    r"|(?<![a-z0-9])www\."
    r"|(?<![a-z0-9])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|io|cn|dev|edu|gov)\b(?![\w(]))"  # a bare domain
    rf"[^\s<>\"'`\])，。；）{HAN}]*",
    re.I | re.A,
)
_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|`([^`]+)`|(?<!\w)[\'‘]([^\'’]+)[\'’](?!\w)')
_IDENTIFIER = re.compile(r"\b[A-Za-z]\w*_\w+|(?<![\w-])--[a-z][\w-]+", re.A)
MIN_OVERLAP = 0.4  # of a sentence's words; a faithful paraphrase usually keeps more


@dataclass(frozen=True)
class Claim:
    """A sentence, the numbers of the evidence that it cites, and what the check found wrong with it."""

    text: str
    evidence: list[int]
    problems: list[str] = field(default_factory=list)  # each is "kind: what"

    @property
    def supported(self) -> bool:
        """Whether it passed the check."""
        return not self.problems


def in_order_of_citation(claims: Iterable[Claim]) -> dict[int, int]:
    """Return the number that each cited source gets in a finished text."""
    cited = dict.fromkeys(number for claim in claims for number in claim.evidence)
    return {old: new for new, old in enumerate(cited, 1)}


def renumbered(claim: Claim, new: Mapping[int, int]) -> Claim:
    """Return a claim with the finished text's numbers. A source that has none there is dropped."""
    return replace(claim, evidence=[new[number] for number in claim.evidence if number in new])


def check_claim(
    text: str, cited: list[int], evidence: Mapping[int, Evidence], computed: Mapping[str, list[int]] | None = None
) -> Claim:
    """Check a sentence's markers, links, figures, quotations and wording.

    `computed` maps the result of each calculation to the evidence that its inputs were quoted from.
    """
    sources = [evidence[number] for number in dict.fromkeys(cited) if number in evidence]
    grounds = "\n".join(item.grounds for item in sources)
    results = [value for value, inputs in (computed or {}).items() if set(inputs) <= set(cited)]
    prose = URL.sub(" ", text)

    problems = _marker_problems(cited, evidence)
    problems += _link_problems(text, grounds, evidence)
    problems += _figure_problems(prose, "\n".join([grounds, *results]))
    is_verbatim = _fold(text) in _fold(grounds)
    if not is_verbatim:
        problems += _quotation_problems(text, prose, grounds)
        if reverses(prose, [item.text for item in sources]):
            problems.append("reversed: the cited text says the opposite")
        if not problems and not results and overlap(prose, grounds) < MIN_OVERLAP:
            problems.append("unrelated: the cited text shares too few of its words")
    return Claim(text, [item.id for item in sources], problems)


def _marker_problems(cited: list[int], evidence: Mapping[int, Evidence]) -> list[str]:
    if not cited:
        return ["uncited: it cites no source"]
    return [f"marker: [{number}] is not a source of this run" for number in cited if number not in evidence]


def _link_problems(text: str, grounds: str, evidence: Mapping[int, Evidence]) -> list[str]:
    known = {_address(item.url) for item in evidence.values()}
    known.update(_address(url) for url in URL.findall(grounds))
    return [f"link: {url} was not read in this run" for url in URL.findall(text) if _address(url) not in known]


def _figure_problems(prose: str, grounds: str) -> list[str]:
    absent = figures_in(prose).missing_from(figures_in(grounds))
    return [f"number: {figure} is not in the cited text" for figure in absent]


def _quotation_problems(text: str, prose: str, grounds: str) -> list[str]:
    phrases = ["".join(groups) for groups in _QUOTED.findall(text)]
    phrases += _IDENTIFIER.findall(prose)
    folded = _fold(grounds)
    problems = []
    for phrase in dict.fromkeys(phrases):
        bare = _fold(phrase).strip(".,;:，。").removesuffix("()")
        if bare not in folded:
            problems.append(f"quote: {phrase} is not in the cited text")
    return problems


def _fold(text: str) -> str:
    return squeeze(text.replace("’", "'").replace("`", "")).casefold()


def _address(url: str) -> str:
    without_scheme = url.split("://")[-1].removeprefix("//")
    return without_scheme.partition("#")[0].rstrip(".,;:!?/").casefold()


def overlap(text: str, grounds: str) -> float:
    """Return the share of a sentence's words that its sources hold. Across languages only shared spellings count."""
    own = {word for word in words(text) if len(word) > 1}
    if language_of(text) == "zh" and not has_han(grounds):
        own = {word for word in own if word.isascii()}
    elif language_of(grounds) == "zh" and not has_han(text):
        own = set()
    if not own:
        return 1.0
    return len(own & words(grounds)) / len(own)
