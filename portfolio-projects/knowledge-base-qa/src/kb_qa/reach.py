"""The one place that decides which documents someone may see. All searching goes through the view that it gives."""

import re
from dataclasses import dataclass
from pathlib import Path

from evidencekit.core.ownership import OPERATOR
from evidencekit.retrieval.folder_sync import is_under
from evidencekit.retrieval.index import PassageIndex
from evidencekit.team.roles import GUEST, User
from evidencekit.team.team import Team
from kb_qa.files import Files
from kb_qa.store import Repository

_ACCOUNTS_FOLDER = re.compile(r"/uploads-of/([0-9a-f]{16})(?:/|$)")  # wherever it is: a home can be moved


@dataclass(frozen=True)
class Reach:
    """A user's own documents, the collections that are shared with them, and the folders that their role may read."""

    user: User
    team: Team
    index: PassageIndex  # everyone's
    files: Files

    def owner_of(self, key: str) -> str:
        """Return whose a document is. An account's are in its folder of uploads, and all others are the operator's."""
        found = _ACCOUNTS_FOLDER.search(key)
        return found[1] if found else OPERATOR

    def owns(self, path: Path) -> bool:
        """Say whether a file or a folder is the user's own."""
        return path.is_absolute() and ".." not in path.parts and self.owner_of(path.as_uri()) == self.user.id

    def own(self) -> PassageIndex:
        """Return the index as far as it is the user's own."""
        self.index.refresh()
        if self._is_alone():
            return self.index
        return self.index.only(self._of(self.user.id, self.index.all_keys()))

    def visible(self) -> PassageIndex:
        """Return the index as far as the user may read it."""
        self.index.refresh()
        if self._is_alone():
            return self.index
        keys = self.index.all_keys()
        own = self._of(self.user.id, keys)
        return self.index.only(own.union(self._in_folders_of_role(keys), *self.shared_collections().values()))

    def shared_collections(self) -> dict[str, set[str]]:
        """Return the documents of each collection that is shared with the user, under "NAME (OWNER)"."""
        shares = self.team.shares.received(self.user, "collection")
        keys = self.index.all_keys() if shares else set()
        found = {}
        for share in shares:
            store = Repository(self.team.database.acting_for(share.giver.id))
            members = store.collections().get(share.thing.name, [])
            found[f"{share.thing.name} ({share.giver.name})"] = under(self._of(share.giver.id, keys), members)
        return found

    def _is_alone(self) -> bool:
        """The folder counts too: accounts' documents stay theirs even if the accounts are lost."""
        return not (self.user.has_account or self.team.users.exist() or self.files.of_accounts.exists())

    def _of(self, owner: str, keys: set[str]) -> set[str]:
        return {key for key in keys if self.owner_of(key) == owner}

    def _in_folders_of_role(self, keys: set[str]) -> set[str]:
        rights = None if self.user == GUEST else self.team.rights.chosen(self.user.role)
        return under(self._of(OPERATOR, keys), [Path(folder) for folder in rights.folders]) if rights else set()


def under(keys: set[str], paths: list[Path]) -> set[str]:
    """Return the keys that are these files, or are in these folders."""
    return {key for key in keys if any(is_under(key, path) for path in paths)}
