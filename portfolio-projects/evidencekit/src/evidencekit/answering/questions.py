"""What a question asks: its parts, the names that an answer must mention, and short search queries."""

import re
from dataclasses import dataclass

from evidencekit.retrieval.terms import STOP_WORDS, terms, words
from evidencekit.text import HAN, language_of, sentences, squeeze

MAX_QUESTION = 4000
_SITE = re.compile(r"(?<![\w-])-?site:[\w./*-]*\w")
_WH = r"(?:what|which|who|whom|when|where|why|how)"
_AUX = r"(?:is|are|was|were|does|do|did|can|could|should|will|has|have)"
_JOINT = re.compile(
    rf"(?:[,;]\s*(?:and|also|plus)\s+(?=(?:(?:in|on|at|by|for|to|with|since|until) )?{_WH}\b|{_AUX}\b)|\s+and\s+(?={_WH}\b)"
    rf"|[,;]\s+(?=(?:what|how|why)\b)|[，；,]\s*(?:另外|还有|以及|此外|同时|并且)[，,]?)",
    re.I,
)
_ASKS = re.compile(
    rf"\b{_WH}\b|^{_AUX}\b|[?？]|什么|哪|多少|怎[么样]|如何|为何|是否|吗|几[个天年次种]|谁|多[久大长]|何时", re.I
)
_OPENER = re.compile(
    r"^(?:(?:and|also|plus|then)\b[,\s]*|(?:另外|还有|此外|以及|再问|顺便问?)[，,]?|.{0,6}问题[：:])", re.I
)
_REFERS = re.compile(
    r"\b(?:it|its|that|this|they|them|their|those|these|one|there|he|she|his|her)\b|它|其|[这那][个些种]?|该[^装用打怎加写设]",
    re.I,
)
_LOOSE = re.compile(r"\b(?:that|there|one)\b", re.I)  # as often "a file that is there" as a reference
_NAME = re.compile(r"(?<![\w.@-])(?:\d+(?:\.\d+)+|[A-Za-z_]\w*)", re.A)
_SLOTS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?:january|february|march|april|(?<=in )may|(?<=about )may|(?-i:May)(?! (?:I|we)\b)|june|july|august|september|october|november|december)\b",
        r"(?:\d\d?\s*|[一二三四五六七八九十]{1,2})月",
        r"(?<![a-z])q[1-4]\b|第?[一二三四]季度",
        r"(?<![\d.])(?:19|20)\d\d(?!\.?\d)",
        r"\d+(?:\.\d+)+",
    )
]
_EXPECTS = {
    "version": r"\b(?:which|what|latest|newest|current)\b(?: [\w'-]+){0,4} version\b|version number|版本号|哪[个一]?版本|最新版本|版本是",
    "number": r"\bhow (?:many|much|long|old|big|large|often)\b|\b(?:what|which)\b(?: [\w'-]+){0,4} (?:price|port|year|percentage)\b"
    r"|多少|几[个天年次种]|多[久大长]|哪一?年|哪个.{0,6}端口",
}
_SUPPLIES = {
    "version": re.compile(r"\d\.\d|\bv\d|(?:version|release|版本)\W{0,3}\d|(?-i:[A-Z][a-z]+ \d)", re.I),
    "number": re.compile(
        r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty|hundred|thousand|million|half"
        r"|once|twice|no|none|free|unlimited|daily|weekly|monthly|every|until)\b|[一二两三四五六七八九十百千万半零]|免费|不限|每",
        re.I,
    ),
}


@dataclass(frozen=True)
class SubQuestion:
    text: str
    context: str = ""  # what the asker said that it depends on

    @property
    def whole(self) -> str:
        return f"{self.context} {self.text}".strip()


def site_filters(question: str) -> list[str]:
    return _SITE.findall(question)


def split_question(question: str, limit: int = 6) -> list[SubQuestion]:
    """Each thing that is asked, with the statements that set the scene for it."""
    parts: list[SubQuestion] = []
    scene: list[str] = []
    plain = squeeze(_SITE.sub(" ", question))
    for sentence in sentences(re.sub(f"(?<=[{HAN}])\\?|\\?(?=[{HAN}])|\\?(?= [a-z])", "？", plain)):
        sentence = sentence if language_of(plain) == "zh" else sentence.replace("？", "?")
        if not _ASKS.search(sentence) or (sentence.endswith((".", "。")) and re.search("[?？]", plain)):
            scene.append(sentence)
            continue
        lead = re.match(r"(.+?)[:;]\s+(?=\w)", sentence)
        if lead and not _ASKS.search(lead[1]):
            scene.append(f"{lead[1]}.")
            sentence = sentence[lead.end() :]
        for clause in _clauses(sentence):
            text = _OPENER.sub("", clause).strip(" ,，;；")
            own, before = len(words(text)), parts[-1].whole if parts else ""
            leans = before and (not own or (_REFERS.search(text if own < 4 else _LOOSE.sub("", text)) and own < 6))
            # A short part shares the earlier part's subject, but must not inherit what was asked about it.
            subject = [name for name in names_in(before) if own < 3 and not names_in(text)]
            parts.append(SubQuestion(text, before if leans else " ".join(scene) or " ".join(["", *subject]).strip()))
    if len(parts) == 1:
        return [SubQuestion(parts[0].text, " ".join(scene))]
    if len(parts) > limit:
        parts[limit - 1 :] = [SubQuestion(" ".join(part.text for part in parts[limit - 1 :]))]
    return [part for part in parts if terms(part.whole)] or _comparison(plain) or [SubQuestion(plain)]


