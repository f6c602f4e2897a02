"""DOCX, by mammoth. It has no fixed pages, so a citation gives the heading, or the table and row.

mammoth knows tracked changes, content controls, merged cells, text boxes and notes. What it does not know is
rewritten for it first, and whatever it still drops is added at the end.
"""

import io
import re
import zipfile

from lxml import etree

from evidencekit.core.text import one_line
from evidencekit.documents.archive import check_tags, local_name, open_archive, parse_xml
from evidencekit.documents.html import office_blocks, parse_html
from evidencekit.documents.html_text import Element
from evidencekit.documents.limits import MAX_COLUMNS, MAX_WORD_TAGS, at_most
from evidencekit.documents.model import Block, Document, first_heading
from evidencekit.documents.office_parts import paragraphs_in, side_blocks, unread_parts
from evidencekit.documents.word_numbering import Clauses, attribute
from evidencekit.documents.word_runs import spell_out_runs

_STYLE_MAP = "\n".join(
    [
        "p[style-name='Title'] => h1:fresh",
        *(f"p[style-name='标题 {level}'] => h{level}:fresh" for level in range(1, 7)),
        *(f"p.Outline{level} => h{level}:fresh" for level in range(1, 7)),
        "r[style-name='footnote reference'] => sup",
    ]
)
_TEXT_PARTS = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_NOT_A_WORD = re.compile(r"\[\^\w+\]|[\W_]")
_LOOKS = ("proofErr", "lastRenderedPageBreak", "tcW", "tcBorders", "tcMar", "shd", "spacing", "ind", "jc", "tabs")
MAX_CONTENT_ELEMENTS = 600_000  # mammoth takes about 1 kB of memory for each
_OFF = ("0", "false")


def read_docx(data: bytes, url: str) -> Document:
    """Read a Word file as Word shows it once its changes are accepted."""
    import mammoth

    archive = open_archive(data)
    check_tags(archive, MAX_WORD_TAGS)
    parts = {name: parse_xml(archive.read(name)) for name in archive.namelist() if _TEXT_PARTS.fullmatch(name)}
    clauses = Clauses(_part(archive, "word/numbering.xml"), _part(archive, "word/styles.xml"))
    notes = unread_parts(archive)
    for part in parts.values():
        notes += _drop_unseen(part)
        _rewrite(part, clauses)
        _slim(part)
    no_pictures = mammoth.images.img_element(lambda image: {})
    converted = mammoth.convert_to_html(
        _repacked(archive, parts), style_map=_STYLE_MAP, convert_image=no_pictures, include_embedded_style_map=False
    )
    page = parse_html(f"<body>{converted.value}</body>")
    _mark_notes(page)
    blocks = office_blocks(page)
    blocks += _dropped(parts, blocks) + side_blocks(archive)
    return Document(url, first_heading(blocks[:1]), blocks, notes=list(dict.fromkeys(notes)))


def _part(archive: zipfile.ZipFile, name: str) -> Element:
    return parse_xml(archive.read(name) if name in archive.namelist() else b"<none/>")


def _repacked(archive: zipfile.ZipFile, parts: dict[str, Element]) -> io.BytesIO:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as copy:
        for name in set(archive.namelist()):
            if name.endswith((".xml", ".rels")):
                copy.writestr(name, etree.tostring(parts[name]) if name in parts else archive.read(name))
    return stream


def _drop_unseen(part: Element) -> list[str]:
    """Remove text that is hidden or struck through, and word a note on what else is not read."""
    notes = []
    for mark in part.findall(".//{*}r/{*}rPr/*"):
        run = mark.xpath("../..")[0]
        is_on = attribute(mark) not in _OFF
        if is_on and str(mark.tag).endswith(("}vanish", "}strike", "}dstrike")) and run.findtext("{*}t", "").strip():
            notes.append("hidden or struck-through text was left out")
            run.clear()
    if part.find(".//{*}altChunk") is not None:
        notes.append("a document inserted in it was not read; open it in Word and save it again")
    return notes


