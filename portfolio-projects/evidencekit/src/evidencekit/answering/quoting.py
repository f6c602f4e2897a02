"""A passage, or a part of one, as evidence."""

from evidencekit.answering.units import Surroundings, Unit
from evidencekit.core.evidence import Evidence
from evidencekit.documents.model import MODEL_READ
from evidencekit.language.injection import scan_injection
from evidencekit.language.markup import unmark
from evidencekit.retrieval.index import Hit


def evidence_of(hit: Hit, unit: Unit, snapshot: str) -> Evidence:
    """Record a quote with all that is needed to find it again."""
    passage, entry = hit.passage, hit.entry
    is_code = passage.kind == "code" and unit.quote in passage.text
    reading, answer = unit.quote, unit.answer
    if passage.reading:
        reading = passage.reading
        answer = reading if answer else ""
    elif entry.marked_up and not is_code:
        reading = unmark(unit.quote)
        answer = unmark(answer) if unmark(answer) in reading else reading
    is_repeated = snapshot.count(unit.quote) > 1
    return Evidence(
        entry.url,
        entry.title,
        unit.quote,
        entry.accessed_at,
        entry.sha256,
        entry.via,
        section=passage.section,
        reading="" if reading == unit.quote else reading,
        code=is_code,
        page=passage.page,
        box=list(passage.box) if passage.box else None,
        location=passage.location,
        flags=_flags(hit, unit.quote),
        score=round(hit.score, 4),
        snapshot=snapshot,
        answer=answer,
        occurrence=Surroundings(hit, snapshot).occurrence(unit.quote) if is_repeated else 0,
        anchor=passage.anchor,
        details=hit.index.details(entry.key),
        lines=list(passage.lines) if passage.lines else None,
    )


def quoted(hit: Hit, quote: str | None = None) -> Evidence | None:
    """Record a passage, or these words of it. None if its document has been replaced since it was found."""
    snapshot = hit.index.snapshot(hit.entry)
    if snapshot is None:
        return None
    return evidence_of(hit, Unit(quote or hit.passage.text, answer=""), snapshot)


def _flags(hit: Hit, quote: str) -> list[str]:
    holding = {
        "model_read": hit.passage.location == MODEL_READ,
        "injection": bool(scan_injection(quote)),
        "definition": hit.passage.term,
        "row": hit.passage.kind == "row",
    }
    return [flag for flag, holds in holding.items() if holds]
