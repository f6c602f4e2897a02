"""Tables for generated pages."""

from typing import Any


def markdown_table(headings: list[str], rows: list[list[Any]]) -> None:
    for row in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(str(cell).replace("|", "\\|") for cell in row) + " |")
