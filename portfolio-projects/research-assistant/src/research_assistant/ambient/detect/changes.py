"""Two views compared exactly: every item that was edited, added, removed or moved. Judging them comes later."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace

from evidencekit.core.evidence import digest
from evidencekit.core.text import clip
from research_assistant.ambient.detect.blocks import BARE
from research_assistant.ambient.detect.excerpts import QUOTABLE, excerpts
from research_assistant.ambient.detect.pairing import Pairing, shape_of
from research_assistant.domain.watch import Change, Item, Listing, View

_ENTRY_KEYS = ("id:", "link:", "body:", "date:")  # the surest first
_NAMED_IN_AN_ORDER = 12  # items


def compare(old: View, new: View) -> list[Change]:
    """Return the edits, the additions, the removals and the new orders. Only a feed's oldest entries go unremarked."""
    return _compare(old.items, new.items, rolling=new.rolling)


def _compare(old: list[Item], new: list[Item], *, rolling: bool = False) -> list[Change]:
    lasting = _lasting_contexts(old, new)
    pairing = paired(old, new, rolling=rolling)
    changes: list[Change] = []
    for was, now in sorted(pairing.pairs.items(), key=lambda pair: pair[1]):
        if _has_moved(old[was], new[now], lasting):
            changes.append(_change(old[was].in_full, new[now].in_full, replace(new[now], context="")))
        changes += _edits(old[was], new[now], before=new[now - 1] if now else None)
    for now in pairing.come:
        changes += [_change("", item.text, item) for item in (new[now], *new[now].parts)]
    gone = _not_rolled_off(pairing.gone, old) if rolling else pairing.gone
    changes += [_change(old[was].text, "", old[was]) for was in gone]
    return changes + _new_orders(pairing, is_alone=not changes and not pairing.gone)


def _lasting_contexts(old: list[Item], new: list[Item]) -> set[str]:
    return {item.context for item in old} & {item.context for item in new}


def paired(old: list[Item], new: list[Item], *, rolling: bool) -> Pairing:
    """Pair off the items of two versions, by the surest signs first."""
    lasting = _lasting_contexts(old, new)
    pairing = Pairing(old, new)
    pairing.by_ends()
    if rolling:
        for prefix in _ENTRY_KEYS:
            pairing.by_unique_key(_key_with(prefix))
    pairing.by_key(lambda item: (item.context, item.text, item.role))
    # Under a renamed heading an item is the same item. A value has no heading whose renaming would be seen.
    pairing.by_key(lambda item: None if item.context in lasting or _is_a_value(item) else (item.text, item.role))
    if rolling:
        return pairing
    pairing.by_unique_key(lambda item: (item.context, item.keys) if item.keys else None)
    pairing.in_renamed_records(lasting)
    pairing.by_shape()
    pairing.by_likeness()
    pairing.by_place()
    pairing.by_key(lambda item: None if _is_a_value(item) else (item.text, item.role))  # under another heading
    return pairing


def _has_moved(old: Item, new: Item, lasting: set[str]) -> bool:
    """Say whether an item now stands under another heading, both headings being in both versions."""
    is_the_same = old.text == new.text and old.role != "link"
    return is_the_same and old.context != new.context and {old.context, new.context} <= lasting


def _is_a_value(item: Item) -> bool:
    return item.role in ("data", "offer")


def _key_with(prefix: str) -> Callable[[Item], Hashable]:
    return lambda item: next((key for key in item.keys if key.startswith(prefix)), None)


def _edits(old: Item, new: Item, before: Item | None) -> Iterator[Change]:
    if old.text != new.text:
        spot = _spot(old, new, before)
        yield from (_change(was, now, new, spot) for was, now in excerpts(old.text, new.text))
    if old.parts != new.parts:
        renamed = [replace(part, context=part.context.replace(old.text, new.text, 1)) for part in old.parts]
        yield from _compare(renamed, list(new.parts))


def _change(was: str, now: str, item: Item, spot: str = "") -> Change:
    return Change(was, now, item.context, item.role, item.listed, item.aside, item.link, spot)


def _spot(old: Item, new: Item, before: Item | None) -> str:
    """A spot is known by its key, or by the words around its figures, or else by what it follows."""
    shape = shape_of(new.text[:QUOTABLE])
    if new.keys:
        name = new.keys[0]
    elif shape == shape_of(old.text[:QUOTABLE]):
        name = shape
    else:
        name = f"after {shape_of(before.text[:QUOTABLE]) if before else ''}"
    return digest(f"{new.context}\n{name}")[:12]


def _not_rolled_off(gone: list[int], before: list[Item]) -> list[int]:
    """An entry was removed only if an older one is still there."""
    newest_first = list(range(len(before)))
    if all(item.date for item in before):
        newest_first.sort(key=lambda at: before[at].date, reverse=True)
    missing = set(gone)
    oldest_kept = max((rank for rank, at in enumerate(newest_first) if at not in missing), default=0)
    return [at for at in newest_first[:oldest_kept] if at in missing]


def _new_orders(pairing: Pairing, *, is_alone: bool) -> list[Change]:
    """Beside other changes, a line that recurs is left out: which of its copies went where is anyone's guess."""
    uses = Counter((item.context, item.text) for item in pairing.new)
    sections: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for was, now in sorted(pairing.pairs.items()):
        item = pairing.new[now]
        if item.role != "link" and (is_alone or uses[item.context, item.text] == 1):
            sections[item.context].append((was, now))
    changes = []
    for context, pairs in sections.items():
        before = [pairing.new[now] for _, now in pairs]
        after = [pairing.new[now] for now in sorted(now for _, now in pairs)]
        changes += _new_order(before, after, context)
    if is_alone and not changes:  # whole records have moved
        before = [_record(item) for item in pairing.old]
        after = [_record(item) for item in pairing.new]
        changes = _new_order(before, after, "")
    return changes


def _record(item: Item) -> Item:
    return replace(item, text=item.in_full, listed="bullet") if _is_a_value(item) else item


def _new_order(before: list[Item], after: list[Item], context: str) -> list[Change]:
    displaced = [at for at, (old, new) in enumerate(zip(before, after, strict=True)) if old.text != new.text]
    if not displaced:
        return []
    stretch = slice(displaced[0], displaced[-1] + 1)
    was, now = (_named(items[stretch]) for items in (before, after))
    moved = [after[at] for at in displaced]
    spot = digest(f"{context}\norder")[:12]
    return [Change(was, now, context, "order", _listing(moved, after[stretch]), moved[0].aside, spot=spot)]


def _named(items: list[Item]) -> str:
    names = [clip(item.text, BARE) for item in items[:_NAMED_IN_AN_ORDER]]
    return " · ".join(names if len(items) <= _NAMED_IN_AN_ORDER else [*names, "…"])


def _listing(moved: list[Item], stretch: list[Item]) -> Listing:
    """Return what kind of list they are, or "" for bare words that swapped places around others, as Yes and No may."""
    if any(item.listed == "numbered" for item in moved):
        return "numbered"
    are_bare = all(item.role in ("text", "data") and not item.listed and len(item.text) <= BARE for item in moved)
    return "" if are_bare and len(moved) < len(stretch) else "bullet"
