"""The released citation check, which compares words. It passes many a false paraphrase: use a `Verifier`."""

from collections.abc import Mapping

from evidencekit.citations.check import UNCITED, Claim, link_problems, marker_problems, overlap, quotation_problems
from evidencekit.citations.denial import reverses
from evidencekit.citations.exact import folded
from evidencekit.citations.prose import Section, read_prose
from evidencekit.core.evidence import Evidence
from evidencekit.language.figures import figures_in
from evidencekit.language.markup import URL

MIN_OVERLAP = 0.4  # of a sentence's words; a faithful paraphrase usually keeps more


def check_claim(
    text: str, cited: list[int], evidence: Mapping[int, Evidence], computed: Mapping[str, list[int]] | None = None
) -> Claim:
    """Check a sentence's markers, links, figures, quotations and wording."""
    sources = [evidence[number] for number in dict.fromkeys(cited) if number in evidence]
    grounds = "\n".join(item.grounds for item in sources)
    results = [value for value, inputs in (computed or {}).items() if set(inputs) <= set(cited)]
    prose = URL.sub(" ", text)

    problems = marker_problems(cited, evidence) if cited else [UNCITED]
    problems += link_problems(text, grounds, evidence)
    absent = figures_in(prose).missing_from(figures_in("\n".join([grounds, *results])))
    problems += [f"number: {figure} is not in the cited text" for figure in absent]
    if folded(text) not in folded(grounds):
        problems += quotation_problems(text, grounds)
        if reverses(prose, [item.text for item in sources]):
            problems.append("reversed: the cited text says the opposite")
        if not problems and not results and overlap(prose, grounds) < MIN_OVERLAP:
            problems.append("unrelated: the cited text shares too few of its words")
    return Claim(text, [item.id for item in sources], problems)


def check_prose(
    markdown: str, evidence: Mapping[int, Evidence], computed: Mapping[str, list[int]] | None = None
) -> list[Section]:
    """Check every sentence of a draft."""
    return [
        Section(
            section.heading, [check_claim(claim.text, claim.evidence, evidence, computed) for claim in section.claims]
        )
        for section in read_prose(markdown, evidence)
    ]
