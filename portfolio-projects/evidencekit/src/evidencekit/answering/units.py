"""An answer is a whole unit: a list with all its items, a lead-in with its command, a rule with its condition."""

from dataclasses import dataclass
from itertools import takewhile

from evidencekit.core.text import has_digit
from evidencekit.language.scripts import estimate_tokens
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.retrieval.index import Hit
from evidencekit.retrieval.passages import PASSAGE_TOKENS, Passage

_LEANS_BACK = pattern("questions.leans_back")
_QUALIFIES = pattern("questions.qualifies")
_ASKS_WAY = pattern("questions.asks_way")
_PARALLEL = 0.5  # of a sentence's words, that its neighbour must have too
_BREAK = "\n\n"  # between the blocks of a snapshot
_COLONS = (":", "：")
_COMMAND_REACH = 2  # blocks above its explanation: a remark may stand between
_LONGEST_UNIT = 1500  # characters
_LONGEST_ITEM = 200  # characters, for a paragraph after a lead-in to count as one of its items


@dataclass(frozen=True)
class Unit:
    """An answer, and a stretch of the snapshot that holds it together with its passage."""

    quote: str
    answer: str


class Surroundings:
    """A passage in its document."""

    def __init__(self, hit: Hit, snapshot: str) -> None:
        self._hit = hit
        self._snapshot = snapshot
        self._passages = hit.index.in_document_of(hit)

    def whole_unit(self, start: int, end: int, question: str, *, alone: bool) -> Unit:
        """Widen a part of the passage into a whole answer. If it is the only one, its alternatives come with it."""
        passage = self._hit.passage
        if passage.kind == "row":
            return Unit(passage.text, passage.text)
        if passage.kind == "code":
            return self._with_lead_in(passage.text, passage.text)
        text = passage.text
        asks_way = _ASKS_WAY.search(question) is not None
        if alone:
            start, end = _with_parallels(text, start, end, question)
        if asks_way and _LEANS_BACK.match(text, start) and (explained := self._with_command_before(start, end)):
            return explained
        start = _start_of_unit(text, start)
        end = _end_of_unit(text, end, asks_way)
        introduces = _has_lead_in(text[start:end]) or (asks_way and self._command_follows(end))
        if not introduces:
            return self._with_lead_in(text, text[start:end]) if start == 0 else Unit(text, text[start:end])
        longer = self._with_what_follows()
        end = _end_of_what_is_introduced(longer, end)
        return Unit(longer[: max(end, len(text))], longer[start:end])

    def _with_command_before(self, start: int, end: int) -> Unit | None:
        """A paragraph that opens with "This creates…" explains the command above it."""
        text = self._hit.passage.text
        before = self._neighbour(self._hit.id - 1)
        if start == 0 and before and f"{before.text}{_BREAK}{text}" in self._snapshot:
            text = f"{before.text}{_BREAK}{text}"
            start += len(before.text) + len(_BREAK)
            end += len(before.text) + len(_BREAK)
        *blocks, own_block = text[:start].split(_BREAK)
        commands = [block for block in blocks[-_COMMAND_REACH:] if not _is_prose(block)]
        if own_block or not commands:
            return None
        return Unit(text, text[text.rindex(commands[-1], 0, start) : end])

    def _command_follows(self, end: int) -> bool:
        rest = self._hit.passage.text[end:]
        if rest:
            return rest.startswith(_BREAK) and not _is_prose(rest.split(_BREAK)[1])
        following = self._neighbour(self._hit.id + 1)
        return following is not None and following.kind == "code"

    def occurrence(self, quote: str) -> int:
        """Count how often a quote's words stand in the snapshot before this passage."""
        position = 0
        for number, passage in self._passages.items():
            position = max(position, self._snapshot.find(passage.text, position))
            if number == self._hit.id:
                break
            position += len(passage.text)
        own = self._snapshot.find(quote, max(0, position - len(quote) + 1))
        return self._snapshot.count(quote, 0, max(own, 0))

    def _neighbour(self, number: int) -> Passage | None:
        passage = self._passages.get(number)
        return passage if passage and passage.section == self._hit.passage.section else None

    def _joined(self, text: str, following: Passage | None) -> str | None:
        """Return a text and the passage after it as they stand in the snapshot, unless that would be too long."""
        if following is None or following.kind == "row" or len(text) + len(following.text) > _LONGEST_UNIT:
            return None
        candidates = [f"{text}{gap}{following.text}" for gap in (_BREAK, "\n", " ", "")]
        return next((joined for joined in candidates if joined in self._snapshot), None)

    def _with_lead_in(self, text: str, answer: str) -> Unit:
        before = self._neighbour(self._hit.id - 1)
        if before and before.text.endswith(_COLONS):
            lead_in = before.text[sentence_spans(before.text)[-1][0] :]
            if f"{lead_in}{_BREAK}{text}" in self._snapshot:
                return Unit(f"{lead_in}{_BREAK}{text}", f"{lead_in}{_BREAK}{answer}")
        return Unit(text, answer)

    def _with_what_follows(self) -> str:
        last = self._hit.passage
        text = last.text
        number = self._hit.id + 1
        while (following := self._neighbour(number)) and _runs_on(last, following):
            longer = self._joined(text, following)
            if longer is None:
                break
            text, last = longer, following
            number += 1
        return text


