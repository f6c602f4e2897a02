"""What a short reply means after a computed answer: "and the West?", "and the average?", or a column's name."""

import re
from collections.abc import Sequence

from evidencekit.answering.tables.asking import tables_for
from evidencekit.answering.tables.frame import Frame
from evidencekit.answering.tables.mentions import take_columns, take_values
from evidencekit.answering.tables.wording import OPERATIONS, Wording, cue
from evidencekit.retrieval.index import PassageIndex

_LONGEST_REPLY = 80  # characters
_OPENING = re.compile(r"^\W*(?:and|what about|how about|那么?)\s*|[\s呢?？.。]+$", re.I)


def table_follow_up(indexes: Sequence[PassageIndex], reply: str, earlier: str, *, was_asked_back: bool) -> str | None:
    """Return the earlier question with the reply's cell, column or operation in it; None if it names none."""
    is_a_question = any(cue(name).search(_OPENING.sub("", reply)) for name in ("which", "who", "count"))
    if len(reply) > _LONGEST_REPLY or is_a_question:
        return None
    reply = _OPENING.sub("", reply)
    if was_asked_back and not reply.lower().startswith(("what", "how")):
        return f"{earlier.rstrip('?？')} ({reply})?"
    for found in tables_for(indexes, f"{earlier} {reply}"):
        if meant := _swapped(Wording.of(reply), Wording.of(earlier), found.frame):
            return meant
    return None


def _swapped(reply: Wording, earlier: Wording, frame: Frame) -> str | None:
    new, old = _pieces(reply, frame), _pieces(earlier, frame)
    if len(new) != 1 or not old or reply.words():
        return None
    ((kind, (start, end)),) = new.items()
    words = reply.text[start:end]
    if kind not in old:
        return f"{earlier.text.rstrip('?')} ({words})?"
    start, end = old[kind]
    return earlier.text[:start] + words + earlier.text[end:]


def _pieces(wording: Wording, frame: Frame) -> dict[object, tuple[int, int]]:
    """Return where a question has each thing that another of its kind can replace."""
    pieces: dict[object, tuple[int, int]] = {}
    for value in take_values(wording, frame):
        pieces[next(iter(value.cells))] = (value.start, value.end)
    for named in take_columns(wording, frame):
        if named.column.is_measure:
            pieces.setdefault("amount", (named.start, named.end))
    for name in OPERATIONS:
        for found in wording.take(cue(name)):
            pieces["operation"] = found.span()
    return pieces
