"""Compare a page with its last snapshot, item by item. A look that failed is never an empty change set."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from ambient_lessons.l00.baseline import Item, SourceError, fetch, items_of

Snapshot = dict[str, Item]  # by fingerprint

# Each pattern must match a whole item. Blanking every number would hide prices and deadlines too.
NOISE = re.compile(r"Last updated: \d+ \w+ \d{4}(, \d\d:\d\d UTC)?|[\d,]+ views")
SIMILAR = 0.5  # texts that share at least half their words count as one edited item; a rule of thumb


@dataclass(frozen=True)
class Watch:
    name: str
    url: str
    topic: str
    landmark: str = "Support policy"  # a heading that the real page always has


@dataclass(frozen=True)
class Change:
    section: str
    old: str  # empty for an added item
    new: str  # empty for a removed one

    @property
    def kind(self) -> str:
        if not self.old:
            return "added"
        return "edited" if self.new else "removed"


@dataclass(frozen=True)
class Seen:
    snapshot: Snapshot
    changes: list[Change]


@dataclass(frozen=True)
class Failed:
    """It has no `changes` and no `snapshot`, so it cannot be mistaken for a quiet day or saved as one."""

    reason: str


def fingerprint(item: Item) -> str:
    return hashlib.sha256(f"{item.section}\n{item.text}".encode()).hexdigest()


def snapshot_of(items: Iterable[Item]) -> Snapshot:
    return {fingerprint(item): item for item in items if not NOISE.fullmatch(item.text)}


def likeness(old: Item, new: Item) -> float:
    """Return the share of words that two items have in common, or 0 if they are in different sections."""
    if old.section != new.section:
        return 0
    return SequenceMatcher(None, old.text.split(), new.text.split(), autojunk=False).ratio()


def pair_edits(gone: list[Item], come: list[Item]) -> dict[Item, Item]:
    """Map each new item that looks like an edit to the old item that it replaced."""
    # The closest pairs first, so that a newcomer cannot claim the old text of an item that was edited.
    pairs = sorted(product(gone, come), key=lambda pair: likeness(*pair), reverse=True)
    replaced: dict[Item, Item] = {}
    for old, new in pairs:
        already_paired = new in replaced or old in replaced.values()
        if not already_paired and likeness(old, new) >= SIMILAR:
            replaced[new] = old
    return replaced


def diff(before: Snapshot, after: Snapshot) -> list[Change]:
    """Return the added and edited items, and then the removed ones."""
    gone = [item for key, item in before.items() if key not in after]
    come = [item for key, item in after.items() if key not in before]
    replaced = pair_edits(gone, come)
    changes = []
    for new in come:
        old_text = replaced[new].text if new in replaced else ""
        changes.append(Change(new.section, old_text, new.text))
    for old in gone:
        if old not in replaced.values():
            changes.append(Change(old.section, old.text, ""))
    return changes


def look(watch: Watch, before: Snapshot) -> Seen | Failed:
    """Fetch the page and compare it with `before`. The caller saves the new snapshot."""
    try:
        items = items_of(fetch(watch.url))
    except SourceError as error:
        return Failed(str(error))
    if not any(item.section == watch.landmark for item in items):
        return Failed("not_the_page")
    after = snapshot_of(items)
    return Seen(after, diff(before, after))
