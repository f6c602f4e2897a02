"""Choose the few sentences of the evidence that a claim is judged against."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from evidencekit.core.evidence import Evidence
from evidencekit.core.text import squeeze
from evidencekit.language.scripts import estimate_tokens, has_han, language_of
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import words

Similarity = Callable[[str, list[str]], list[float]]  # of a text to each of some others

_ALREADY_HELD = 0.3  # of a word's weight, once a chosen sentence holds it
_LONGEST_QUOTE = 600  # characters


@dataclass(frozen=True)
class Line:
    """One sentence of a source."""

    source: Evidence
    start: int  # in the source's text
    end: int
    words: frozenset[str]

    @property
    def text(self) -> str:
        """The sentence."""
        return self.source.text[self.start : self.end]


def lines_of(sources: list[Evidence]) -> list[Line]:
    """Return the sentences of some sources. A line break ends one too, as it does a heading or a row."""
    lines = []
    for source in sources:
        offset = 0
        for row in source.text.split("\n"):
            for start, end in sentence_spans(row):
                lines.append(Line(source, offset + start, offset + end, frozenset(words(row[start:end]))))
            offset += len(row) + 1
    return lines


def comparable_words(claim: str, evidence: str) -> set[str]:
    """Return the words of a claim that its evidence could share. Across languages, few can be."""
    own = words(claim)
    if language_of(claim) == "zh" and not has_han(evidence):
        return {word for word in own if word.isascii()}
    if language_of(evidence) == "zh" and not has_han(claim):
        return own & words(evidence)
    return own


def needed_lines(claim: str, lines: list[Line]) -> list[Line]:
    """Return the fewest sentences that hold all the words which the evidence shares with a claim, the best first."""
    wanted = words(claim)
    needed = []
    while lines and (best := _holding_most(wanted, lines)).words & wanted:
        needed.append(best)
        wanted -= best.words
    return needed


def _holding_most(wanted: set[str], lines: list[Line]) -> Line:
    return max(lines, key=lambda line: len(line.words & wanted))


def by_words(claim: str, lines: list[Line], tokens: int) -> list[Line]:
    """Choose sentences that together hold a claim's rarer words, the best first."""
    weights = {}
    for word in words(claim):
        holding = len([line for line in lines if word in line.words])
        weights[word] = math.log(1 + len(lines) / (1 + holding))

    def gain(line: Line) -> float:
        return math.fsum(weights.get(word, 0.0) for word in line.words)

    everything_fits = sum(estimate_tokens(line.text) for line in lines) <= tokens
    chosen: list[Line] = []
    waiting = list(lines)
    while waiting:
        best = max(waiting, key=gain)
        if chosen and gain(best) == 0 and not everything_fits:
            break
        chosen.append(best)
        tokens -= estimate_tokens(best.text)
        waiting = [line for line in waiting if line is not best and estimate_tokens(line.text) <= tokens]
        for word in best.words & weights.keys():
            weights[word] *= _ALREADY_HELD
    return chosen


def by_meaning(claim: str, lines: list[Line], tokens: int, similarity: Similarity) -> list[Line]:
    """Choose the sentences nearest in meaning, the best first: for evidence that shares few of a claim's words."""
    similarities = similarity(claim, [line.text for line in lines])
    chosen: list[Line] = []
    for _, line in sorted(zip(similarities, lines, strict=True), key=lambda pair: -pair[0]):
        tokens -= estimate_tokens(line.text)
        if chosen and tokens < 0:
            break
        chosen.append(line)
    return chosen


def premise_of(chosen: list[Line], sources: list[Evidence]) -> str:
    """Write chosen sentences in their own order, after the title and the heading that say what they are about."""
    parts = []
    for source in sources:
        own = sorted((line for line in chosen if line.source is source), key=lambda line: line.start)
        place = " > ".join(dict.fromkeys(filter(None, [source.title, *source.section[-1:]])))
        if own and place:
            parts.append(f"{place}:")
        parts += [line.text for line in own]
    return squeeze(" ".join(parts))


def quote_of(lines: list[Line]) -> str:
    """Return the first sentence, and with it those of the others that stand close by in the same source."""
    first = lines[0]
    start, end = first.start, first.end
    for line in lines[1:]:
        if line.source is first.source and max(end, line.end) - min(start, line.start) <= _LONGEST_QUOTE:
            start, end = min(start, line.start), max(end, line.end)
    return first.source.text[start:end]
