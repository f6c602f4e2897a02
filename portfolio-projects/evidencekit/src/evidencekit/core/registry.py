"""Extension points: a named set of implementations that a plug-in can join."""

import logging
import pkgutil
from collections.abc import Mapping
from functools import cached_property
from typing import Generic, TypeVar

from evidencekit.core.outcomes import UsageError

log = logging.getLogger(__name__)
T = TypeVar("T")


class Registry(Generic[T]):
    """The implementations of one protocol, by name. Each is imported when it is first wanted.

    Built-ins are given as entry points too. A plug-in adds its own in its pyproject.toml:

        [project.entry-points."evidencekit.readers"]
        subtitles = "my_package:SubtitleReader"

    A plug-in that takes a built-in's name replaces it.
    """

    def __init__(self, group: str, built_in: Mapping[str, str]) -> None:
        self.group = group
        self._built_in = built_in

    @cached_property
    def _places(self) -> dict[str, str]:
        from importlib.metadata import entry_points

        installed = {entry.name: entry.value for entry in entry_points(group=self.group)}
        return {**self._built_in, **installed}

    def names(self) -> list[str]:
        """Return every name, the built-in ones first."""
        return list(self._places)

    def get(self, name: str) -> T:
        """Return the implementation of this name, or raise `UsageError`."""
        if name not in self._places:
            raise UsageError(f"{name!r} is not one of {self.group}; choose from {', '.join(self.names())}")
        try:
            found: T = pkgutil.resolve_name(self._places[name])
        except Exception as error:  # a boundary: importing a plug-in runs its code
            log.debug("loading %s failed", self._places[name], exc_info=True)
            raise UsageError(f"the plug-in {name!r} of {self.group} could not be loaded ({error!r})") from None
        return found

    @cached_property
    def loaded(self) -> dict[str, T]:
        """Every implementation that loads. A broken plug-in is named in the log, and stops nothing else."""
        found = {}
        for name in self.names():
            try:
                found[name] = self.get(name)
            except UsageError as error:
                log.warning("%s", error)
        return found
