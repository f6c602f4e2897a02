"""Two views compared item by item: added, edited, removed. Order and noise do not count."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher

from evidencekit.language.terms import terms, words
from research_assistant.ambient.items import View
from research_assistant.ambient.model import Change, Item
from research_assistant.ambient.noise import denoise, essence, unordered

_SHORT = 1000  # characters
_MOST_PAIRS = 1_000_000  # past this, a rewrite is reported as removals and additions


def compare(old: View, new: View, ignore: Sequence[str] = ()) -> list[Change]:
    patterns = [re.compile(pattern) for pattern in ignore]
    meanings: dict[str, str] = {}

    def meaning(text: str) -> str:
        if text not in meanings:
            meanings[text] = essence(unordered(denoise(text, patterns)))
        return meanings[text]

    gone, come = list(old.items), list(new.items)
    _match(gone, come, lambda item: (item.context, item.text))
    _match(gone, come, lambda item: (meaning(item.context), meaning(item.text)))
    # Under a renamed heading an item is the same item. Under another heading that existed before, it has moved.
    lasting = {item.context for item in old.items} & {item.context for item in new.items}
    _match(gone, come, lambda item: None if item.context in lasting else meaning(item.text))
    gone, come = ([item for item in items if meaning(item.text)] for items in (gone, come))
    edits: list[tuple[Item, Item]] = []
    if new.rolling:
        for prefix in ("id:", "link:", "body:", "date:"):
            edits += _match(gone, come, _unique_key(prefix, old, new))
        gone = _not_rolled_off(gone, old.items)
    edits += _similar(gone, come)
    changes = [Change(was.text, now.text, now.context) for was, now in edits]
    changes += [Change("", item.text, item.context) for item in come]
    return changes + [Change(item.text, "", item.context) for item in gone]


def is_stand_in(old: View, new: View, changes: list[Change], topic: str) -> bool:
    """A mere notice, sharing nothing with the full page before it or with the topic: an unknown wall, a parked domain."""
    if new.rolling or len(new.text) > min(_SHORT, len(old.text) / 4) or set(old.items) & set(new.items):
        return False
    retitled = old.title != new.title and not words(old.title) & words(new.title)
    on_topic = words(topic) & words(f"{new.title} {new.text}")
    return retitled and not on_topic and all(change.kind != "edited" for change in changes)


def _match(gone: list[Item], come: list[Item], key: Callable[[Item], Hashable]) -> list[tuple[Item, Item]]:
    """Take the items that share a key out of both lists."""
    waiting = defaultdict(list)
    for at in reversed(range(len(gone))):
        waiting[key(gone[at])].append(at)
    waiting.pop(None, None)
    pairs = [(waiting[name].pop(), at) for at, item in enumerate(come) if waiting.get(name := key(item))]
    return _take(gone, come, pairs)


def _take(gone: list[Item], come: list[Item], pairs: list[tuple[int, int]]) -> list[tuple[Item, Item]]:
    taken = [(gone[was], come[now]) for was, now in pairs]
    for items, used in ((gone, {was for was, _ in pairs}), (come, {now for _, now in pairs})):
        items[:] = [item for at, item in enumerate(items) if at not in used]
    return taken


def _unique_key(prefix: str, *views: View) -> Callable[[Item], Hashable]:
    """A link or a date that several entries share identifies none of them."""
    shared: set[str] = set()
    for view in views:
        seen: set[str] = set()
        for key in (key for item in view.items for key in item.keys):
            (shared if key in seen else seen).add(key)
    return lambda item: next((key for key in item.keys if key.startswith(prefix) and key not in shared), None)


def _not_rolled_off(gone: list[Item], before: list[Item]) -> list[Item]:
    """An entry was removed only if an older one is still there."""
    newest_first = sorted(before, key=lambda item: item.date, reverse=True) if all(i.date for i in before) else before
    missing = set(gone)
    last_kept = max((at for at, item in enumerate(newest_first) if item not in missing), default=-1)
    return [item for item in newest_first[: max(last_kept, 0)] if item in missing]


def _similar(gone: list[Item], come: list[Item]) -> list[tuple[Item, Item]]:
    if len(gone) * len(come) > _MOST_PAIRS:
        return []

    def traits(item: Item) -> tuple[set[str], str]:
        label = re.match(r"[^:：]{1,40}[:：]", item.text)
        said = {term for term in terms(item.text) if not term[0].isdigit()}
        return said or {""}, label.group() if label else ""

    scored = []
    news = [traits(item) for item in come]
    for was, (old_words, old_label) in enumerate(map(traits, gone)):
        for now, (new_words, new_label) in enumerate(news):
            score = 2 * len(old_words & new_words) / (len(old_words) + len(new_words))
            score = max(score, 0.6) if old_label and old_label == new_label else score
            if score < 0.45 and len(gone) * len(come) <= 400:  # a short sentence may share no whole word
                score = 0.5 * (SequenceMatcher(None, gone[was].text[:200], come[now].text[:200]).ratio() > 0.8)
            if score >= 0.45:
                scored.append((-score - 0.3 * (gone[was].context == come[now].context), was, now))
    pairs: dict[int, int] = {}
    claimed = set()
    for _, was, now in sorted(scored):
        if was not in pairs and now not in claimed:
            pairs[was] = now
            claimed.add(now)
    return _take(gone, come, sorted(pairs.items(), key=lambda pair: pair[1]))
