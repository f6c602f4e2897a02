"""Calculations without a model: a difference, growth rate, ratio or sum of two quoted figures."""

import re

from evidencekit.answering.questions import names_in
from evidencekit.core.evidence import Evidence
from evidencekit.language.figures import figures_in
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words
from research_assistant.records import Calculation

_CHANGE = r"grow|grew|increas|decreas|chang|rise|rose|fall|fell|drop"
_OPERATIONS = (  # what the question says, the label, the code, the unit
    (
        rf"growth|percent\w*.*(?:{_CHANGE})|(?:{_CHANGE}).*percent|增长率|增幅|降幅|涨幅|百分之",
        "growth",
        "(b - a) / a * 100",
        "%",
    ),
    (r"\bratio\b|how many times (?:as|\w+er|more)|几倍|多少倍", "ratio", "a / b", ""),
    (rf"how (?:much|many).*\b(?:{_CHANGE})|(?:增加|增长|减少|下降|涨|降)了?多少", "change", "b - a", ""),
    (
        r"difference|how (?:much|many) (?:\w+ )?(?:more|less|fewer|\w+er)\b|相差|差多少|[多少高低贵大小]多少",
        "difference",
        "abs(a - b)",
        "",
    ),
    (r"\b(?:total|sum|combined|together)\b|一共|总共|合计|之和", "sum", "a + b", ""),
    (r"\b(?:average|mean) of\b|平均", "average", "(a + b) / 2", ""),
)
_PERIOD = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d(?![\d])|\d+(?:\.\d+)+|\d\d?\s*月)|\bQ[1-4]\b|[一二三四五六七八九十]{1,2}月|第?[一二三四]季度"
    r"|\b(?:January|February|March|April|May|June|July|August|September|October|November|December)\b"
)
_PAIR = re.compile(
    r"between (.+?) and (.+)|(\w+ \w+)(?: costs?| have| has)? than (.+)|(.{1,12})(?:比|和|与)(.{1,12})", re.I
)
_CLAUSE = re.compile(r"[;；，]|,\s| and | while | but | to (?=\D?\d)|\n")


def asks_for_arithmetic(question: str) -> bool:
    stated = re.search(r"calculat|comput|percent|计算|算一下|百分比", question, re.I)
    return bool(stated) or any(re.search(pattern, question, re.I) for pattern, *_ in _OPERATIONS)


def propose(question: str, evidence: list[Evidence]) -> list[Calculation]:
    """Nothing, unless each of the question's two sides has one clearly best figure."""
    operation = next((entry for entry in _OPERATIONS if re.search(entry[0], question, re.I)), None)
    if operation is None:
        return []
    _, label, code, unit = operation
    for sides in _sides(question, label in ("sum", "average")):
        if label in ("growth", "change") and all(re.fullmatch(r"\d{4}", side) for side in sides):
            sides = sorted(sides)
        first, second = (_figure(question, side, other, evidence) for side, other in (sides, sides[::-1]))
        if first and second and first[2] == second[2]:
            inputs, sources = {"a": first[0], "b": second[0]}, {"a": first[1], "b": second[1]}
            return [
                Calculation(
                    f"{label}|{sides[0]}|{sides[1]}",
                    code,
                    inputs,
                    sources,
                    unit=unit or ("" if label == "ratio" or first[2] == "%" else first[2] or ""),
                )
            ]
    return []


def _sides(question: str, adds: bool) -> list[list[str]]:
    """Exactly two operands, or none: a range, a third operand or a multiplier is beyond these rules."""
    periods = list(dict.fromkeys(_PERIOD.findall(question)))
    quantities = [
        n
        for n in figures_in(_PERIOD.sub(" ", question)).numbers
        if not n.casual and not re.search(rf"[A-Z]\w* ?{n.value}", question)
    ]
    names = [name for name in names_in(question) if name not in periods]
    spans = adds and re.search(r"\b(?:from|through|between|each|per)\b|到|至|各|每|、", question, re.I)
    if quantities or spans or len(periods) > 2 or (len(names) > 2 and adds):
        return []
    options = [periods, names[-2:]]
    if pair := _PAIR.search(question.rstrip("?？")):
        options.append(
            [re.split(r"的|一共|总共|相差|[多少高低贵大小]多少", side)[0].strip() for side in pair.groups() if side]
        )
    return [sides for sides in options if len(sides) == 2 and all(sides)]


def _currency(clause: str, written: str) -> str | None:
    number = re.escape(written)
    found = re.search(
        rf"([$€£¥])\s?{number}|{number}\s?(dollars|euros|pounds|yuan|USD|EUR|GBP|CNY|美元|欧元|元)", clause
    )
    return found and (found[1] or found[2])


def _figure(question: str, side: str, other: str, evidence: list[Evidence]) -> tuple[str, int, str | None] | None:
    asked, own, rival = words(question), words(side) - words(other), words(other) - words(side)
    known = {number.value for number in figures_in(question).numbers}
    found: dict[tuple[str, str | None], tuple[float, int]] = {}
    for item in evidence:
        for sentence in sentences(item.text):
            for clause in _CLAUSE.split(sentence):
                scopes = [words(text) for text in (clause, sentence, f"{item.title} {' '.join(item.section)}")]
                near = next((at for at, scope in enumerate(scopes) if scope & (own | rival)), None)
                if near is None or len(scopes[near] & own) <= len(scopes[near] & rival):
                    continue
                topic = asked - own - rival
                score = sum(len(topic & scope) / (1 + at) for at, scope in enumerate(scopes)) - near / 10
                for number in figures_in(clause).numbers:
                    year = re.fullmatch(r"(19|20)\d\d", number.written)
                    if not (number.casual or year or number.value in known or number.value.count(".") > 1):
                        key = (number.value, number.unit or _currency(clause, number.written))
                        found[key] = max(found.get(key, (-1.0, 0)), (score, -item.id))
    ranked = sorted(found, key=lambda key: -found[key][0])
    if not ranked or (len(ranked) > 1 and found[ranked[0]][0] == found[ranked[1]][0]):
        return None
    return ranked[0][0], -found[ranked[0]][1], ranked[0][1]
