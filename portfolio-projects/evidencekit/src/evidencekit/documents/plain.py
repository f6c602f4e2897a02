"""Plain text and reStructuredText, which share underlined headings and tables drawn in characters.

docutils is not used: it rejects Sphinx's directives, and does not keep the text as written.
"""

import re
import unicodedata
from itertools import pairwise

from evidencekit.documents.model import TERM_LEVEL, Block, Document
from evidencekit.markup import unmark
from evidencekit.text import squeeze

_RULE = re.compile(r"""([=\-~^"'*#+`])\1{2,}\s*""")
_SIMPLE_BORDER = re.compile(r"\s*=+(?: +=+)+\s*")
_GRID_BORDER = re.compile(r"\s*\+[-=+]{3,}\s*")
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:-]+)::\s*(.*)")
_DEFINES = re.compile(r"function|method|class|data|attribute|exception|envvar|option|macro|member|type|var$")
_SILENT = re.compile(r"index|toctree|highlight|image|include|currentmodule|author|testsetup|raw")
_LONGEST_ROW = 20_000  # characters; joining lines without end takes quadratic time
_ITEM = re.compile(r"\n(?=\s*(?:[-*•]|\d+[.)]) )")


def read_plain(source: str, url: str, *, rst: bool = False) -> Document:
    blocks: list[Block] = []
    styles: list[str] = []
    code_below: int | None = None
    for chunk in re.split(r"\n(?:[ \t]*\n)+", source):
        lines = chunk.strip("\n").split("\n")
        if not chunk.strip():
            continue
        indent = len(lines[0]) - len(lines[0].lstrip())
        if code_below is not None and indent > code_below:
            blocks.append(Block("code", "\n".join(lines)))
            continue
        code_below = None
        if heading := _heading(lines):
            text, style, lines = heading
            styles += [style] * (style not in styles)
            blocks.append(Block("heading", text, min(6, styles.index(style) + 1)))
            if not lines:
                continue
        directive = _DIRECTIVE.match(lines[0]) if rst else None
        if rst and (chunk.rstrip().endswith("::") if not directive else "code" in directive[1]):
            code_below = indent
        if directive and _DEFINES.search(directive[1]):
            blocks.append(Block("heading", directive[2], TERM_LEVEL + (indent > 0)))
        elif not (rst and _is_silent(lines[0], directive)):
            blocks += _table(lines) or [Block("text", squeeze(part)) for part in _ITEM.split("\n".join(lines))]
    blocks = [block for block in blocks if block.text.strip()]
    title = next((block.text for block in blocks[:3] if block.kind == "heading"), "")
    return Document(url, unmark(title), blocks, marked_up=rst)


def _is_silent(line: str, directive: re.Match[str] | None) -> bool:
    if directive:
        return "code" in directive[1] or bool(_SILENT.search(directive[1]))
    return line.lstrip().startswith(".. ") and not line.lstrip().startswith(".. [")


def _heading(lines: list[str]) -> tuple[str, str, list[str]] | None:
    over = bool(_RULE.fullmatch(lines[0]))
    rest = lines[over:]
    if len(rest) >= 2 and _RULE.fullmatch(rest[1]) and 0 < len(rest[0].strip()) < 150:
        return squeeze(rest[0]), rest[1][0] * (1 + over), rest[2:]
    return None


def _table(lines: list[str]) -> list[Block]:
    rows: list[tuple[str, list[str]]] = []
    if _GRID_BORDER.fullmatch(lines[0]):
        fresh = True
        ruled = sum(bool(_GRID_BORDER.fullmatch(line)) for line in lines) > 3
        for line in lines:
            cells = line.strip().strip("|").split("|")
            if _GRID_BORDER.fullmatch(line):
                fresh = True
            elif (
                fresh
                or len(rows[-1][0]) > _LONGEST_ROW
                or (not ruled and cells[0].strip())
                or len(cells) != len(rows[-1][1])
            ):
                rows.append((line, cells))
                fresh = False
            else:
                joined = [f"{old} {new}" for old, new in zip(rows[-1][1], cells, strict=True)]
                rows[-1] = (f"{rows[-1][0]}\n{line}", joined)
    elif _SIMPLE_BORDER.fullmatch(lines[0]):
        edges = [match.start() for match in re.finditer("=+", lines[0])]
        rows = [(line, _cut(line, edges)) for line in lines if not _SIMPLE_BORDER.fullmatch(line)]
    elif len(lines) > 1 and len({line.count("\t") for line in lines}) == 1 and "\t" in lines[0].strip():
        rows = [(line, line.split("\t")) for line in lines]
    cleaned = [(text, tuple(unmark(squeeze(cell)) for cell in cells)) for text, cells in rows]
    return [Block("row", text.strip(" "), cells=cells, columns=cleaned[0][1]) for text, cells in cleaned]


def _cut(line: str, edges: list[int]) -> list[str]:
    """Cut at display columns, where a Chinese character is two wide."""
    wide = "".join(c + "\0" * (unicodedata.east_asian_width(c) in "WF") for c in line)
    return [wide[start:end].replace("\0", "") for start, end in pairwise([*edges, len(wide) + edges[-1]])]
