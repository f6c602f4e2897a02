"""What one researcher has been shown, and which of it was worth a note."""

from dataclasses import dataclass, field, replace

from evidencekit.citations.check import Claim, in_order_of_citation, renumbered
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from research_assistant.domain.findings import Calculation, Found, Notice


@dataclass
class Notebook:
    """Passages are numbered from 1 as they are first shown. Only those that a note cites reach the writer."""

    passages: dict[int, Evidence] = field(default_factory=dict)
    notes: list[Claim] = field(default_factory=list)
    calculations: list[Calculation] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    browsed: list[str] = field(default_factory=list)
    looked: bool = False
    _snapshots: dict[str, str] = field(default_factory=dict)

    def take(self, found: Found) -> list[Evidence]:
        """Record what a tool gave, and return its passages with their numbers."""
        self.unread += found.unread
        self.notices += found.notices
        self.browsed += found.browsed
        self.looked |= found.looked
        return [self._numbered(item) for item in found.evidence]

    def _numbered(self, item: Evidence) -> Evidence:
        for known in self.passages.values():
            if (known.url, known.quote, known.section) == (item.url, item.quote, item.section):
                return known
        snapshot = self._snapshots.setdefault(item.sha256, item.snapshot)  # one copy for all of a page's passages
        number = len(self.passages) + 1
        self.passages[number] = replace(item, id=number, snapshot=snapshot, answer="")
        return self.passages[number]

    def note(self, fact: str, sources: list[int]) -> bool:
        """Keep a fact, if it names a passage that was shown."""
        note = Claim(fact, [number for number in dict.fromkeys(sources) if number in self.passages])
        if note.evidence and note not in self.notes:
            self.notes.append(note)
        return bool(note.evidence)

    def found(self) -> Found:
        """Return the notes, and the passages that they cite."""
        inputs = [Claim("", item.evidence) for item in self.calculations]
        new = in_order_of_citation([*self.notes, *inputs])
        return Found(
            evidence=[self.passages[number] for number in new],
            answered=bool(new),
            looked=self.looked,
            unread=list(dict.fromkeys(self.unread)),
            notices=list(dict.fromkeys(self.notices)),
            browsed=self.browsed,
            sections=[Section("", [renumbered(note, new) for note in self.notes])],
            calculations=[item.renumbered(new) for item in self.calculations],
            unanswered=self.unanswered,
        )
