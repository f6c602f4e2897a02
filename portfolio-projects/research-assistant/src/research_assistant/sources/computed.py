"""What was computed from a table, as a finding."""

from dataclasses import replace

from evidencekit.answering.tables.asking import TableAnswer
from evidencekit.citations.check import quotation, renumbered
from evidencekit.citations.prose import Section
from evidencekit.documents.grid import is_figure
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language
from research_assistant.domain.findings import ABOUT_RANKING, ASKS_BACK, Calculation, Found, Notice


def computed_finding(found: Found, answer: TableAnswer, language: Language) -> Found:
    """Return `found` with a computed result and its rows, or a question back, in place of its quotes."""
    notices = [notice for notice in found.notices if notice.kind not in ABOUT_RANKING]
    notices += [Notice("table_caution", detail=warning) for warning in answer.warnings]
    found = replace(found, evidence=[], answered=False, looked=True, missing="", nearest=[], notices=notices)
    if not answer.evidence:
        return replace(found, notices=[*notices, Notice(ASKS_BACK, detail=answer.sentence)])
    rows = [replace(item, id=number) for number, item in enumerate(answer.evidence, 1)]
    sources = {f"row_{row.id}": row.id for row in rows}
    label = answer.what.replace("|", "¦")
    first, _, rest = answer.result.partition(" ")
    result, unit = (first, rest) if is_figure(first) else (answer.result, "")
    calculation = Calculation(label, answer.query, {}, sources, result, unit, answer.working(language))
    heading = translate("table.rows" if answer.count == len(rows) else "table.some_rows", language)
    section = Section(heading, [quotation(row.text, row) for row in rows])
    return replace(found, evidence=rows, answered=True, sections=[section], calculations=[calculation])


def with_computed(notes: Found, computed: Found) -> Found:
    """Add a computed result and its rows to what a researcher found."""
    new = {old: old + len(notes.evidence) for old in range(1, len(computed.evidence) + 1)}
    rows = [renumbered(claim, new) for section in computed.sections for claim in section.claims]
    return replace(
        notes,
        evidence=notes.evidence + computed.evidence,
        answered=notes.answered or computed.answered,
        notices=notes.notices + computed.notices,
        sections=[*notes.sections, Section("", rows)],
        calculations=notes.calculations + [item.renumbered(new) for item in computed.calculations],
    )


def is_from_a_table(found: Found) -> bool:
    """Say whether a finding is a computed result, or a question back."""
    return bool(found.calculations) or any(notice.kind == ASKS_BACK for notice in found.notices)
