"""A table in an index, and its rows as evidence."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from evidencekit.answering.tables.frame import Column, Frame
from evidencekit.core.evidence import Evidence
from evidencekit.documents.formats import file_name
from evidencekit.documents.model import Block
from evidencekit.documents.sheets import column_letters
from evidencekit.documents.tables import Table
from evidencekit.language.injection import scan_injection
from evidencekit.retrieval.index import Entry, PassageIndex

MOST_CITED = 6
_MOST_RANGES = 12
_ROW_NUMBER = re.compile(r"(?:(?P<place>.*), )?row (?P<number>\d+)(?P<cells>, A\d+:[A-Z]+\d+)?")


@dataclass
class FoundTable:
    """A table, and the document that it is in."""

    table: Table
    entry: Entry
    index: PassageIndex

    @cached_property
    def frame(self) -> Frame:
        """It, ready for calculation."""
        return Frame(self.table)

    @property
    def name(self) -> str:
        """Its file, with its sheet, slide or page, and its title."""
        first = self.table.rows[0]
        place = _ROW_NUMBER.fullmatch(first.location)
        within = place["place"] if place else first.location
        parts = [file_name(self.entry.url) or self.entry.title, within, f"p. {first.page}" if first.page else ""]
        return ", ".join(dict.fromkeys(filter(None, [*parts, self.table.title])))

    def evidence(self, rows: list[int], columns: list[Column]) -> list[Evidence]:
        """Quote the first few of these rows. Nothing, if the document has been replaced since it was found."""
        snapshot = self.index.snapshot(self.entry)
        return [self._quoted(row, columns, snapshot) for row in rows[:MOST_CITED]] if snapshot else []

    def _quoted(self, number: int, columns: list[Column], snapshot: str) -> Evidence:
        row, entry = self.table.rows[number], self.entry
        quote = snapshot[row.start : row.end]
        reading = Block("row", quote, cells=row.cells, columns=self.table.columns).row_reading
        item = Evidence(entry.url, entry.title, quote, entry.accessed_at, entry.sha256, entry.via, snapshot=snapshot)
        return replace(
            item,
            section=[self.table.title] if self.table.title else [],
            reading=reading,
            page=row.page,
            box=list(row.box) if row.box else None,
            location=_narrowed(row.location, columns),
            flags=["injection", "row"] if scan_injection(quote) else ["row"],
            occurrence=snapshot.count(quote, 0, row.start),
            details=self.index.details(entry.key),
        )

    def ranges(self, rows: list[int]) -> str:
        """Name rows by their numbers in the file or, where it has none, in the table: "2–40, 42"."""
        places = (_ROW_NUMBER.fullmatch(self.table.rows[row].location) for row in rows)
        numbers = [int(place["number"]) if place else row + 1 for row, place in zip(rows, places, strict=True)]
        ranges = []
        for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
            first, *rest = (number for _, number in pairs)
            ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
        return ", ".join(ranges[:_MOST_RANGES]) + (", …" if len(ranges) > _MOST_RANGES else "")


def _narrowed(location: str, columns: list[Column]) -> str:
    """Name the very cells that were used, where a row's location names all of its cells."""
    place = _ROW_NUMBER.fullmatch(location)
    if not place or not place["cells"] or not columns:
        return location
    cells = " ".join(f"{column_letters(column.position)}{place['number']}" for column in columns)
    return f"{location[: place.start('cells')]}, {cells}"
