"""Make each row of a table readable alone. Check it with `python run.py check rag/06`."""


def rows_as_text(header: list[str], rows: list[list[str | None]]) -> list[str]:
    """Return one line for each row, such as "Site: Suzhou; Dock: 9".

    None is a cell merged with the one above it, and has that cell's value. In the first row it is empty.
    An empty cell ("") is left out, with its column's name. A row with nothing left gives no line.
    Every row is as long as the header, whose names may repeat. Do not change the rows that you are given.
    """
    raise NotImplementedError("write rows_as_text(): start with a table that has every cell filled")
