"""What Word shows of runs that are more than text: formulas, form fields, raised text and symbol fonts."""

from lxml import etree

from evidencekit.documents.archive import local_name
from evidencekit.documents.html_text import Element
from evidencekit.documents.word_numbering import attribute

_BEFORE_A_PART = {"den": "/", "sup": "^", "sub": "_"}
_PRIVATE_USE = 0xF000  # a symbol font's characters may be stored from here


def spell_out_runs(part: Element, word: str) -> None:
    """Rewrite such runs as plain ones. `word` is the file's namespace, in braces."""
    for formula in list(part.iter("{*}oMath")):
        text = _linear(formula)
        formula.clear()
        formula.tag = f"{word}r"
        etree.SubElement(formula, f"{word}t").text = text
    etree.strip_tags(part, "{*}oMathPara")
    for field in list(part.iterfind(".//{*}r/{*}fldChar/{*}ffData")):
        if choice := _choice(field):
            run = etree.Element(f"{word}r")
            etree.SubElement(run, f"{word}t").text = choice
            field.xpath("../..")[0].addprevious(run)
    for look in part.iterfind(".//{*}r/{*}rPr"):
        if attribute(look.find("{*}position"))[:1] in tuple("123456789"):
            etree.SubElement(look, f"{word}vertAlign").set(f"{word}val", "superscript")
        if (font := attribute(look.find("{*}rFonts"), "ascii")).startswith(("Symbol", "Wingdings")):
            for text_element in look.itersiblings("{*}t"):
                text_element.text = "".join(_symbol(font, character) for character in text_element.text or "")


def _linear(element: Element) -> str:
    """Write a formula on one line, as 1/2 + √(16) + 10^6."""
    name = local_name(element)
    if name == "t":
        return element.text or ""
    inner = "".join(map(_linear, element))
    if name == "rad":
        return f"√({inner})"
    if name in ("num", *_BEFORE_A_PART) and inner:
        return _BEFORE_A_PART.get(name, "") + (inner if inner.isalnum() else f"({inner})")
    return f"({inner})" if name == "d" else inner


def _choice(field: Element) -> str:
    """Return what an old form's list or box is set to."""
    if (box := field.find("{*}checkBox")) is not None:
        state = next(box.iter("{*}checked"), box.find("{*}default"))
        return "☒ " if state is not None and attribute(state) not in ("0", "false") else "☐ "
    entries = [attribute(entry) for entry in field.iter("{*}listEntry")]
    chosen = int(attribute(field.find("{*}ddList/{*}result")) or 0)
    return "".join(entries[chosen : chosen + 1])


def _symbol(font: str, character: str) -> str:
    """In the Symbol font, "m" is μ, and a microgram must not become a milligram."""
    from mammoth.docx.dingbats import dingbats

    code = dingbats.get((font, ord(character) % _PRIVATE_USE))
    return chr(code) if code else character
