"""A written sentence with its verdict, and the checks that only our own reports need: markers, links, quotations."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from evidencekit.citations.exact import folded
from evidencekit.citations.layout import Place
from evidencekit.citations.premises import comparable_words
from evidencekit.citations.verdicts import Verdict
from evidencekit.core.evidence import Evidence
from evidencekit.language.markup import URL
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language, has_han
from evidencekit.language.terms import words

_QUOTED = re.compile(r'"([^"]+)"|“([^“”]+)”|「([^「」]+)」|`([^`]+)`|(?<!\w)[\'‘]([^\'’]+)[\'’](?!\w)')
_IDENTIFIER = re.compile(r"\b[A-Za-z]\w*_\w+|(?<![\w-])--[a-z][\w-]+", re.A)
_CONTRADICTIONS = {"differs", "reversed"}
_NOT_JUDGED = {"unchecked", "uncited", "reasoning", "code"}
_OWN = ({"reasoning"}, {"code"})

UNCITED = "uncited: it cites no source"
REASONING = "reasoning: it is the writer's own"
OWN_CODE = "code: it is in no source, and was not run"


@dataclass(frozen=True)
class Claim:
    """A sentence, the numbers of the evidence that it cites, and what the check found wrong with it."""

    text: str
    evidence: list[int]
    problems: list[str] = field(default_factory=list)  # each is "kind: what"
    quote: str = ""  # the words of its evidence that decided
    place: Place | None = None  # without one, it is an entry of a list

    @property
    def supported(self) -> bool:
        """Whether it passed the check."""
        return not self.problems

    @property
    def _kinds(self) -> set[str]:
        return {problem.partition(":")[0] for problem in self.problems}

    @property
    def verdict(self) -> Verdict:
        """The worst that its problems amount to."""
        if self.supported:
            return "supported"
        if self._kinds & _CONTRADICTIONS:
            return "contradicted"
        return "unchecked" if self._kinds <= _NOT_JUDGED else "unsupported"

    @property
    def is_shown(self) -> bool:
        """Whether a reader may see it. An address that nobody read must not reach one, even with a mark."""
        return self.verdict != "contradicted" and "link" not in self._kinds

    @property
    def is_faulty(self) -> bool:
        """Whether its writer should mend it."""
        return self.verdict in ("contradicted", "unsupported")

    @property
    def is_own(self) -> bool:
        """Whether it is offered as the writer's reasoning or code, and nothing was found against it."""
        return self._kinds in _OWN

    @property
    def is_label(self) -> bool:
        """Whether it only names what follows it, or what was left out, and so is no claim."""
        return self.place is not None and self.place.shape in ("label", "remark")

    @property
    def is_code(self) -> bool:
        """Whether it is a block of code."""
        return self.place is not None and self.place.shape == "code"

    @property
    def is_usable(self) -> bool:
        """Whether it rests on a source, as far as anything could tell."""
        return bool(self.evidence) and not self.is_faulty and not self.is_own

    def mark(self, language: Language) -> str:
        """Return what a reader must see beside it; "" if it is supported."""
        if self.supported:
            return ""
        if self.is_own or self._kinds == {"uncited"}:
            (kind,) = self._kinds
            return translate(f"mark.{kind}", language)
        return translate(f"mark.{self.verdict}", language)


def quotation(text: str, source: Evidence) -> Claim:
    """Return a claim that is its source's own words."""
    if folded(text) not in folded(source.text):
        return Claim(text, [source.id], ["quote: it is not in the cited text"])
    return Claim(text, [source.id])


def in_order_of_citation(claims: Iterable[Claim]) -> dict[int, int]:
    """Return the number that each cited source gets in a finished text."""
    cited = dict.fromkeys(number for claim in claims for number in claim.evidence)
    return {old: new for new, old in enumerate(cited, 1)}


def renumbered(claim: Claim, new: Mapping[int, int]) -> Claim:
    """Return a claim with the finished text's numbers. A source that has none there is dropped."""
    return replace(claim, evidence=[new[number] for number in claim.evidence if number in new])


def marker_problems(cited: list[int], evidence: Mapping[int, Evidence]) -> list[str]:
    """Name each marker that leads nowhere."""
    return [f"marker: [{number}] is not a source of this run" for number in cited if number not in evidence]


def link_problems(text: str, grounds: str, evidence: Mapping[int, Evidence]) -> list[str]:
    """Name each address that was neither read nor quoted."""
    known = {_address(item.url) for item in evidence.values()}
    known.update(_address(url) for url in URL.findall(grounds))
    return [f"link: {url} was not read in this run" for url in URL.findall(text) if _address(url) not in known]


def quotation_problems(text: str, grounds: str) -> list[str]:
    """Name each quoted phrase and identifier that the evidence does not hold. A translation cannot be compared."""
    phrases = ["".join(groups) for groups in _QUOTED.findall(text)]
    phrases += _IDENTIFIER.findall(URL.sub(" ", text))
    problems = []
    for phrase in dict.fromkeys(phrases):
        bare = folded(phrase).strip(".,;:，。").removesuffix("()")
        is_translated = has_han(phrase) and not has_han(grounds)
        if bare not in folded(grounds) and not is_translated:
            problems.append(f"quote: {phrase} is not in the cited text")
    return problems


def _address(url: str) -> str:
    without_scheme = url.split("://")[-1].removeprefix("//")
    return without_scheme.partition("#")[0].rstrip(".,;:!?/").casefold()


def overlap(text: str, grounds: str) -> float:
    """Return the share of a sentence's words that its sources hold. Across languages only shared spellings count."""
    own = {word for word in comparable_words(text, grounds) if len(word) > 1}
    if not own:
        return 1.0
    return len(own & words(grounds)) / len(own)
