"""What the sources hold on one of two things that are compared: its own section, and the sentences about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evidencekit.answering.shapes.pieces import Piece, is_news, logits, pieces_of
from evidencekit.language.terms import terms, words
from evidencekit.language.wordlists import pattern
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.copies import without_copies
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.ranking import rank

_LEANS_BACK = pattern("questions.leans_back")
_LOOKED_AT = 40  # passages
_HOME_PASSAGES = 400
_LONGEST_SENTENCE = 400  # characters


@dataclass(frozen=True)
class Side:
    """One of the two."""

    name: str
    own: set[str]  # the words that tell it from the other
    hits: list[Hit]
    home: list[Piece]  # the document or the section that has its name

    def is_named_in(self, text: str) -> bool:
        """Say whether a text mentions it."""
        return self.own <= words(text)

    def is_subject_of(self, sentence: Piece) -> bool:
        """Say whether a sentence opens with it."""
        return self.own <= set(terms(sentence.text)[: len(terms(self.name))])


def side_of(indexes: Sequence[PassageIndex], name: str, other: str) -> Side:
    """Find a thing in the sources. A word such as "plans" in "A and B plans" need not be in its heading."""
    hits = [hit for hit in rank(indexes, name).hits if not is_news(hit.entry.title)]
    own = (words(name) - words(other)) or words(name)
    leading = next((term for term in terms(name) if term in own), "")
    headings = [(hit, depth) for hit in hits for depth in range(len(hit.passage.section) + 1)]
    named = [place for place in headings if leading in _name_of(*place) and _name_of(*place) <= words(name)]
    if not named:
        return Side(name, own, hits, [])
    hit, depth = max(named, key=lambda place: _fitness(place[0], place[1], own))
    section = hit.passage.section[:depth]
    below = [each for each in hit.index.hits_at(hit.entry.key) if each.passage.section[:depth] == section]
    return Side(name, _name_of(hit, depth) & own, hits, pieces_of(below[:_HOME_PASSAGES]))


def _name_of(hit: Hit, depth: int) -> set[str]:
    """Return the words of a title or a heading. What follows a dash or a bracket only describes it."""
    heading = [hit.entry.title, *hit.passage.section][depth]
    name = heading.partition(" — ")[0].partition("(")[0]
    return {word for word in words(name) if not word[0].isdigit() or len(words(name)) <= 2}


def _fitness(hit: Hit, depth: int, own: set[str]) -> tuple[object, ...]:
    return len(_name_of(hit, depth) & own), -depth, hit.passage.page is None, not hit.entry.marked_up, hit.score


def sentences_on(indexes: Sequence[PassageIndex], query: str) -> list[Piece]:
    """Return the sentences, of the passages that match a query best, that can be read alone."""
    describing = [hit for hit in rank(indexes, query).hits if not is_news(hit.entry.title)]
    hits = without_copies(describing[: 2 * _LOOKED_AT], _LOOKED_AT)
    return whole_sentences([piece for hit in hits for piece in pieces_of([hit])])


def whole_sentences(pieces: list[Piece]) -> list[Piece]:
    """Return, once each, the sentences of some blocks that need nothing before or after them."""
    distinct: dict[frozenset[str], Piece] = {}
    for sentence in (sentence for piece in pieces for sentence in piece.sentences()):
        text = sentence.text
        is_whole = text.endswith((".", "。", ".)", ";")) and len(text) <= _LONGEST_SENTENCE
        if sentence.is_prose and is_whole and not _LEANS_BACK.match(text):
            distinct.setdefault(frozenset(words(text)), sentence)
    return list(distinct.values())


def relevance(question: str, sentences: list[Piece], models: LocalModels | None) -> list[float]:
    """Return the reranker's logit for each sentence; nothing if there is no reranker."""
    return logits(question, [sentence.text for sentence in sentences], models)
