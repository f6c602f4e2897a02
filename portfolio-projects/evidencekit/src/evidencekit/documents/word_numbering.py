"""Write into a DOCX file's paragraphs the clause numbers that Word would show."""

import re
from dataclasses import dataclass, field

from evidencekit.documents.html_text import Element
from evidencekit.documents.numbering import count_up, numeral

_PLACEHOLDER = re.compile(r"%([1-9])")
_DEEPEST_STYLE = 20


def attribute(element: Element | None, name: str = "val") -> str:
    """Return one of an element's own attributes, in whichever namespace the file has them."""
    if element is None:
        return ""
    namespace = str(element.tag).rpartition("}")[0]
    return element.get(f"{namespace}}}{name}", "")


def _setting(element: Element | None, path: str) -> str:
    return attribute(None if element is None else element.find(path))


@dataclass
class _List:
    levels: dict[int, Element]
    counts: dict[int, int]  # lists of one definition share them
    restarts: dict[int, int] = field(default_factory=dict)  # levels, and where this list starts them again

    def start(self, level: int) -> int:
        return int(_setting(self.levels.get(level), "{*}start") or 1)

    def next_label(self, level: int) -> str:
        if level in self.restarts:
            self.counts[level] = self.restarts.pop(level) - 1
        count_up(self.counts, level, self.start(level))
        rule = self.levels[level]
        if _setting(rule, "{*}numFmt") == "bullet":
            return ""
        is_legal = rule.find("{*}isLgl") is not None

        def number_of(placeholder: re.Match[str]) -> str:
            named = int(placeholder[1]) - 1
            style = "decimal" if is_legal else _setting(self.levels.get(named), "{*}numFmt") or "decimal"
            return numeral(self.counts.setdefault(named, self.start(named)), style)

        return _PLACEHOLDER.sub(number_of, _setting(rule, "{*}lvlText"))


class Clauses:
    """Gives each paragraph's number, when they are asked for in order."""

    def __init__(self, numbering: Element, styles: Element) -> None:
        self._styles = {attribute(style, "styleId"): style for style in styles.iterfind("{*}style")}
        definitions = {
            attribute(definition, "abstractNumId"): _List(_levels(definition), {})
            for definition in numbering.iterfind("{*}abstractNum")
        }
        self._lists: dict[str, _List] = {}
        for use in numbering.iterfind("{*}num"):
            definition = definitions.get(_setting(use, "{*}abstractNumId"), _List({}, {}))
            own = _List(definition.levels | _levels(use), definition.counts)
            for override in use.iterfind("{*}lvlOverride"):
                if start := _setting(override, "{*}startOverride"):
                    own.restarts[int(attribute(override, "ilvl"))] = int(start)
            self._lists[attribute(use, "numId")] = own

    def inherited(self, paragraph: Element, path: str) -> str:
        """Return a paragraph's own setting, or else that of its style or the styles that it is based on."""
        holder: Element | None = paragraph
        for _ in range(_DEEPEST_STYLE):
            if holder is None or (found := _setting(holder, f"{{*}}pPr/{path}")):
                return "" if holder is None else found
            holder = self._styles.get(_setting(holder, "{*}pPr/{*}pStyle") or _setting(holder, "{*}basedOn"))
        return ""

    def label(self, paragraph: Element) -> str:
        """Return the number before a paragraph, or ""."""
        numbered = self._lists.get(self.inherited(paragraph, "{*}numPr/{*}numId"))
        level = int(self.inherited(paragraph, "{*}numPr/{*}ilvl") or 0) if numbered else 0
        return numbered.next_label(level) if numbered and level in numbered.levels else ""


def _levels(holder: Element) -> dict[int, Element]:
    return {int(attribute(level, "ilvl") or 0): level for level in holder.iter("{*}lvl")}
