"""Make each row of a table readable alone. One answer to exercise.py."""


def rows_as_text(header: list[str], rows: list[list[str | None]]) -> list[str]:
    """Return one line for each row, such as "Site: Suzhou; Dock: 9".

    None is a cell merged with the one above it, and has that cell's value. In the first row it is empty.
    An empty cell ("") is left out, with its column's name. A row with nothing left gives no line.
    Every row is as long as the header, whose names may repeat. Do not change the rows that you are given.
    """
    lines = []
    above = [""] * len(header)
    for row in rows:
        filled = [upper if cell is None else cell for cell, upper in zip(row, above, strict=True)]
        named = [f"{name}: {cell}" for name, cell in zip(header, filled, strict=True) if cell]
        if named:
            lines.append("; ".join(named))
        above = filled
    return lines
