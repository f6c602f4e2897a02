"""Real histories to replay: those of a data folder, and changelogs that Debian's packages install.

histories.json holds only our labels. A changelog's version N is its head, its entry N and all the older entries.
"""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import UsageError

_DOCUMENTATION = Path("/usr/share/doc")


@dataclass(frozen=True)
class Version:
    name: str
    body: bytes
    label: str | None  # of the change from the version before
    borderline: bool = False


@dataclass(frozen=True)
class History:
    name: str
    group: str
    file_name: str
    topic: str
    versions: list[Version]  # the oldest first


def timelines(root: Path) -> Iterator[History]:
    for path in sorted(root.glob("*/timeline.json")):
        timeline = json.loads(path.read_text("utf-8"))
        versions = [
            Version(
                each["file"], (path.parent / each["file"]).read_bytes(), each["label"], each.get("borderline", False)
            )
            for each in timeline["versions"]
        ]
        yield History(path.parent.name, "timelines", Path(timeline["path"]).name, timeline["topic"], versions)


def changelogs() -> list[History]:
    listed = json.loads(Path(__file__).with_name("histories.json").read_text("utf-8"))["histories"]
    if missing := [each["package"] for each in listed if not _path(each).is_file()]:
        raise UsageError(f"this benchmark reads Debian 12's packages: run  sudo apt-get install {' '.join(missing)}")
    return [_changelog(each) for each in listed]


def _path(listed: dict[str, Any]) -> Path:
    return _DOCUMENTATION / str(listed["package"]) / str(listed["file"])


def _changelog(listed: dict[str, Any]) -> History:
    text = gzip.decompress(_path(listed).read_bytes()).decode()
    starts: dict[str, int] = {}
    for entry in re.finditer(listed["entry"], text, re.M):
        starts.setdefault(entry[1], entry.start())
    head = text[: min(starts.values())]
    versions = []
    for name, label in listed["labels"].items():
        if name not in starts:
            raise UsageError(f"{_path(listed)} has no entry {name}; the labels are for Debian 12")
        body = (head + text[starts[name] :]).encode()
        versions.append(Version(name, body, label.removesuffix("?") or None, label.endswith("?")))
    return History(listed["package"], listed["group"], listed["served_as"], listed["topic"], versions)
