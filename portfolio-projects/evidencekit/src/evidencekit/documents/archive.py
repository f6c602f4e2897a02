"""What DOCX and XLSX have in common: they are ZIP files, and need an extra."""

import importlib.util
import io
import zipfile

from evidencekit.core.outcomes import UnreadableError, needs_extra

MAX_UNPACKED = 200 * 2**20


def check_archive(data: bytes, module: str) -> None:
    """Refuse an Office file that is protected, broken or a bomb, or whose parser `module` is not installed."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):  # Office wraps a protected file in its old container
        raise UnreadableError("encrypted", "it has a password, or is in the old Office format; save a plain copy")
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise UnreadableError("corrupt", "it is not an Office file, or is cut short")
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(member.file_size for member in members) > MAX_UNPACKED:
        raise UnreadableError("too_large", f"it unpacks to over {MAX_UNPACKED >> 20} MB")
    if importlib.util.find_spec(module) is None:
        raise UnreadableError("missing_extra", needs_extra("This format", "kb"))
