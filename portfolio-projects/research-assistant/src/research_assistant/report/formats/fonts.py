"""A font for an export to carry, made of just its own characters from the fonts of this computer.

No one font has Chinese, Korean, Polish and the rupee sign. ReportLab and Word also take only TrueType outlines, which
the usual Chinese fonts of Linux and macOS do not have. So the glyphs are drawn again, into one small font.
"""

import io
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts", "$WINDIR/Fonts"),
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)
# How the files of plain sans-serif fonts begin, the most wanted first. All others are tried after them.
_PREFERRED = (
    "liberationsans-regular",
    "arial.",
    "dejavusans.",
    "notosanscjk-regular",
    "msyh.",
    "hiragino sans gb",
    "wqy",
)
_SIMPLIFIED_CHINESE = ("SC", "GB", "CN")  # in the name of the face to take from a collection
_NOT_TO_BE_EMBEDDED = 0x0302  # of a font's fsType: its licence forbids embedding, or embedding a part
_UNITS = 1000  # to the em
_ASCENT, _DESCENT = 930, -230


@dataclass(frozen=True)
class Font:
    """A TrueType font, and the characters that it has."""

    name: str
    data: bytes
    characters: frozenset[str]


def font_for(characters: set[str]) -> Font | None:
    """Make a font of as many of these characters as this computer can draw; None if that is none."""
    drawn: dict[str, tuple[Any, int]] = {}
    for path in _font_files() if characters else []:
        try:
            drawn |= _glyphs(path, characters - drawn.keys())
        except Exception:  # a boundary: one broken font must not stop an export
            log.info("the font %s could not be used", path, exc_info=True)
        if characters <= drawn.keys():
            break
    return _built(drawn) if drawn else None


def _font_files() -> list[Path]:
    def rank(path: Path) -> tuple[int, bool, str]:
        name = path.name.lower()
        place = next((at for at, start in enumerate(_PREFERRED) if name.startswith(start)), len(_PREFERRED))
        return place, any(style in name for style in ("bold", "italic", "oblique")), name

    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in _FOLDERS]
    files = (path for folder in folders if folder.is_absolute() for path in folder.rglob("*"))
    return sorted((path for path in files if path.suffix.lower() in (".ttf", ".otf", ".ttc")), key=rank)


def _faces(path: Path) -> Iterator[Any]:
    from fontTools.ttLib import TTCollection, TTFont

    if path.suffix.lower() != ".ttc":
        with TTFont(path, lazy=True) as font:
            yield font
        return
    with TTCollection(path, lazy=True) as collection:
        names = [(face["name"].getDebugName(1) or "").split() for face in collection.fonts]
        yield collection.fonts[next((at for at, name in enumerate(names) if name[-1] in _SIMPLIFIED_CHINESE), 0)]


def _glyphs(path: Path, characters: set[str]) -> dict[str, tuple[Any, int]]:
    """Return the outline and the width of each of these characters that a font has."""
    from fontTools.pens.cu2quPen import Cu2QuPen
    from fontTools.pens.recordingPen import DecomposingRecordingPen
    from fontTools.pens.transformPen import TransformPen
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    drawn = {}
    for face in _faces(path):
        names = face.getBestCmap() or {}
        held = [character for character in characters if ord(character) in names]
        is_coloured = any(table in face for table in ("CBDT", "sbix", "COLR"))
        if not held or is_coloured or ("OS/2" in face and face["OS/2"].fsType & _NOT_TO_BE_EMBEDDED):
            continue
        glyphs = face.getGlyphSet()
        scale = _UNITS / face["head"].unitsPerEm
        for character in held:
            glyph = glyphs[names[ord(character)]]
            outline = DecomposingRecordingPen(glyphs)
            glyph.draw(outline)
            pen = TTGlyphPen(None)
            quadratic = Cu2QuPen(pen, max_err=1, reverse_direction="glyf" not in face)
            outline.replay(TransformPen(quadratic, (scale, 0, 0, scale, 0, 0)))
            drawn[character] = pen.glyph(), round(glyph.width * scale)
    return drawn


def _built(drawn: dict[str, tuple[Any, int]]) -> Font:
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.ttGlyphPen import TTGlyphPen

    names = {character: f"u{ord(character):04X}" for character in sorted(drawn)}
    name = "Report" + sha256("".join(names).encode()).hexdigest()[:8]  # a viewer must not take one for another
    glyphs = {".notdef": (TTGlyphPen(None).glyph(), _UNITS // 2)} | {names[each]: drawn[each] for each in names}
    builder = FontBuilder(_UNITS, isTTF=True)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(character): glyph for character, glyph in names.items()})
    builder.setupGlyf({key: outline for key, (outline, _) in glyphs.items()})
    builder.setupHorizontalMetrics(
        {key: (width, getattr(outline, "xMin", 0)) for key, (outline, width) in glyphs.items()}
    )
    builder.setupHorizontalHeader(ascent=_ASCENT, descent=_DESCENT)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "fullName": name, "psName": name})
    builder.setupOS2(
        sTypoAscender=_ASCENT, sTypoDescender=_DESCENT, usWinAscent=_ASCENT, usWinDescent=-_DESCENT, fsType=0
    )
    builder.font["OS/2"].ulCodePageRange1 = 1 | 1 << 18  # Latin and Simplified Chinese, or Word would not choose it
    builder.setupPost()
    stream = io.BytesIO()
    builder.save(stream)
    return Font(name, stream.getvalue(), frozenset(drawn))
