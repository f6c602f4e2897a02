"""Looking back on a watch: its versions side by side, its values over time, and the user's corrections."""

from dataclasses import asdict
from typing import Any

from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import Failure, NotFoundError, UsageError
from research_assistant.ambient.detect.excerpts import headline
from research_assistant.ambient.detect.items import view_of
from research_assistant.ambient.detect.side_by_side import side_by_side
from research_assistant.ambient.grade.corrections import changes_meant
from research_assistant.domain.watch import Correction, Opinion, Shift, View, Watch
from research_assistant.services.ambient import AmbientService
from research_assistant.services.intake import locate

MOST_CORRECTIONS = 200  # of one watch
_MOST_ROWS = 20_000  # of one comparison


class WatchReview:
    """Each method returns what `--json` and the API give. `readable` marks a remote caller."""

    def __init__(self, ambient: AmbientService, readable: list[str] | None = None) -> None:
        self._readable = readable
        self._ambient = ambient
        self._history = ambient.research.uow.watch_history

    def versions(self, name: str) -> list[dict[str, Any]]:
        """Return the versions of a watch's source that are kept, the oldest first."""
        seen = self._history.versions(self._ambient.watch(name))
        return [{"version": number, "at": at} for number, at in seen.items()]

    def compared(self, name: str, old: int | None, new: int | None, *, whole: bool = False) -> dict[str, Any]:
        """Return two versions side by side: by default the latest, and the one before it."""
        watch = self._ambient.watch(name)
        if whole and watch.spec.kind != "search":
            locate(watch.spec.target, self._readable)  # a caller sees a file's changes, but not all of it
        numbers = list(self._history.versions(watch))
        if not numbers:
            raise UsageError(f"{name} has not been looked at yet; `watch check` does that")
        new = numbers[-1] if new is None else new
        old = max((number for number in numbers if number < new), default=new) if old is None else old
        rows = side_by_side(self._view(watch, old), self._view(watch, new), whole=whole)
        listed = [asdict(row) for row in rows[:_MOST_ROWS]]
        return {"old": old, "new": new, "rows": listed, "unlisted": len(rows) - len(listed)}

    def _view(self, watch: Watch, number: int) -> View:
        view = view_of(self._history.capture(watch, number), watch.spec)
        if isinstance(view, Failure):
            raise UsageError(f"version {number} cannot be read as the watch is now set ({view})")
        return view

    def values(self, name: str) -> list[dict[str, Any]]:
        """Return each value that a watch follows, with a point for every time that it changed."""
        series: dict[tuple[str, str], list[dict[str, Any]]] = {}
        for reading in self._history.readings(self._ambient.watch(name)):
            point = {"at": reading.at, "shown": reading.shown, "amount": reading.amount}
            series.setdefault((reading.label, reading.measure), []).append(point)
        return [{"label": label, "measure": measure, "points": points} for (label, measure), points in series.items()]

    def corrections(self, name: str) -> list[dict[str, Any]]:
        """Return what a watch has been told, the oldest first."""
        return [_described(name, each) for each in self._history.corrections(self._ambient.watch(name))]

    def correct_item(self, item: int, opinion: Opinion | None) -> dict[str, Any]:
        """Give an opinion of an inbox item, or with None take it back."""
        message = self._ambient.inbox.get(item)
        watch = self._ambient.watch(message.watch) if message.watch and message.run_id else None
        shift = self._ambient.store.shift_of_run(watch, message.run_id) if watch else None
        if watch is None or shift is None:
            raise UsageError(f"inbox item {item} does not tell of a change, so there is nothing to learn from it")
        return self._correct(watch, shift, opinion, item, None)

    def correct_shift(
        self, name: str, shift: int, opinion: Opinion | None, change: int | None = None
    ) -> dict[str, Any]:
        """The same for any shift in the history, even one of noise; with `change`, for one of its changes, from 1."""
        watch = self._ambient.watch(name)
        return self._correct(watch, self._ambient.store.shift(watch, shift), opinion, 0, change)

    def _correct(
        self, watch: Watch, shift: Shift, opinion: Opinion | None, item: int, change: int | None
    ) -> dict[str, Any]:
        name = watch.spec.name
        if opinion is None:
            if not self._history.undo(watch, shift.id):
                raise NotFoundError(f"shift {shift.id} of {name} has been given no opinion to undo")
            return {"watch": name, "shift": shift.id, "item": item, "opinion": "", "changes": []}
        if not shift.changes:
            raise UsageError(f"shift {shift.id} of {name} found no change, so there is nothing to learn from it")
        if change is not None and not 1 <= change <= len(shift.changes):
            raise UsageError(f"shift {shift.id} of {name} lists changes 1 to {len(shift.changes)}")
        if len(self._history.corrections(watch)) >= MOST_CORRECTIONS:
            raise UsageError(f"a watch keeps at most {MOST_CORRECTIONS} opinions; undo some, or give it a condition")
        meant = changes_meant(shift, opinion) if change is None else [shift.changes[change - 1]]
        correction = Correction(opinion, meant, shift.id, item, stamp(self._ambient.clock()))
        self._history.correct(watch, correction)
        return _described(name, correction)


def _described(name: str, correction: Correction) -> dict[str, Any]:
    return {
        "watch": name,
        "shift": correction.shift,
        "item": correction.item,
        "opinion": correction.opinion,
        "at": correction.at,
        "changes": [headline(change) for change in correction.changes],
    }
