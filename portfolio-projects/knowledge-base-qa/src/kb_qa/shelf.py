"""Which documents there are: listing them, naming them, gathering them in collections, and deleting them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import one_line
from evidencekit.retrieval.folder_sync import is_under
from evidencekit.retrieval.index import PassageIndex
from kb_qa.records import Scope, source_of
from kb_qa.store import Repository

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Shelf:
    """The documents of one knowledge base. `uploads` is the folder that it keeps its own copies in."""

    store: Repository
    index: PassageIndex
    uploads: Path

    def documents(self) -> list[dict[str, Any]]:
        """List every file, with what went wrong in reading it."""
        members = self.store.collections()
        ours = self.store.uploads()
        listed = []
        for key, entry in sorted(self.index.entries().items()):
            path = Path(source_of(key))
            listed.append(
                {
                    "source": str(path),
                    "passages": entry.passages,
                    "problem": str(entry.problem) if entry.problem else None,
                    "uploaded": path in ours,
                    "collections": [name for name, paths in members.items() if any(map(path.is_relative_to, paths))],
                }
            )
        return listed

    def named(self, name: str) -> list[Path]:
        """Return the documents that have this file name."""
        paths = (Path(source_of(key)) for key in self.index.entries())
        sent_as = self.store.uploads()
        return sorted(path for path in paths if name in (path.name, sent_as.get(path)))

    def find(self, given: str | Path) -> Path:
        """Return the file or folder that a path, or the name shown for a document, stands for."""
        if not str(given).strip() or "\0" in str(given):
            raise UsageError("give a document's name or path")
        keys = self.index.entries()
        roots = self.store.roots()
        for path in _spellings(Path(given)):
            if any(is_under(key, path) for key in keys) or any(root.is_relative_to(path) for root in roots):
                return path
        return self.by_name(str(given))

    def by_name(self, given: str) -> Path:
        """Return the one document that has this name."""
        namesakes = self.named(given)
        if len(namesakes) > 1:
            raise UsageError(f"several documents are named {given}; give one of {', '.join(map(str, namesakes))}")
        if not namesakes:
            raise NotFoundError(f"nothing under {given} is in the knowledge base")
        return namesakes[0]

    def forget(self, given: str | Path) -> int:
        """Take a file or a folder out for good, with the answers that quote it. Only our own copies are deleted."""
        root = self.find(given)
        ours = [path for path in self.store.uploads() if path.is_relative_to(root)]
        spared = [] if root.is_relative_to(self.uploads) else ours  # a folder that only happens to hold our home
        keys = {key for key in self.index.entries() if is_under(key, root)} - {path.as_uri() for path in spared}
        self.store.forget(root, spared)
        for path in set(ours) - set(spared):
            path.unlink(missing_ok=True)
        self.store.withdraw_answers(root, spared)
        self.index.remove(keys)
        return len(keys)

    def collections(self) -> list[dict[str, Any]]:
        """List the collections, with how many documents each has."""
        names = [name for document in self.documents() for name in document["collections"]]
        return [{"name": name, "documents": names.count(name)} for name in self.store.collections()]

    def collect(self, name: str, given: list[str]) -> None:
        """Put files or folders into a collection. A folder brings along the files that come to be in it."""
        self.store.collect(collection_name(name), [self.find(each) for each in given])

    def take_out(self, name: str, given: list[str]) -> None:
        """Take files or folders out of a collection; with none, remove it. No document is deleted."""
        members = self._members(name)
        paths = [self.find(each) for each in given]
        for path in paths:
            if path not in members:
                folders = [member for member in members if path.is_relative_to(member)]
                reason = f"it is in it through the folder {folders[0]}; take that out" if folders else "it is not in it"
                raise UsageError(f"{path.name} cannot be taken out of {name}: {reason}")
        self.store.take_out(name, paths or members)

    def _members(self, name: str) -> list[Path]:
        members = self.store.collections().get(name)
        if members is None:
            raise NotFoundError(f"there is no collection named {name}")
        return members

    def _chosen(self, given: list[str]) -> list[Path]:
        """A conversation outlives some of its documents, so a path that has been forgotten is no error."""
        gone = set(map(str, self.store.forgotten()))
        return [Path(each) if each in gone else self.find(each) for each in given]

    def view(self, scope: Scope) -> PassageIndex:
        """Return the index as far as a question is limited to it."""
        if not scope.collection and not scope.documents:
            return self.index
        keys = set(self.index.entries())
        for paths in (scope.collection and self._members(scope.collection), self._chosen(scope.documents)):
            if paths:
                keys = {key for key in keys if any(is_under(key, Path(path)) for path in paths)}
        view = self.index.only(keys)
        if not view.size():
            raise UsageError("the chosen documents hold no text that could be read")
        return view


def collection_name(given: str) -> str:
    """Check a collection's name."""
    name = one_line(given)
    if not 0 < len(name) <= _LONGEST_NAME:
        raise UsageError(f"a collection needs a name, of at most {_LONGEST_NAME} characters")
    return name


def _spellings(path: Path) -> list[Path]:
    """A link inside an ingested folder is known by its own path, and not by its target's."""
    try:
        return [path.expanduser().absolute(), path.expanduser().resolve()]
    except (OSError, RuntimeError, ValueError):
        return []
