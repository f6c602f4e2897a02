"""Which of a table's columns and cells a question names."""

import re
from collections import defaultdict
from dataclasses import dataclass

from evidencekit.answering.tables.frame import Column, Frame
from evidencekit.answering.tables.wording import (
    Token,
    Wording,
    cue,
    is_cue,
    is_filler,
    key_of,
    keys_of,
    synonyms,
    tokens_of,
)
from evidencekit.language.scripts import has_han

_UNIT = re.compile(r"[(（\[].*?[)）\]]")
_ADJECTIVE_ENDINGS = ("n", "an", "ese", "ern")  # European, Japanese, Northern
_LONGEST_VALUE = 12  # tokens
_SHORTEST_ABBREVIATION = 3  # letters, as "pop" for "population"
_SHORT_CODE = 3  # letters: "IN" and "OR" are states only in capitals


@dataclass(eq=False)
class Named:
    """A column that the question names; several, if its words fit them equally well."""

    columns: list[Column]
    start: int
    end: int
    is_whole: bool = True  # all of its name was given
    is_used: bool = False  # by a filter, so it is not what is asked for

    @property
    def column(self) -> Column:
        """The first that fits."""
        return self.columns[0]

    def distance(self, start: int, end: int) -> int:
        """Count the characters between it and a stretch of the question."""
        return max(start - self.end, self.start - end, 0)


@dataclass
class Value:
    """Words of the question that some cells hold, with those cells by their column."""

    cells: dict[Column, list[str]]
    start: int
    end: int


def _cells_by_keys(frame: Frame, question: str) -> dict[tuple[str, ...], dict[Column, list[str]]]:
    """Index the cells that begin as some word of the question does: a column may hold 100,000 different ones."""
    found: dict[tuple[str, ...], dict[Column, list[str]]] = defaultdict(lambda: defaultdict(list))
    lowered = question.lower()
    for column in frame.columns:
        for cell in dict.fromkeys(column.shown) if column.is_text else []:
            if cell and (cell[:1].lower() in lowered or not cell[:1].isalnum()) and len(cell) < 20 * _LONGEST_VALUE:
                for keys in {keys_of(cell), keys_of(_UNIT.sub("", cell))}:
                    found[keys][column].append(cell)
    return found


def take_values(wording: Wording, frame: Frame) -> list[Value]:
    """Find the cells that the question spells out, the longest first."""
    cells = _cells_by_keys(frame, wording.text)
    names = [keys_of(_UNIT.sub("", column.name)) for column in frame.columns]
    tokens = wording.tokens()
    values = []
    for length in range(min(_LONGEST_VALUE, len(tokens)), 0, -1):
        for at in range(len(tokens) - length + 1):
            run = tokens[at : at + length]
            keys = tuple(token.key for token in run)
            start, end = run[0].start, run[-1].end
            written = wording.rest[start:end]
            if keys not in cells or written != wording.text[start:end] or _is_common_word(written, cells[keys], at):
                continue
            if not _names_a_column(tokens, at, length, names, cells[keys]):
                as_written = {column: each for column, each in cells[keys].items() if written in each}
                values.append(Value(as_written or dict(cells[keys]), start, end))
                wording.use(start, end)
    return sorted(values, key=lambda value: value.start)


def _is_common_word(written: str, cells: dict[Column, list[str]], position: int) -> bool:
    is_as_written = any(written in each for each in cells.values())
    if is_filler(written) or (written.isascii() and written.isalpha() and len(written) < _SHORT_CODE):
        return not (is_as_written and written[0].isupper() and position > 0)
    return is_cue(written) or (written.isdecimal() and not written.startswith("0"))


def _names_a_column(
    tokens: list[Token], at: int, length: int, names: list[tuple[str, ...]], cells: dict[Column, list[str]]
) -> bool:
    """Say whether these words are a column's name, or part of one. In "the Sales department" they are a cell."""
    keys = tuple(token.key for token in tokens)
    for column in cells:
        own = names[column.position]
        if own and own != keys[at : at + length] and keys[at + length : at + length + len(own)] == own:
            return False
    for name in filter(None, names):
        starts = range(max(0, at + length - len(name)), at + 1)
        if any(keys[start : start + len(name)] == name for start in starts):
            return True
    return False


def take_parts_of_values(wording: Wording, frame: Frame) -> list[Value]:
    """Find the cells that the question names in short, as "Alice" for "Alice Wong" or 北京 for 北京市."""
    values = []
    for word in wording.words():
        if len(word.key) < (2 if has_han(word.key) else _SHORT_CODE) or word.key[0].isdecimal():
            continue
        cells = {}
        for column in (column for column in frame.columns if column.is_text):
            if holding := [cell for cell in dict.fromkeys(column.shown) if _is_named_by(cell, word.key)]:
                cells[column] = holding
        if len(cells) == 1:
            values.append(Value(cells, word.start, word.end))
            wording.use(word.start, word.end)
    return values