def _clauses(sentence: str) -> list[str]:
    clauses = [""]
    for piece in _JOINT.split(sentence):
        if _ASKS.search(clauses[-1]) and _ASKS.search(piece):
            clauses.append(piece)
        else:
            clauses[-1] = f"{clauses[-1]}, {piece}" if clauses[-1] else piece
    return clauses


def _comparison(request: str) -> list[SubQuestion]:
    sides = re.fullmatch(
        r"(?:compare|比较|对比)\s*(.+?)\s*(?:\b(?:and|with|vs\.?|versus)\s|[和与])\s*(.+?)[.。]?", request, re.I
    )
    return [SubQuestion(sides[1], sides[2]), SubQuestion(sides[2], sides[1])] if sides else []


def names_in(text: str) -> list[str]:
    """Proper names, identifiers and versions: the words that a paraphrase cannot replace."""
    chinese = language_of(text) == "zh"
    names = []
    for sentence in sentences(re.sub(r"""(?<!\w)'[^']*'(?!\w)|"[^"]*\"""", " ", text)):
        for match in _NAME.finditer(sentence):
            word = match.group()
            marked = "_" in word or any(c.isdigit() or c.isupper() for c in word[1:])
            if (marked or (word[0].isupper() and (match.start() or chinese))) and len(word) > 1:
                names.append(word)
    return [name for name in dict.fromkeys(names) if terms(name)]


def expected_kind(question: str) -> str | None:
    return next((kind for kind, pattern in _EXPECTS.items() if re.search(pattern, question, re.I)), None)


def supplies(kind: str | None, text: str, question: str) -> bool:
    """Whether `text` holds the kind of value that was asked for, other than the question's own."""
    if kind is None:
        return True
    for known in re.findall(r"\d+(?:\.\d+)*", question):
        text = re.sub(rf"(?<![\d.]){re.escape(known)}(?!\.?\d)", " ", text)
    return bool(_SUPPLIES[kind].search(text))


def search_query(part: SubQuestion, filters: list[str], keywords: int | None = None) -> str:
    """A short query: a short question as it is, otherwise its names and then its most telling words."""
    if not keywords and len(part.whole) <= (30 if language_of(part.whole) == "zh" else 80):
        return " ".join([part.whole.rstrip("?？"), *filters])
    said, asked = _keywords(f"{part.text} {part.context}"), _keywords(_the_ask(part.text))
    names, own = set(names_in(part.whole)), _keywords(part.text)
    start = own.index(asked[0]) if asked and asked[0] in own else 0

    def priority(word: str) -> tuple[int, int]:
        if word in names or word in asked:
            return (0, 0) if word in names else (1, asked.index(word))
        return (2, abs(own.index(word) - start)) if word in own else (3, -len(word))

    chosen = set(sorted(said, key=priority)[: keywords or 10])
    return " ".join([*(word for word in said if word in chosen), *filters])


def _the_ask(text: str) -> str:
    """The clause that asks, without the story that leads up to it."""
    clauses = [clause for clause in re.split(r"[，；;]|,\s", text.rstrip("?？")) if clause.strip()] or [""]
    clause = next((clause for clause in reversed(clauses) if _ASKS.search(clause)), clauses[-1])
    openings = re.finditer(r"\b(?:what|why|whether|how)\b", clause, re.I)
    return clause[next((opening.start() for opening in openings), 0) :]


def _keywords(text: str) -> list[str]:
    said: list[str] = []
    for token in re.findall(f'[{HAN}]+|[^\\W{HAN}][^\\s,;:?!()"，。？、{HAN}]*', text):
        if token.isascii():
            said.append(token.rstrip(".")[:40])
        else:
            import rjieba

            said += [word for word in rjieba.cut(token) if len(word) > 1]
    return [word for word in dict.fromkeys(said) if word == "May" or word.lower().partition("'")[0] not in STOP_WORDS]


def follow_up(part: SubQuestion, earlier: str) -> SubQuestion:
    """Read a question in the light of the one before. "And in March?" takes the place of the earlier month."""
    if not earlier:
        return part
    opens = re.match(r"(?:and|what about|how about)\b|那", part.text, re.I) or part.text.rstrip("?？").endswith("呢")
    elliptical = bool(opens) or (len(words(part.text)) <= 3 and not _ASKS.search(part.text.rstrip("?？")))
    if not elliptical and words(part.text) and not _REFERS.search(part.text):
        shares = len(words(part.text)) <= 3 and not names_in(part.text)
        return SubQuestion(part.text, part.context or " ".join(names_in(earlier) if shares else []))
    for slot in _SLOTS:
        if elliptical and (new := slot.search(part.text)) and slot.search(earlier) and len(words(part.text)) <= 3:
            return SubQuestion(slot.sub(new.group(), earlier, count=1))
    old = [name for name in names_in(earlier) if not any(slot.fullmatch(name) for slot in _SLOTS)]
    new_names = names_in(f"And {part.text}")
    if elliptical and old and len(new_names) == 1 and words(part.text) == words(new_names[0]):
        return SubQuestion(earlier.replace(old[-1], new_names[0]))
    return SubQuestion(part.text, f"{earlier} {part.context}".strip())
