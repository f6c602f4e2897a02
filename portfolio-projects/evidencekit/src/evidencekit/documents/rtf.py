"""RTF: through LibreOffice where it is installed, and otherwise by striprtf, which keeps less."""

import re

from evidencekit.core.text import printable
from evidencekit.documents.libreoffice import convert, find_libreoffice
from evidencekit.documents.model import Document
from evidencekit.documents.plain import read_plain
from evidencekit.documents.word import read_docx

_CELL_END = re.compile(r"\\cell(?![a-z]) ?")
_RAISED = re.compile(r"(\\super(?![a-z])(?:\s*\\[a-z]+-?\d*)*\s*\{?)(?=[-\d])")
_BEYOND_STRIPRTF = re.compile(r"\\(?:footnote|shptxt|header|footer|annotation|deleted|pict|clvmrg|clmrg)(?![a-z])")


def read_rtf(data: bytes, url: str) -> Document:
    """Read a file in Rich Text Format."""
    if find_libreoffice():
        return read_docx(convert(data, ".rtf", "docx"), url)
    from striprtf.striprtf import rtf_to_text

    source = data.decode("latin-1")  # RTF is ASCII, and names the code page of its escapes itself
    # ␞ stands for the end of a cell until the text is out.
    marked = _RAISED.sub(r"\1^", _CELL_END.sub(lambda _: r"{\uc0\u9246}", source))
    text = rtf_to_text(marked, errors="replace").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines = [
        line.removesuffix("␞").replace("␞", "\t") if "␞" in line else f"\n{line}\n"
        for line in printable(text).split("\n")
    ]
    document = read_plain("\n".join(lines), url)
    for block in document.blocks:
        block.lines = None
    if _BEYOND_STRIPRTF.search(source):
        document.notes.append("its notes, boxes, merged cells and tracked changes need LibreOffice; install it")
    return document
