"""A report and the text that it cites in one ZIP file, which `verify` can check on any machine.

report.md                the report
result.json              its claims and evidence, as data
snapshots/SHA256.txt     the whole text of each cited document
"""

import io
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from evidencekit.core.outcomes import UsageError
from evidencekit.documents.archive import MAX_UNPACKED
from research_assistant.domain.result import Result

_REPORT = "report.md"
_RESULT = "result.json"
_SNAPSHOTS = "snapshots/"
_UNREADABLE_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)


@dataclass(frozen=True)
class Bundle:
    """What a bundle holds. Whoever sent it could have written any of this."""

    markdown: str
    result: Result
    snapshots: dict[str, str]  # by the digest that each is filed under


def pack(result: Result, snapshot: Callable[[str], str | None]) -> bytes:
    """Return the bundle of a result. `snapshot` gives the text that has a digest."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_REPORT, result.markdown)
        archive.writestr(_RESULT, _for_others(result).model_dump_json(indent=1))
        for sha256, url in {item.sha256: item.url for item in result.evidence}.items():
            text = snapshot(sha256)
            if text is None:
                raise UsageError(f"the snapshot of {url} is missing from this RESEARCH_HOME; `rerun` reads it again")
            archive.writestr(f"{_SNAPSHOTS}{sha256}.txt", text.encode("utf-8", "replace"))
    return packed.getvalue()


def _for_others(result: Result) -> Result:
    """Leave out what only this machine needs. A webhook's address is often its secret."""
    evidence = [replace(item, screenshot=None, snapshot="") for item in result.evidence]
    return result.model_copy(update={"report_path": None, "publication": None, "nearest": [], "evidence": evidence})


def is_bundle(path: Path) -> bool:
    """Say whether a file is meant as one."""
    try:
        with path.open("rb") as file:
            return file.read(2) == b"PK"  # as even a damaged archive begins
    except OSError:
        return False


def unpack(path: Path) -> Bundle:
    """Read a bundle into memory, or raise `UsageError`. Nothing is extracted to the disk."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, path)
    except _UNREADABLE_ZIP as error:
        raise UsageError(f"{path} could not be read as a ZIP file ({error})") from None
    except ValueError:
        raise UsageError(f"{path} is damaged, or was exported by a newer release") from None


def _read(archive: zipfile.ZipFile, path: Path) -> Bundle:
    names = archive.namelist()
    if _REPORT not in names or _RESULT not in names:
        raise UsageError(f"{path} is not a bundle from `export`. To audit any other report, use `check`")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
        raise UsageError(f"{path} unpacks to over {MAX_UNPACKED >> 20} MB")
    snapshots = {Path(name).stem: archive.read(name).decode() for name in names if name.startswith(_SNAPSHOTS)}
    return Bundle(archive.read(_REPORT).decode(), Result.model_validate_json(archive.read(_RESULT)), snapshots)
