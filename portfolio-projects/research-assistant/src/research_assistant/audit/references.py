"""Tell a report's list of references from its text."""

import re
from dataclasses import dataclass, field

from evidencekit.documents.model import Block
from evidencekit.language.wordlists import pattern
from research_assistant.audit.linked_html import written_addresses
from research_assistant.audit.marks import HELD, targets_in

_HEADING = pattern("drafts.references")
_OPENING = re.compile(r"(?:\d{1,4}\. )?[\[【]\^?(?P<bracketed>\d{1,4})[\]】]:?|(?P<bare>\d{1,4})[.)、]?(?= |\D)")


@dataclass
class Parted:
    """A report's text, and what each numbered reference points at."""

    text: list[Block] = field(default_factory=list)
    references: dict[int, str] = field(default_factory=dict)

    def targets(self, number: int) -> list[str]:
        """Return a reference's first link; or, if it has none, its words."""
        entry = self.references.get(number)
        if entry is None:
            return [f"missing:[{number}]"]
        return (targets_in(entry) or written_addresses(entry) or [f"note:{entry.strip()}"])[:1]


def part(blocks: list[Block]) -> Parted:
    """Take out the entries under a heading such as "References", and any others that look just like one."""
    parted = Parted()
    in_references = False
    for block in blocks:
        if _HEADING.fullmatch(block.text.strip()):
            in_references = True
        elif _is_entry(block, in_references):
            parted.references |= _entries(block.text)
        elif block.kind == "heading" or not in_references:
            in_references = False
            parted.text.append(block)
        elif parted.references and block.item is False:  # an entry that goes on in the next block
            parted.references[list(parted.references)[-1]] += f" {block.text}"
    return parted


def _is_entry(block: Block, in_references: bool) -> bool:
    opening = _OPENING.match(block.text)
    if opening is None or (block.kind == "heading" and block.page is None):
        return False
    if in_references or opening["bracketed"]:
        return True
    addresses = written_addresses(block.text)
    ends_with_address = bool(addresses) and block.text.rstrip(". ").endswith(addresses[-1])
    is_only_a_link = not HELD.sub("", block.text[opening.end() :]).strip(". ")
    return ends_with_address or is_only_a_link


def _entries(text: str) -> dict[int, str]:
    """Lines run together into one block, so each entry ends where the next number in order begins."""
    opening = _OPENING.match(text)
    assert opening is not None
    number = int(opening["bracketed"] or opening["bare"])
    rest = text[opening.end() :]
    entries = {}
    while following := re.search(rf"\s(?:[\[【]\^?{number + 1}[\]】]:?|{number + 1}[.)、]?(?= ))", rest):
        entries[number] = rest[: following.start()]
        rest = rest[following.end() :]
        number += 1
    return entries | {number: rest}