def _is_named_by(cell: str, word: str) -> bool:
    if word.lower() in cell.lower():
        return set(keys_of(word)) <= set(keys_of(cell))
    return len(cell) > _SHORT_CODE and word[0].isupper() and word.removeprefix(cell) in _ADJECTIVE_ENDINGS


def take_columns(wording: Wording, frame: Frame) -> list[Named]:
    """Find the columns that the question names, whole or in part. A fuller match hides a lesser one."""
    tokens = wording.tokens()
    matches = {column: _match(column, tokens, wording) for column in frame.columns}
    by_words: dict[frozenset[Token], list[Column]] = defaultdict(list)
    for column, (held, _) in matches.items():
        if held and not any(held < other for other, _ in matches.values()):
            by_words[held].append(column)
    named = []
    for held, columns in by_words.items():
        whole = [column for column in columns if matches[column][1]]
        own = [token for token in held if not any(token in other for other in by_words if other != held)] or held
        first = min(own, key=lambda token: token.start)
        named.append(Named(whole or columns, first.start, _run_end(first, held), is_whole=bool(whole)))
        for token in held:
            wording.use(token.start, token.end)
    return sorted(named, key=lambda each: each.start)


def _run_end(first: Token, held: frozenset[Token]) -> int:
    end = first.end
    for token in sorted(held, key=lambda token: token.start):
        if 0 <= token.start - end <= len(" of "):
            end = token.end
    return end


def _match(column: Column, tokens: list[Token], wording: Wording) -> tuple[frozenset[Token], bool]:
    """Return the question's tokens that are in a column's name, and whether they are all of it."""
    name = _UNIT.sub(" ", column.name).strip() or column.name
    own = [key for key in keys_of(name) if has_han(key) or not is_filler(key)] or list(keys_of(name))
    held: set[Token] = set()
    matched: set[int] = set()
    for at, key in enumerate(own):
        for position, token in enumerate(tokens):
            if _is_same(key, token, wording) and (not has_han(key) or _has_neighbour(own, at, tokens, position)):
                held.add(token)
                matched.add(at)
    runs = [tokens[at : at + len(own)] for at in range(len(tokens))]
    in_one_piece = {token for run in runs if [token.key for token in run] == own for token in run}
    held = in_one_piece or held
    written = [wording.text[token.start : token.end] for token in sorted(held, key=lambda token: token.start)]
    is_whole = len(matched) == len(own)
    is_only_numbers = all(word.isdecimal() and len(word) < 4 for word in written)
    if all(map(is_cue, written)) or is_cue("".join(written)) or (is_only_numbers and not is_whole):
        return frozenset(), False
    return frozenset(held), is_whole


def _is_same(key: str, token: Token, wording: Wording) -> bool:
    if key == token.key:
        return True
    word = wording.text[token.start : token.end].lower()
    if is_cue(word):
        return key in map(key_of, synonyms(word))
    is_long_word = len(word) >= len(key) + _SHORTEST_ABBREVIATION and key.isalpha() and key.isascii()
    return is_long_word and len(key) >= _SHORTEST_ABBREVIATION and word.startswith(key)


def _has_neighbour(own: list[str], at: int, tokens: list[Token], position: int) -> bool:
    """One Chinese character says too little, unless it is all of the name."""
    for step in (-1, 1):
        if 0 <= at + step < len(own) and 0 <= position + step < len(tokens):
            other = tokens[position + step]
            if own[at + step] == other.key and abs(other.start - tokens[position].start) <= len(other.key) + 4:
                return True
    return len(own) == 1


def take_synonyms(wording: Wording, frame: Frame, named: list[Named]) -> list[Named]:
    """Find the columns that the question names by another word, as "sold" names Sales."""
    taken = [column for each in named for column in each.columns]
    found = []
    for word in wording.words():
        others = synonyms(word.key)
        if "sold" in others and cue("count").search(wording.text):  # "how many were sold" is not of money
            others = synonyms("quantity") + others
        for other in others:
            columns = [column for column in frame.measures if set(keys_of(other)) <= set(keys_of(column.name))]
            columns = [column for column in columns if keys_of(column.name) == keys_of(other)] or columns
            if columns:
                wording.use(word.start, word.end)
                if not any(column.is_measure for column in taken) or word.key in synonyms(word.key)[:1]:
                    found += [Named(columns, word.start, word.end)] if not set(columns) & set(taken) else []
                break
    return found


def use_known_words(wording: Wording, frame: Frame, about: str) -> int:
    """Mark the words that only say which table is meant, or give a unit. Return how many of them name the table."""
    title = set(keys_of(about))
    units = [unit for column in frame.columns for unit in _UNIT.findall(column.name)]
    units += [column.numbers.after for column in frame.columns if column.numbers]
    known = title | {token.key for token in tokens_of(" ".join(units))}
    count = 0
    for word in wording.words():
        keys = set(keys_of(word.key))
        if keys <= known and (not has_han(word.key) or word.key in f"{about} {' '.join(units)}"):
            wording.use(word.start, word.end)
            count += int(keys <= title)
    return count
