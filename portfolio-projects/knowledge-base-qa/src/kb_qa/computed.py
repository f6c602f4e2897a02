"""Put what was computed from tables into an answer."""

from dataclasses import replace

from evidencekit.answering.tables.asking import TableAnswer
from evidencekit.language.scripts import language_of
from kb_qa.records import Answer, Calculation, Sentence


def with_computed(answer: Answer, computed: list[TableAnswer]) -> Answer:
    """Add each computed result, with its rows, after what the answer has so far. A question back goes last."""
    lines = [answer.answer] if answer.status == "answered" else []
    for found in (each for each in computed if each.evidence):
        first = len(answer.evidence) + 1
        rows = [replace(item, id=number, snapshot="") for number, item in enumerate(found.evidence, first)]
        sentence = Sentence(text=found.sentence, supported=True, verdict="supported", evidence=[row.id for row in rows])
        answer.evidence += rows
        answer.claims.append(sentence)
        answer.calculations.append(_calculation(found, answer.question))
        answer.warnings += found.warnings
        answer.status = "answered"
        lines.append(sentence.line)
    answer.asks = " ".join(each.sentence for each in computed if not each.evidence)
    if computed:
        answer.answer = "\n".join(filter(None, [*lines, answer.asks]))
    return answer


def _calculation(found: TableAnswer, question: str) -> Calculation:
    return Calculation(
        result=found.result,
        query=found.query,
        table=found.table,
        rows=found.rows,
        count=found.count,
        working=found.working(language_of(question)),
        by_model=found.by_model,
    )