def _runs_on(passage: Passage, following: Passage) -> bool:
    """Say whether a passage ends in a lead-in, or in a list that was cut only for lack of room."""
    if passage.text.endswith(_COLONS) or (passage.kind, following.kind) == ("text", "code"):
        return True
    last_block = passage.text.rpartition(_BREAK)[2]
    next_block = following.text.partition(_BREAK)[0]
    was_full = estimate_tokens(passage.text) + estimate_tokens(next_block) >= 0.9 * PASSAGE_TOKENS
    return was_full and _is_item(last_block) and _is_item(next_block)


def _is_item(block: str) -> bool:
    return len(block) <= _LONGEST_ITEM


def _has_lead_in(text: str) -> bool:
    return any(block.endswith(_COLONS) for block in text.split(_BREAK))


def _start_of_unit(text: str, start: int) -> int:
    """Go back to the lead-in of a list or a command, or to the sentence that a pronoun points at."""
    earlier = [span for span in sentence_spans(text) if span[0] < start]
    *blocks, own_block = text[:start].split(_BREAK)
    if own_block:
        return earlier[-1][0] if _LEANS_BACK.match(text, start) else start
    while blocks and _is_item(blocks[-1]) and not blocks[-1].endswith(_COLONS):
        blocks.pop()
    if blocks and blocks[-1].endswith(_COLONS):
        return sentence_spans(_BREAK.join(blocks))[-1][0]
    return start


def _end_of_unit(text: str, end: int, asks_way: bool) -> int:
    """Go on through the sentences that limit this one; for a way to do something, one that may lead into it."""
    for next_start, next_end in sentence_spans(text):
        if next_start < end:
            continue
        in_same_paragraph = _BREAK not in text[end:next_start]
        leads_on = asks_way and in_same_paragraph and _ends_paragraph_before_more(text, next_end)
        if not leads_on and not _QUALIFIES.match(text, next_start):
            break
        end = next_end
    return end


def _ends_paragraph_before_more(text: str, end: int) -> bool:
    following = text[end:].removeprefix(_BREAK).partition(_BREAK)[0]
    return text[:end].endswith(_COLONS) or (text.startswith(_BREAK, end) and not _is_prose(following))


def _end_of_what_is_introduced(text: str, end: int) -> int:
    """Take the block after a lead-in, and the further ones that are like it: items after an item, code after code."""
    own_rest, *blocks = text[end:].split(_BREAK)
    end += len(own_rest)
    first = text[:end].rpartition(_BREAK)[2]
    if blocks and (first.endswith(_COLONS) or not _is_prose(blocks[0])):
        first = blocks.pop(0)
        end += len(_BREAK) + len(first)
    for block in blocks:
        is_more_code = "\n" in first and not _is_prose(block)
        is_next_item = "\n" not in first and _is_item(block) and len(sentence_spans(block)) == 1
        if block.endswith(_COLONS) or not (is_more_code or is_next_item):
            break
        end += len(_BREAK) + len(block)
    return end


def holds_a_command(passage: Passage) -> bool:
    """Say whether a passage has anything but prose in it."""
    return passage.kind != "text" or not all(map(_is_prose, passage.text.split(_BREAK)))


def _is_prose(block: str) -> bool:
    return "\n" not in block and block.endswith((".", "。", "!", "！", "?", "？"))


def _with_parallels(text: str, start: int, end: int, question: str) -> tuple[int, int]:
    """Take in a neighbour that gives another figure under another condition, unless the question chooses one."""
    own = words(text[start:end])
    spans = sentence_spans(text)
    before = [span for span in spans if span[1] <= start][::-1]
    after = [span for span in spans if span[0] >= end]

    def is_parallel(span: tuple[int, int]) -> bool:
        other = words(text[span[0] : span[1]])
        wording = {word for word in other if not has_digit(word)}
        has_other_figure = any(map(has_digit, other - own)) and any(map(has_digit, own - other))
        is_alike = len(wording & own) >= _PARALLEL * len(wording)
        return has_other_figure and is_alike and not (own - other) & words(question) - _measures(text[start:end])

    taken = [(start, end), *takewhile(is_parallel, before), *takewhile(is_parallel, after)]
    return min(first for first, _ in taken), max(last for _, last in taken)


def _measures(sentence: str) -> set[str]:
    """Return what a sentence counts, from its first figure on: its neighbour may leave that unsaid."""
    first_digit = next((at for at, character in enumerate(sentence) if character.isdecimal()), len(sentence))
    return words(sentence[first_digit:])
