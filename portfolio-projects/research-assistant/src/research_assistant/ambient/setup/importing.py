"""Read other programs' lists of watches: OPML, changedetection.io's backup or data folder, and urlwatch's jobs."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import UnreadableError, UsageError
from evidencekit.documents.formats import MAX_TEXT_BYTES
from research_assistant.ambient.setup import changedetection, urlwatch
from research_assistant.ambient.setup.imported import Imported
from research_assistant.ambient.setup.opml import read_opml

_MOST_UNPACKED = 10 * MAX_TEXT_BYTES
# A RuntimeError is a ZIP with a password or an unknown method, or nesting that is too deep.
_UNREADABLE = (
    *(UnreadableError, yaml.YAMLError, zipfile.BadZipFile, zlib.error),
    *(OSError, EOFError, ValueError, RuntimeError),
)


def read_watches(data: bytes) -> list[Imported]:
    """Read a file of any of the three kinds, or raise `UsageError`."""
    with _refusing_bad_files():
        if data.startswith(b"PK"):
            return changedetection.watches_in(_files_in_backup(data))
        text = decode(data, None).lstrip()
        if text.startswith("<"):
            return [Imported(fields) for fields in read_opml(data)]
        if text.startswith("{") and '"watching"' in text:
            return changedetection.watches_in({"url-watches.json": data})
        jobs = [job for job in yaml.safe_load_all(text) if job is not None]
        if not jobs or not all(map(urlwatch.is_a_job, jobs)):
            raise UsageError("this is neither OPML, nor changedetection.io's backup, nor urlwatch's urls.yaml")
        return [urlwatch.watch_of(job) for job in jobs]


def read_folder(folder: Path) -> list[Imported]:
    """Read changedetection.io's data folder."""
    paths = sorted([*folder.glob("*.json"), *folder.glob("*/*.json")])
    with _refusing_bad_files():
        wanted = [path for path in paths if path.name in changedetection.FILES]
        return changedetection.watches_in({path.relative_to(folder).as_posix(): path.read_bytes() for path in wanted})


@contextmanager
def _refusing_bad_files() -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except _UNREADABLE as error:
        raise UsageError(f"the file cannot be read: {error}") from None
    except (AttributeError, TypeError, KeyError) as error:
        raise UsageError(f"a setting in the file has a form that its program never writes ({error})") from None


def _files_in_backup(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        wanted = [each for each in archive.infolist() if Path(each.filename).name in changedetection.FILES]
        if sum(each.file_size for each in wanted) > _MOST_UNPACKED:
            raise UsageError(f"its settings unpack to over {_MOST_UNPACKED >> 20} MB")
        return {each.filename: archive.read(each) for each in wanted}
