"""Jupyter notebooks: their prose, their code and what it printed."""

import json
from dataclasses import replace
from typing import Any

from evidencekit.core.text import printable
from evidencekit.documents.html import read_html
from evidencekit.documents.markdown import read_markdown
from evidencekit.documents.model import Block, Document, first_heading
from evidencekit.documents.office_parts import PICTURES_NOT_READ
from evidencekit.language.markup import unmark


def read_notebook(source: str, url: str) -> Document:
    """Read each cell, with its outputs. A block's location is its cell's number."""
    blocks = []
    notes = []
    for number, cell in enumerate(json.loads(source, strict=False)["cells"], 1):
        text = _joined(cell.get("source"))
        own = read_markdown(text, url).blocks if cell["cell_type"] == "markdown" else [Block("code", text.rstrip())]
        for output in cell.get("outputs", []):
            own += _output(output)
            if any(kind.startswith("image/") for kind in output.get("data", {})):
                notes = [PICTURES_NOT_READ]
        blocks += [replace(block, location=f"cell {number}", lines=None) for block in own if block.text.strip()]
    return Document(url, unmark(first_heading(blocks[:1])), blocks, marked_up=True, notes=notes)


def _joined(lines: str | list[str] | None) -> str:
    return printable("".join(lines or ""))


def _output(output: dict[str, Any]) -> list[Block]:
    shown = output.get("data", {})
    if page := _joined(shown.get("text/html")).strip():
        return read_html(f"<body>{page}</body>", "", whole=True).blocks
    if output.get("output_type") == "error":
        return [Block("code", _joined(f"{output.get('ename')}: {output.get('evalue')}"))]
    text = output.get("text") or shown.get("text/markdown") or shown.get("text/plain")
    return [Block("code", _joined(text).rstrip())]
