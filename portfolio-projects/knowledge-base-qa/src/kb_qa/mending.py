"""Before an index is first used, read again whatever it has lost, and whatever an older reader read."""

import logging
import threading
from pathlib import Path

from evidencekit.documents import read_file
from kb_qa.ingesting import Ingestion

log = logging.getLogger(__name__)


class Mender:
    """Damage is found as the index is opened, and readers change only with an upgrade, so once is enough."""

    def __init__(self, ingestion: Ingestion, home: Path) -> None:
        self._ingestion = ingestion
        self._turn = threading.Lock()
        self._is_done = False
        # A file remembers the loss, since whatever is added next would hide it.
        self._lost = home / "index-lost"
        store, index = ingestion.store, ingestion.index
        if not index.is_shared and index.is_new() and set(store.roots()) - set(store.unfinished()):
            self._lost.touch()

    def mend(self) -> None:
        """Do what is needed, if that has not been done."""
        with self._turn:
            if self._is_done:
                return
            ingestion = self._ingestion
            ingestion.index.refresh()
            if self._lost.exists():
                log.warning("The index was damaged or lost, so it is being rebuilt from what was ingested.")
                for _ in ingestion.steps(ingestion.store.roots(), read_file, reindex=False):
                    pass  # nobody is shown this progress
                self._lost.unlink(missing_ok=True)
            ingestion.reread_outdated()
            self._is_done = True
