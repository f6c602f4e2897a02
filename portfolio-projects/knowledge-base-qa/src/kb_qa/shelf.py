"""Which documents there are: listing them, naming them, gathering them in collections, and deleting them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import one_line
from evidencekit.retrieval.folder_sync import is_under
from evidencekit.retrieval.index import PassageIndex
from kb_qa.reach import Reach, under
from kb_qa.records import Scope, source_of
from kb_qa.store import Repository

_LONGEST_NAME = 80


@dataclass(frozen=True)
class Shelf:
    """One user's documents. They can read what is in their reach, and change only their own."""

    store: Repository
    reach: Reach

    @property
    def uploads(self) -> Path:
        """The folder that holds our copies of their uploads."""
        return self.reach.files.folder_of(self.reach.user.id)

    def documents(self) -> list[dict[str, Any]]:
        """List every file, with what went wrong in reading it."""
        members = self.store.collections()
        ours = self.store.uploads()
        entries = self.reach.visible().entries()
        shared = self.reach.shared_collections()
        listed = []
        for key, entry in sorted(entries.items()):
            path = Path(source_of(key))
            is_own = self.reach.owner_of(key) == self.reach.user.id
            names = [name for name, paths in members.items() if is_own and any(map(path.is_relative_to, paths))]
            listed.append(
                {
                    "source": str(path),
                    "passages": entry.passages,
                    "problem": str(entry.problem) if entry.problem else None,
                    "uploaded": path in ours,
                    "collections": names + [name for name, keys in shared.items() if key in keys],
                    "is_own": is_own,
                }
            )
        return listed

    def named(self, name: str, among: PassageIndex | None = None) -> list[Path]:
        """Return the documents that have this file name: the user's own, or a view's."""
        paths = (Path(source_of(key)) for key in (among or self.reach.own()).all_keys())
        sent_as = self.store.uploads()
        return sorted(path for path in paths if name in (path.name, sent_as.get(path)))

    def find(self, given: str | Path, among: PassageIndex | None = None) -> Path:
        """Return the file or folder that a path, or the name shown for a document, stands for."""
        if not str(given).strip() or "\0" in str(given):
            raise UsageError("give a document's name or path")
        keys = (among or self.reach.own()).all_keys()
        roots = list(filter(self.reach.owns, self.store.roots()))
        for path in _spellings(Path(given)):
            if any(is_under(key, path) for key in keys) or any(root.is_relative_to(path) for root in roots):
                return path
        return self.by_name(str(given), among)

    def by_name(self, given: str, among: PassageIndex | None = None) -> Path:
        """Return the one document that has this name."""
        namesakes = self.named(given, among)
        if len(namesakes) > 1:
            raise UsageError(f"several documents are named {given}; give one of {', '.join(map(str, namesakes))}")
        if not namesakes:
            raise NotFoundError(f"nothing under {given} is in the knowledge base")
        return namesakes[0]

    def forget(self, given: str | Path) -> int:
        """Take a file or a folder out for good, with the answers that quote it. Only our own copies are deleted."""
        root = self.find(given)
        if not self.reach.owns(root):
            raise UsageError(f"{root} holds more than your own documents; name those")
        ours = [path for path in self.store.uploads() if path.is_relative_to(root)]
        spared = [] if root.is_relative_to(self.uploads) else ours  # a folder that only happens to hold our home
        keys = {key for key in self.reach.own().all_keys() if is_under(key, root)} - {path.as_uri() for path in spared}
        collections = set(self.store.collections())
        self.store.forget(root, spared)
        self._drop_shares(collections)
        for path in set(ours) - set(spared):
            self.reach.files.delete(path)
        self.store.withdraw_answers(root, spared)
        self.reach.index.remove(keys)
        return len(keys)

    def collections(self) -> list[dict[str, Any]]:
        """List the collections, with how many documents each has."""
        names = [name for document in self.documents() for name in document["collections"]]
        known = [*self.store.collections(), *self.reach.shared_collections()]
        return [{"name": name, "documents": names.count(name)} for name in known]

    def _drop_shares(self, earlier: set[str]) -> None:
        """A collection goes with its last document, and a later one of its name must start private."""
        for name in earlier - set(self.store.collections()):
            self.reach.team.shares.drop(self.reach.user.id, "collection", name)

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
        self._drop_shares({name})

    def _members(self, name: str) -> list[Path]:
        members = self.store.collections().get(name)
        if members is None:
            raise NotFoundError(f"there is no collection named {name}")
        return members

    def _in_collection(self, name: str) -> set[str]:
        shared = self.reach.shared_collections()
        if name in shared and name not in self.store.collections():
            return shared[name]
        return under(self.reach.own().all_keys(), self._members(name))

    def _chosen(self, given: list[str], among: PassageIndex) -> list[Path]:
        """A conversation outlives some of its documents, so a path that has been forgotten is no error."""
        gone = {str(path) for path in self.store.forgotten() if self.reach.owns(path)}
        return [Path(each) if each in gone else self.find(each, among) for each in given]

    def view(self, scope: Scope) -> PassageIndex:
        """Return the index as far as the user may read it, and a question is limited to it."""
        visible = self.reach.visible()
        if not scope.collection and not scope.documents:
            return visible
        keys = self._in_collection(scope.collection) if scope.collection else visible.all_keys()
        if scope.documents:
            keys = under(keys, self._chosen(scope.documents, visible))
        view = visible.only(keys)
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