def _rewrite(part: Element, clauses: Clauses) -> None:
    word = str(part.tag).rpartition("}")[0] + "}"
    etree.strip_tags(part, "{*}fldSimple", "{*}dir", "{*}bdo")  # wrappers that would be dropped with their text
    spell_out_runs(part, word)
    for paragraph in part.iter(f"{word}p"):
        _rewrite_paragraph(paragraph, clauses, word)
    for row in part.iter(f"{word}tr"):
        skipped = int(attribute(row.find("{*}trPr/{*}gridBefore")) or 0)
        at_most(MAX_COLUMNS, skipped + sum(int(attribute(span)) for span in row.iter("{*}gridSpan")), "columns")
        for _ in range(skipped):
            row.insert(0, etree.Element(f"{word}tc"))


def _rewrite_paragraph(paragraph: Element, clauses: Clauses, word: str) -> None:
    settings = paragraph.find("{*}pPr")
    is_gone = paragraph.xpath("*/*/*[local-name()='del' or local-name()='moveFrom']") and not any(
        paragraphs_in(paragraph)
    )
    if settings is None or is_gone or paragraph.xpath("ancestor::*[local-name()='Choice']"):
        return
    if label := clauses.label(paragraph):
        run = etree.Element(f"{word}r")
        etree.SubElement(run, f"{word}t").text = f"{label} "
        settings.addnext(run)
    outline = clauses.inherited(paragraph, "{*}outlineLvl")
    if outline in tuple("012345"):  # a heading in a style of the writer's own
        etree.strip_elements(settings, "{*}pStyle")
        etree.SubElement(settings, f"{word}pStyle").set(f"{word}val", f"Outline{int(outline) + 1}")


def _slim(part: Element) -> None:
    """Drop looks, and join the runs that only looks kept apart. They are most of a file, and of mammoth's time."""
    etree.strip_elements(part, *(f"{{*}}{name}" for name in _LOOKS))
    for look in part.findall(".//{*}r/{*}rPr"):
        if look.find("{*}vertAlign") is None and look.find("{*}rStyle") is None:
            look.tag = "unwanted"
    etree.strip_elements(part, "unwanted")
    for run in list(part.iter("{*}r")):
        before = run.getprevious()
        if before is not None and before.tag == run.tag and _is_only_text(before) and _is_only_text(run):
            run[0].text = (before[0].text or "") + (run[0].text or "")
            before.tag = "unwanted"
    etree.strip_elements(part, "unwanted")
    at_most(MAX_CONTENT_ELEMENTS, int(part.xpath("count(//*)")), "pieces of text; split it")


def _is_only_text(run: Element) -> bool:
    return len(run) == 1 and local_name(run[0]) == "t"


def _mark_notes(page: Element) -> None:
    """Write mammoth's [1] as [^1], there and before the note, and drop its links back."""
    for link in page.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        if "-ref-" in link.get("href"):
            link.text = ""
            continue
        link.text = (link.text or "").replace("[", "[^")
        for note in page.xpath("//li[@id = $name]/p[1]", name=link.get("href")[1:]):
            note.text = f"{link.text} {note.text or ''}"


def _dropped(parts: dict[str, Element], blocks: list[Block]) -> list[Block]:
    """Return the paragraphs that are in the file and not in the blocks, such as a text box with no fallback."""
    kept = [_NOT_A_WORD.sub("", block.text) for block in blocks]
    whole, everything = set(kept), "".join(kept)
    texts = [text for part in parts.values() for text in paragraphs_in(part)]
    bare = {text: _NOT_A_WORD.sub("", text) for text in texts}
    whole.update(_NOT_A_WORD.sub("", cell) for block in blocks for cell in block.cells)
    lost = [text for text, letters in bare.items() if letters not in whole and letters not in everything]
    return [Block("text", one_line(text), level=1, location="text box") for text in lost]
