"""The seam for document formats: the `Reader` protocol, and the registry that chooses one."""

from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import PurePosixPath
from typing import ClassVar, Protocol
from urllib.parse import unquote, urlsplit

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.registry import Registry
from evidencekit.documents.model import Document

MAX_TEXT_BYTES = 20 * 2**20
OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # how a DOC, XLS, PPT or MSG file begins, and any Office file with a password
UNSUPPORTED = "no reader knows this kind of file; if it is a document, save it as PDF, DOCX, XLSX or text"


@dataclass(frozen=True)
class RawFile:
    """A document before it is read."""

    data: bytes
    url: str
    charset: str | None = None  # as the server labelled it
    depth: int = 0  # how many files it is inside
    unpacked: list[int] = field(default_factory=lambda: [0])  # bytes so far, shared by all the files inside one

    @cached_property
    def text(self) -> str:
        """The bytes as text, in whatever encoding they were saved."""
        if len(self.data) > MAX_TEXT_BYTES:
            raise UnreadableError("too_large", f"it is over {MAX_TEXT_BYTES >> 20} MB of text")
        return decode(self.data, self.charset)


class Reader(Protocol):
    """Reads one format. Subclass it, and name the class in the `evidencekit.readers` entry points.

        class Subtitles(Reader):
            suffixes = (".srt",)

            def read(self, file: RawFile) -> Document:
                return Document(file.url, "", [Block("text", file.text)])

    Whatever `read` raises becomes that file's reason for being unread.
    """

    suffixes: ClassVar[tuple[str, ...]]
    media_types: ClassVar[tuple[str, ...]] = ()
    version: ClassVar[int] = 1  # raise it when `read` changes: what it read before is then read again

    def read(self, file: RawFile) -> Document:
        """Return the file's text as blocks. With an empty title, the file's name is used."""


READERS: Registry[type[Reader]] = Registry(
    "evidencekit.readers",
    {
        "html": "evidencekit.documents.built_in:Html",
        "markdown": "evidencekit.documents.built_in:Markdown",
        "text": "evidencekit.documents.built_in:PlainText",
        "rst": "evidencekit.documents.built_in:RestructuredText",
        "pdf": "evidencekit.documents.built_in:Pdf",
        "docx": "evidencekit.documents.built_in:Word",
        "xlsx": "evidencekit.documents.built_in:Excel",
        "csv": "evidencekit.documents.built_in:Csv",
        "xls": "evidencekit.documents.built_in:OldExcel",
        "pptx": "evidencekit.documents.built_in:PowerPoint",
        "doc": "evidencekit.documents.built_in:OldWord",
        "ppt": "evidencekit.documents.built_in:OldPowerPoint",
        "rtf": "evidencekit.documents.built_in:RichText",
        "opendocument": "evidencekit.documents.built_in:OpenDocument",
        "ods": "evidencekit.documents.built_in:OpenDocumentSheet",
        "epub": "evidencekit.documents.built_in:Epub",
        "zip": "evidencekit.documents.built_in:Zip",
        "eml": "evidencekit.documents.built_in:Mail",
        "mbox": "evidencekit.documents.built_in:Mailbox",
        "msg": "evidencekit.documents.built_in:Outlook",
        "mhtml": "evidencekit.documents.built_in:SavedPage",
        "notebook": "evidencekit.documents.built_in:Notebook",
        "code": "evidencekit.documents.built_in:SourceCode",
        "image": "evidencekit.documents.built_in:Picture",
    },
)


@cache
def known_suffixes() -> dict[str, str]:
    """Return each suffix that can be read, with the name of its reader."""
    return {suffix: name for name, reader in READERS.loaded.items() for suffix in reader.suffixes}


def format_of(name: str) -> str | None:
    """Return the name of the reader for a file name. A double suffix such as .rst.txt goes first."""
    suffixes = PurePosixPath(name.lower().removesuffix(".gz")).suffixes
    known = known_suffixes()
    return known.get("".join(suffixes[-2:])) or known.get("".join(suffixes[-1:]))


def format_of_media_type(media_type: str) -> str | None:
    """Return the name of the reader for a server's Content-Type."""
    named = [name for name, reader in READERS.loaded.items() if media_type in reader.media_types]
    return named[-1] if named else None


def file_name(url: str) -> str:
    """Return the last part of an address's path."""
    return PurePosixPath(unquote(urlsplit(url).path)).name


def edition(url: str) -> str:
    """Name the readers, with their versions, that could read this address today."""
    kind = format_of(file_name(url))
    names = [kind] if kind else list(READERS.loaded)
    return " ".join(map(_edition_of, names))


def _edition_of(name: str) -> str:
    reader = READERS.loaded[name]
    is_built_in = reader.__module__.startswith("evidencekit.")
    return f"{name if is_built_in else reader.__module__}/{reader.version}"
