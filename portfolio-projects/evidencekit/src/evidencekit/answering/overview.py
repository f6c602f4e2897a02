"""Questions that one sentence cannot answer: for what stands under a heading, and for every one of some things."""

from dataclasses import replace

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.reading import Candidate
from evidencekit.answering.units import holds_a_command
from evidencekit.language.names import names_in
from evidencekit.language.scripts import estimate_tokens
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.retrieval.index import Hit

_ASKS_DEFINITION = pattern("questions.asks_definition")
_ASKS_LIST = pattern("questions.asks_list")
_ASKS_WAY = pattern("questions.asks_way")
_LOOKED_AT = 8  # passages
_OF_THE_HEADING = 0.75  # of its words, that a question must have to be asking for all that stands under it
_OPENING = 100  # tokens, after which no further passage of a section is begun
_MOST_PASSAGES = 12
_FEWEST_LISTED = 3
_REACH = 6  # passages before and after the best, in which their enumeration is looked for


def section_asked_for(part: SubQuestion, hits: list[Hit]) -> list[Candidate]:
    """Return the opening of the section whose heading a question only repeats: "What is new in Python 3.10?"."""
    asked = words(part.whole)
    for hit in hits[:_LOOKED_AT]:
        headings = hit.passage.section[:-1] if hit.passage.term else hit.passage.section
        for depth, heading in enumerate(headings, 1):
            named = words(heading)
            if len(asked) > 1 and asked <= named and len(asked) >= _OF_THE_HEADING * len(named):
                return _opening(_under(hit, headings[:depth]))
    return []


def definition_asked_for(part: SubQuestion, hits: list[Hit]) -> list[Candidate]:
    """Return the first sentence on a thing, under a heading that names it: there a writer says what it is."""
    asked = words(part.whole)
    if not asked or not _ASKS_DEFINITION.search(part.text):
        return []
    headed = [hit for hit in hits[:_LOOKED_AT] if hit.passage.section and asked <= words(hit.passage.section[-1])]
    headed = [hit for hit in hits[:_LOOKED_AT] if _is_under_subject(hit, asked)] or headed
    if not headed or headed[0].passage.term:
        return []
    unpaged = [hit for hit in headed if hit.passage.page is None]  # a PDF breaks words at the ends of its lines
    best = (unpaged or headed)[0]
    section = _under(best, best.passage.section)
    if not asked <= words(best.passage.section[-1]):  # it is about things of this kind, and may open by listing them
        opening = _opening(section)
        return opening if any(asked <= words(each.text) for each in opening) else []
    for hit in section[:1]:
        text = hit.passage.body
        naming = [(start, end) for start, end in sentence_spans(text) if asked <= words(text[start:end])]
        return [Candidate(hit, start, end, 0.0) for start, end in naming[:1]]
    return []


def way_asked_for(part: SubQuestion, best: Candidate) -> list[Candidate]:
    """Where the best sentence is only a remark on the subject, return its section's opening, if that shows how."""
    hit = best.hit
    if not _ASKS_WAY.search(part.text) or holds_a_command(hit.passage) or not _is_under_subject(hit, words(part.whole)):
        return []
    opening = [each for each in _opening(_under(hit, hit.passage.section)) if each.hit.id < hit.id]
    return opening if any(holds_a_command(each.hit.passage) for each in opening) else []


def _is_under_subject(hit: Hit, asked: set[str]) -> bool:
    """Say whether a passage's heading holds only words of the question, as "Links" does for symbolic links."""
    heading = words(" ".join(hit.passage.section[-1:]))
    return bool(heading) and heading <= asked


def _under(hit: Hit, headings: list[str]) -> list[Hit]:
    numbers = []
    for number, passage in hit.index.in_document_of(hit).items():
        is_contents = passage.kind == "links" and "\n" in passage.text
        if passage.section[: len(headings)] == headings and not passage.term and not is_contents:
            numbers.append(number)
    return [replace(each, score=hit.score) for each in hit.index.hits(numbers[:_MOST_PASSAGES])]


def _opening(section: list[Hit]) -> list[Candidate]:
    opening: list[Candidate] = []
    for hit in section:
        if sum(estimate_tokens(each.text) for each in opening) < _OPENING:
            opening.append(Candidate(hit, 0, len(hit.passage.body), 0.0))
    return opening


def enumeration_asked_for(part: SubQuestion, candidates: list[Candidate]) -> list[Candidate]:
    """Where each of the best sentences is about one of the things, return a sentence nearby that names them all."""
    if not _ASKS_LIST.search(part.text):
        return []
    things = {name for candidate in candidates for name in names_in(candidate.text)} - set(names_in(part.text))
    best = candidates[0].hit
    nearby = [number for number in best.index.in_document_of(best) if abs(number - best.id) <= _REACH]
    sentences = []
    for hit in best.index.hits(nearby):
        spans = sentence_spans(hit.passage.body)
        sentences += [Candidate(replace(hit, score=best.score), start, end, 0.0) for start, end in spans]

    def covered(sentence: Candidate) -> int:
        named = things & set(names_in(sentence.text))
        return len([candidate for candidate in candidates if named & set(names_in(candidate.text))])

    def listed(sentence: Candidate) -> int:
        return min(covered(sentence), len(things & set(names_in(sentence.text))))

    fullest = max(sentences, key=listed, default=None)
    return [fullest] if fullest and listed(fullest) >= _FEWEST_LISTED else []
