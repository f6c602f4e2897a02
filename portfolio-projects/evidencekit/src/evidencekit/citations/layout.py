"""Where a claim stands in the text that it came from, so that the text's shape survives the check."""

from dataclasses import dataclass
from typing import Literal

Shape = Literal["paragraph", "reasoning", "label", "remark", "bullet", "step", "cell", "code"]


@dataclass(frozen=True)
class Place:
    """Claims with the same `block`, one after another, make one paragraph, list or table."""

    shape: Shape
    block: int
    item: int = 0  # the list's entry, or the table's row
    label: str = ""  # that opens the entry or the row
    column: int = 0
    column_name: str = ""
    corner: str = ""  # what the table calls its first column
    cell: str = ""  # a cell's own words; its claim has the names of its row and column too
    language: str = ""  # of code
