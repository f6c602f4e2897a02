"""Bytes in, structured text out. Each format has a `Reader`, and a plug-in can add more."""

from evidencekit.documents.formats import RawFile, Reader
from evidencekit.documents.model import Block, Document, Link
from evidencekit.documents.reader import read_bytes, read_file

__all__ = ["Block", "Document", "Link", "RawFile", "Reader", "read_bytes", "read_file"]
