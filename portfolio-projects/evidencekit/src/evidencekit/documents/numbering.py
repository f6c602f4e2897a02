"""The numbers that a word processor puts before clauses. A file holds only the rules for them."""

from collections.abc import Callable

_ROMAN = dict(
    zip("M CM D CD C XC L XL X IX V IV I".split(), (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), strict=True)
)
_LARGEST = 3999


def _roman(number: int) -> str:
    written = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        written += letters * times
    return written


def _letters(number: int) -> str:
    rounds, letter = divmod(number - 1, 26)
    return chr(ord("a") + letter) * (rounds + 1)


def _chinese(number: int) -> str:
    import cn2an

    return str(cn2an.an2cn(number))


# By Word's names for them, and by OpenDocument's, which are their first numeral.
_STYLES: dict[tuple[str, ...], Callable[[int], str]] = {
    ("lowerLetter", "a"): _letters,
    ("upperLetter", "A"): lambda number: _letters(number).upper(),
    ("lowerRoman", "i"): lambda number: _roman(number).lower(),
    ("upperRoman", "I"): _roman,
    ("decimalZero", "01"): lambda number: f"{number:02}",
    ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand", "一"): _chinese,
    ("none", ""): lambda number: "",
}


def numeral(number: int, style: str) -> str:
    """Write a clause's number in a style; in digits, if the style is not known."""
    for names, write in _STYLES.items():
        if style.partition(",")[0] in names and 0 < number <= _LARGEST:
            return write(number)
    return str(number)


def count_up(counts: dict[int, int], level: int, start: int) -> None:
    """Count one more clause at a level, which restarts the levels below it."""
    counts[level] = counts.get(level, start - 1) + 1
    for deeper in [other for other in counts if other > level]:
        del counts[deeper]
