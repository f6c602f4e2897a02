"""Files that hold other files: ZIP and EPUB, and what mail shares with them."""

import posixpath
import zipfile
from dataclasses import replace
from urllib.parse import quote, unquote

from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import one_line
from evidencekit.documents.archive import MAX_UNPACKED, open_archive, parse_xml
from evidencekit.documents.folders import is_passed_over
from evidencekit.documents.formats import RawFile
from evidencekit.documents.html import read_html
from evidencekit.documents.model import Block, Document
from evidencekit.documents.office_parts import PICTURES_NOT_READ
from evidencekit.documents.reader import read_raw

MAX_NESTING = 3
_LISTED_NOTES = 20
_NAME_IS_UTF8 = 0x800  # a flag of a ZIP's member
_HAS_PASSWORD = 0x1


class Bundle:
    """Gathers the files inside one into a single document. Each block's location begins with its file's name."""

    def __init__(self, file: RawFile) -> None:
        self.blocks: list[Block] = []
        self._notes: list[str] = []
        self._file = file

    def add(self, name: str, data: bytes, media_type: str = "", charset: str | None = None) -> None:
        """Read a file that is inside, or note why it cannot be."""
        name = one_line(name)
        self._file.unpacked[0] += len(data)
        if self._file.unpacked[0] > MAX_UNPACKED:
            raise UnreadableError("too_large", f"it unpacks to over {MAX_UNPACKED >> 20} MB")
        if self._file.depth >= MAX_NESTING:
            self.note(name, f"it is packed more than {MAX_NESTING} deep; unpack it")
            return
        url = f"{self._file.url}/{quote(name, safe='')}"
        inner = read_raw(
            replace(self._file, data=data, url=url, charset=charset, depth=self._file.depth + 1), media_type
        )
        if isinstance(inner, Failure):
            self.note(name, str(inner))
            return
        self.blocks.append(Block("heading", name, 1))
        self.blocks += [_inside(name, block) for block in inner.blocks]
        for note in inner.notes:
            self.note(name, note)

    def note(self, name: str, problem: str) -> None:
        """Record that a file inside was not read, or not all of it."""
        self._notes.append(f"{name}: {problem}")

    def document(self, title: str = "") -> Document:
        """Return all that was read."""
        notes = self._notes[:_LISTED_NOTES]
        if more := len(self._notes) - len(notes):
            notes.append(f"and {more:,} more")
        if not self.blocks and notes:
            raise UnreadableError("unsupported", "; ".join(notes))
        return Document(self._file.url, title, self.blocks, notes=notes)


def _inside(name: str, block: Block) -> Block:
    """A page of a file that is inside another cannot be drawn, so it is only named."""
    page = f"page {block.page}" if block.page else ""
    location = ", ".join(filter(None, [name, page, block.location]))
    level = block.level + 1 if 0 < block.level < 6 else block.level
    return replace(block, location=location, level=level, page=None, box=None, anchor="")


def read_zip(file: RawFile) -> Document:
    """Read every document in a ZIP file."""
    archive = open_archive(file.data)
    bundle = Bundle(file)
    for member, name in zip(archive.infolist(), _names(archive), strict=True):
        if member.is_dir() or any(map(is_passed_over, name.split("/"))):
            continue
        if member.flag_bits & _HAS_PASSWORD:
            bundle.note(name, "it needs a password; unpack it")
            continue
        try:
            data = archive.read(member)
        except (zipfile.BadZipFile, NotImplementedError, EOFError) as error:
            bundle.note(name, f"{error}; unpack it")
        else:
            bundle.add(name, data)
    return bundle.document()


def _names(archive: zipfile.ZipFile) -> list[str]:
    """Windows zips names in its own code page, and does not say which."""
    members = archive.infolist()
    written = [each.filename.encode("utf-8" if each.flag_bits & _NAME_IS_UTF8 else "cp437") for each in members]
    names = RawFile(b"\0".join(written).replace(b"\n", b" ").replace(b"\0", b"\n"), "").text.split("\n")
    return names if len(names) == len(members) else [member.filename for member in members]


def read_epub(file: RawFile) -> Document:
    """Read a book's chapters in the order of its spine."""
    archive = open_archive(file.data)
    if "META-INF/rights.xml" in archive.namelist():
        raise UnreadableError("encrypted", "it is protected by DRM; use a copy that is not")
    container = parse_xml(archive.read("META-INF/container.xml"))
    path = next(container.iter("{*}rootfile")).get("full-path", "")
    package = parse_xml(archive.read(path))
    files = {item.get("id"): unquote(item.get("href", "")) for item in package.iter("{*}item")}
    css = b" ".join(archive.read(name) for name in archive.namelist() if name.endswith(".css")).decode("latin-1")
    blocks: list[Block] = []
    notes = []
    for name in dict.fromkeys(files.get(entry.get("idref"), "") for entry in package.iter("{*}itemref")):
        member = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
        if member not in archive.namelist():
            notes.append(f"its chapter {one_line(name)} is missing")
            continue
        chapter = read_html(RawFile(archive.read(member), name).text, file.url, whole=True, css=css)
        blocks += [replace(block, anchor="") for block in chapter.blocks]
        if "img" in chapter.traits and PICTURES_NOT_READ not in notes:
            notes.append(PICTURES_NOT_READ)
    return Document(file.url, one_line(package.findtext(".//{*}title") or ""), blocks, notes=notes)
