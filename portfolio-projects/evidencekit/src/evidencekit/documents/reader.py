"""Choose a reader for some bytes, and turn whatever goes wrong into a named reason."""

import re
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from evidencekit.documents.decoding import decode
from evidencekit.documents.limits import MAX_LINES, at_most
from evidencekit.documents.model import Document
from evidencekit.documents.ocr import read_image
from evidencekit.documents.sheets import read_csv, read_xlsx
from evidencekit.documents.word import read_docx
from evidencekit.outcomes import Failure, UnreadableError
from evidencekit.text import clip, printable

MAX_FILE_BYTES = 100 * 2**20
MAX_TEXT_BYTES = 20 * 2**20
SUFFIXES = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "text"),
    ".rst": "rst",
    ".pdf": "pdf",
    ".docx": "docx",
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"), "image"),
}
_MEDIA_TYPES = {"text/html": "html", "application/xhtml+xml": "html", "text/markdown": "markdown", "text/csv": "csv"}
_BINARY_READERS = {"docx": read_docx, "xlsx": read_xlsx, "image": read_image}
_LOOKS_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)", re.I)


def format_of(name: str) -> str | None:
    name = name.lower().removesuffix(".gz")
    return "rst" if name.endswith(".rst.txt") else SUFFIXES.get(PurePosixPath(name).suffix)


def read_file(path: Path) -> Document | Failure:
    try:
        if not path.is_file():
            return Failure("not_found", "there is no such file")
        if path.stat().st_size > MAX_FILE_BYTES:
            return Failure("too_large", f"it is over {MAX_FILE_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        return Failure("unreadable", error.strerror or str(error))
    return read_bytes(data, path.absolute().as_uri())


def read_bytes(data: bytes, url: str, media_type: str = "", charset: str | None = None) -> Document | Failure:
    name = PurePosixPath(unquote(urlsplit(url).path)).name
    try:
        document = _read(_gunzip(data), url, _MEDIA_TYPES.get(media_type) or format_of(name), charset)
    except UnreadableError as error:
        return error.failure
    except MemoryError:
        return Failure("too_large", "there is not enough memory to read it")
    except Exception as error:  # a boundary: one malformed file must not stop a whole folder
        return Failure("corrupt", clip(f"{type(error).__name__}: {error}", 200))
    if not document.blocks and not document.traits:
        return Failure("empty", "it holds no text")
    document.title = clip(document.title or printable(name) or urlsplit(url).netloc, 200)
    return document


def _gunzip(data: bytes) -> bytes:
    if not data.startswith(b"\x1f\x8b"):
        return data
    plain = zlib.decompressobj(31).decompress(data, MAX_FILE_BYTES + 1)
    if len(plain) > MAX_FILE_BYTES:
        raise UnreadableError("too_large", f"it unpacks to over {MAX_FILE_BYTES >> 20} MB")
    return plain


def _read(data: bytes, url: str, kind: str | None, charset: str | None) -> Document:
    if kind == "pdf" or data.startswith(b"%PDF-"):
        from evidencekit.documents.pdf import read_pdf

        return read_pdf(data, url)
    if kind in _BINARY_READERS:
        return _BINARY_READERS[kind](data, url)
    if len(data) > MAX_TEXT_BYTES:
        raise UnreadableError("too_large", f"it is over {MAX_TEXT_BYTES >> 20} MB of text")
    source = decode(data, charset)
    if kind == "html" or (kind is None and _LOOKS_HTML.match(source)):
        from evidencekit.documents.html import read_html

        return read_html(source, url)
    if kind == "csv":
        return read_csv(source, url)
    at_most(MAX_LINES, source.count("\n"), "lines")
    if kind == "markdown":
        from evidencekit.documents.markdown import read_markdown

        return read_markdown(source, url)
    from evidencekit.documents.plain import read_plain

    return read_plain(source, url, rst=kind == "rst")
