"""What one block of CSS declarations does to the text that it applies to."""

from functools import cached_property
from typing import Any

import tinycss2
from tinycss2.color3 import parse_color

_FAR_BEFORE = -1000  # an offset this large, in any unit, is off every screen
_FAR_AFTER = 4000
_PADDED_BACK = 1000
_SMALLEST_LEGIBLE = 3  # px or pt
_SMALLEST_SCALE = 0.1  # em, or any other unit
_PALE = 240 / 255  # in each of red, green and blue


class Style:
    """The declarations of a `style` attribute, or of a rule's body."""

    def __init__(self, css: Any) -> None:
        self._values: dict[str, list[Any]] = {}
        for item in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True):
            if item.type == "declaration":
                self._values[item.lower_name] = _without_spacing(item.value)

    def _says(self, name: str, keyword: str) -> bool:
        return any(token.type == "ident" and token.lower_value == keyword for token in self._values.get(name, []))

    def _numbers(self, *names: str) -> list[float]:
        return [number for name in names for number in _numbers_in(self._values.get(name, []))]

    def _arguments(self, name: str, *functions: str) -> list[float]:
        for token in self._values.get(name, []):
            if token.type == "function" and token.lower_name in functions:
                return _numbers_in(token.arguments)
        return []

    @cached_property
    def is_folded(self) -> bool:
        """Whether it is not drawn at all, as a closed tab is not."""
        return self._says("display", "none") or self._says("visibility", "hidden") or 0 in self._numbers("opacity")

    @cached_property
    def is_flat(self) -> bool:
        """Whether its box has no height or no width."""
        return 0 in self._numbers("height", "width", "max-height", "max-width")

    @property
    def crops(self) -> bool:
        """Whether what does not fit its box is cut off."""
        return any(self._says(name, "hidden") for name in ("overflow", "overflow-x", "overflow-y"))

    @cached_property
    def is_banished(self) -> bool:
        """Whether it is moved off the screen, or scaled or clipped to nothing."""
        before = self._numbers("left", "right", "top", "text-indent", "margin-left", "margin-right", "margin-top")
        if any(offset <= _FAR_BEFORE for offset in before):
            return True
        if any(offset >= _FAR_AFTER for offset in self._numbers("left", "right")):
            return True
        scale = self._arguments("transform", "scale", "scalex", "scaley")
        rectangle = self._arguments("clip", "rect")
        inset = self._arguments("clip-path", "inset")
        clipped = bool(rectangle) and max(rectangle[:2]) <= 1
        shrunk = bool(scale) and scale[0] == 0
        inset_away = bool(inset) and inset[0] in (50, 100)  # per cent
        return shrunk or clipped or inset_away

    @property
    def is_padded_back(self) -> bool:
        """Whether padding undoes a large negative margin, which is an old way to stretch a column."""
        paddings = self._numbers(*(name for name in self._values if name.startswith("padding")))
        return any(padding >= _PADDED_BACK for padding in paddings)

    @cached_property
    def is_tiny(self) -> bool:
        """Whether its letters are too small to read."""
        for token in self._values.get("font-size", []):
            absolute = getattr(token, "lower_unit", "") in ("px", "pt")
            smallest = _SMALLEST_LEGIBLE if absolute else _SMALLEST_SCALE
            if any(0 <= size < smallest for size in _numbers_in([token])):
                return True
        return False

    @cached_property
    def has_pale_ink(self) -> bool:
        """Whether its letters are white or transparent."""
        return any(_is_pale(self._values.get(name, [])) for name in ("color", "-webkit-text-fill-color"))

    @cached_property
    def is_painted(self) -> bool:
        """Whether it has a background that pale letters would show against."""
        grounds = [self._values.get(name) for name in ("background", "background-color", "background-image")]
        return any(ground and not _is_pale(ground) for ground in grounds)

    @property
    def lies_over_something(self) -> bool:
        """Whether it is placed or painted so that its ground may not be the page's."""
        grounds = [value for name, value in self._values.items() if name.startswith("background")]
        if any(_is_pale(self._values.get(name, [])) for name in ("background", "background-color")):
            return False
        return bool(grounds) or self._says("position", "absolute")

    @property
    def may_hide(self) -> bool:
        """Whether it does anything that could keep text from a reader."""
        return self.is_folded or self.is_flat or self.is_banished or self.is_tiny or self.has_pale_ink


def _without_spacing(tokens: list[Any]) -> list[Any]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def _numbers_in(tokens: list[Any]) -> list[float]:
    return [token.value for token in tokens if token.type in ("number", "dimension", "percentage")]


def _is_pale(value: list[Any]) -> bool:
    if not value:
        return False
    first = value[0]
    if first.type == "ident" and first.lower_value == "none":
        return True
    if first.type == "function" and first.lower_name in ("rgb", "rgba"):  # with commas or without
        channels = _numbers_in(first.arguments)[:3]
        return len(channels) == 3 and min(channels) / 255 >= _PALE
    colour = parse_color(first)
    if colour is None or isinstance(colour, str):  # not a colour, or "currentColor"
        return False
    return bool(colour.alpha == 0 or min(colour.red, colour.green, colour.blue) >= _PALE)
