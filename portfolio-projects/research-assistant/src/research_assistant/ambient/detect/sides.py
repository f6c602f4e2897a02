"""Turn what was fetched into a version that can be compared."""

import asyncio
from dataclasses import replace
from pathlib import Path

from evidencekit.core.outcomes import Failure
from research_assistant.ambient.detect.folders import FOLDER, with_contents
from research_assistant.ambient.detect.items import view_of
from research_assistant.ambient.detect.watcher import Watcher, capture_file, with_earlier_results
from research_assistant.ambient.requests import Side
from research_assistant.domain.watch import Capture, View, Watch, WatchSpec


def side_of(capture: Capture, spec: WatchSpec) -> Side | Failure:
    """Read a capture as the watch asks."""
    view = view_of(capture, spec)
    return view if isinstance(view, Failure) else Side(capture, view)


async def newest_side(watcher: Watcher, watch: Watch, capture: Capture, earlier: Capture | None) -> Side | Failure:
    """Read a fresh capture. A search and a folder build on the one before, and a mere shell goes to the browser."""
    spec = watch.spec
    if earlier and spec.kind == "search":
        capture = replace(capture, body=with_earlier_results(capture, earlier))
    if capture.media_type == FOLDER:
        capture = await asyncio.to_thread(with_contents, capture, earlier, lambda name: _file_view(spec, name))
    side = await asyncio.to_thread(side_of, capture, spec)
    is_shell = isinstance(side, Failure) and side.reason == "needs_browser"
    if not is_shell or capture.via != "http":
        return side
    rendered = await watcher.rendered(watch)
    return rendered if isinstance(rendered, Failure) else await asyncio.to_thread(side_of, rendered, spec)


def _file_view(spec: WatchSpec, name: str) -> View | Failure:
    path = Path(spec.target, name).resolve()
    if not path.is_relative_to(spec.target):
        return Failure("blocked", "it links out of the folder")
    capture = capture_file(path, "")
    return capture if isinstance(capture, Failure) else view_of(capture, spec)
