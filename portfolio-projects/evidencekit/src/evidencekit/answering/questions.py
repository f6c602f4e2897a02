"""What a question asks: its parts, the names that an answer must mention, and the kind of value wanted."""

import re
from dataclasses import dataclass

from evidencekit.core.text import squeeze
from evidencekit.language.names import names_in
from evidencekit.language.scripts import HAN, language_of
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import terms, words
from evidencekit.language.wordlists import pattern

MAX_QUESTION = 4000
ASKS = pattern("questions.asks")
REFERS = pattern("questions.refers")
_REFERS_LOOSELY = pattern("questions.refers_loosely")
_JOINT = pattern("questions.joint")
_OPENER = pattern("questions.opener")
_OPEN_ENDED = pattern("questions.open_ended")
_COMPARISON = pattern("questions.comparison")
_WANTS = {"version": pattern("questions.wants_version"), "number": pattern("questions.wants_number")}
_GIVES = {"version": pattern("questions.gives_version"), "number": pattern("questions.gives_number")}

_SITE = re.compile(r"(?<![\w-])-?site:[\w./*-]*\w")
_UNSPACED_MARK = re.compile(rf"(?<=[{HAN}])\?|\?(?=[{HAN}])|\?(?= [a-z])")  # it ends a sentence all the same
_LEAD_IN = re.compile(r"(.+?)[:;]\s+(?=\w)")
_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)*")

# How many words of its own a part needs...
_HAS_A_SUBJECT = 3  # ...to have its own subject
_CAN_SAY_THAT = 4  # ...for "that" or "there" to be no reference
_STANDS_ALONE = 6  # ...to be understood even with a pronoun in it


@dataclass(frozen=True)
class SubQuestion:
    """One thing that is asked."""

    text: str
    context: str = ""  # what the asker said that it depends on
    context_is_a_guess: bool = False  # it is the question before, and this one may have changed the subject

    @property
    def whole(self) -> str:
        """The context and the question together."""
        return f"{self.context} {self.text}".strip()


def site_filters(question: str) -> list[str]:
    """Return a question's `site:` and `-site:` filters, as written."""
    return _SITE.findall(question)


def split_question(question: str, limit: int = 6) -> list[SubQuestion]:
    """Return each thing that is asked, with the statements that set the scene for it."""
    plain = squeeze(_SITE.sub(" ", question))
    parts: list[SubQuestion] = []
    scene: list[str] = []
    for sentence in _sentences_of(plain):
        statement, asking = _divide(sentence, plain)
        if statement:
            scene.append(statement)
        for clause in _clauses(asking):
            earlier = parts[-1].whole if parts else ""
            parts.append(SubQuestion(clause, _context(clause, earlier, scene)))
    if len(parts) == 1:
        return [SubQuestion(parts[0].text, " ".join(scene))]
    if len(parts) > limit:
        rest = " ".join(part.text for part in parts[limit - 1 :])
        parts = [*parts[: limit - 1], SubQuestion(rest)]
    searchable = [part for part in parts if terms(part.whole)]
    return searchable or _comparison(plain) or [SubQuestion(plain)]


def _sentences_of(question: str) -> list[str]:
    found = sentences(_UNSPACED_MARK.sub("？", question))
    if language_of(question) == "zh":
        return found
    return [sentence.replace("？", "?") for sentence in found]


def _divide(sentence: str, question: str) -> tuple[str, str]:
    """Return the part of a sentence that states something, and the part that asks."""
    others_ask = "?" in question or "？" in question
    if not ASKS.search(sentence) or (others_ask and sentence.endswith((".", "。"))):
        return sentence, ""
    lead_in = _LEAD_IN.match(sentence)
    if lead_in and not ASKS.search(lead_in[1]):
        return f"{lead_in[1]}.", sentence[lead_in.end() :]
    return "", sentence


def _clauses(sentence: str) -> list[str]:
    if not sentence:
        return []
    halves = sentence.split("，")
    if len(halves) == 2 and all(ASKS.search(half.rstrip("?？")) for half in halves):
        return [_OPENER.sub("", half) for half in halves]
    clauses = [""]
    for piece in _JOINT.split(sentence):
        if ASKS.search(clauses[-1]) and ASKS.search(piece):
            clauses.append(piece)
        elif clauses[-1]:
            clauses[-1] += f", {piece}"
        else:
            clauses[-1] = piece
    return [_OPENER.sub("", clause).strip(" ,，;；") for clause in clauses]


def _context(clause: str, earlier: str, scene: list[str]) -> str:
    if earlier and _leans_back(clause):
        return earlier
    if scene:
        return " ".join(scene)
    # A short part shares the earlier part's subject, but must not inherit what was asked about it.
    if len(words(clause)) < _HAS_A_SUBJECT and not names_in(clause):
        return " ".join(names_in(earlier)) or _topic(earlier)
    return ""


def _topic(question: str) -> str:
    """Chinese has no capitals to show a name, but its sentences open with their topic."""
    opening = [word for word in words(question) if question.startswith(word)]
    return max(opening, key=len, default="") if language_of(question) == "zh" else ""


def _leans_back(clause: str) -> bool:
    own = len(words(clause))
    if own == 0:
        return True
    if own >= _CAN_SAY_THAT:
        clause = _REFERS_LOOSELY.sub("", clause)
    return own < _STANDS_ALONE and REFERS.search(clause) is not None


def _comparison(request: str) -> list[SubQuestion]:
    sides = _COMPARISON.fullmatch(request)
    if sides is None:
        return []
    first, second = sides.groups()
    return [SubQuestion(first, second), SubQuestion(second, first)]


def expected_kind(question: str) -> str | None:
    """Return "version" or "number" if the question asks for one."""
    for kind, wording in _WANTS.items():
        if wording.search(question):
            return kind
    return None


def supplies(kind: str | None, text: str, question: str) -> bool:
    """Say whether `text` holds the kind of value that was asked for, other than the question's own."""
    if kind is None:
        return True
    known = set(_NUMBER.findall(question))
    rest = _NUMBER.sub(lambda number: " " if number.group() in known else number.group(), text)
    return _GIVES[kind].search(rest) is not None


def is_open_ended(part: SubQuestion) -> bool:
    """Say whether a question asks for more than a name, a date or a figure, or tells a story before it asks."""
    return bool(part.context) or _OPEN_ENDED.search(part.text) is not None
