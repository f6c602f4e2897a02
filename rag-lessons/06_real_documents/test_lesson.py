import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel
from rag_lessons.kit.library import Document
from rag_lessons.l06 import solution
from rag_lessons.l06.layout import by_layout, pages_of, straight_across
from rag_lessons.l06.mock import query_model
from rag_lessons.l06.printing import scan_of, two_column_pdf
from rag_lessons.l06.tables import QueryError, answer_from

ENGLISH = " ".join(f"Door {number} stays shut until the truck has docked." for number in range(120))
CHINESE = "".join(f"第{number}号门在车辆靠稳之前不得打开。" for number in range(150))
TABLE = [{"site": site, "pallets": pallets} for site, pallets in [("Suzhou", "3"), ("Chengdu", "5"), ("Suzhou", "4")]]


@pytest.mark.parametrize("paragraph", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_paragraph_survives_columns_and_pages(paragraph):
    text = f"# Doors\n\n## Rules\n\n{paragraph}"
    pages = pages_of(two_column_pdf(Document("doors.md", text)))
    assert len(pages) > 1 and by_layout(pages) == text
    assert paragraph not in straight_across(pages)


def test_a_scan_has_no_text_to_lay_out():
    assert by_layout(pages_of(scan_of(two_column_pdf(Document("doors.md", ENGLISH)), 50))) == ""


def test_a_total_is_computed_from_the_matching_rows():
    assert answer_from(TABLE, "How many pallets left Suzhou?", query_model())[:2] == (7, 2)
    assert answer_from(TABLE, "How many shipments left Suzhou?", query_model()) == (
        2,
        2,
        '{"where": {"site": "Suzhou"}}',
    )


@pytest.mark.parametrize("reply", ['{"where": {"site": "Suzou"}}', '{"where": {}, "sum": "site"}', "Seven.", "[]"])
def test_a_bad_query_is_an_error_and_never_a_zero(reply):
    with pytest.raises(QueryError):
        answer_from(TABLE, "How many?", MockModel(lambda prompt: reply))


def random_table(dice, values, merging):
    """The lines are written from a full table, whose repeats are then merged."""
    header = dice.sample(["Site", "Dock", "Note", "Note"], dice.randint(1, 3))
    full = [dice.choices(values, k=len(header)) for _ in range(dice.randint(1, 5))]
    lines = ["; ".join(f"{name}: {cell}" for name, cell in zip(header, row, strict=True) if cell) for row in full]
    rows = []
    for above, row in zip([[""] * len(header), *full], full, strict=False):
        pairs = zip(above, row, strict=True)
        rows.append([None if cell == upper and dice.random() < merging else cell for upper, cell in pairs])
    return header, rows, [line for line in lines if line]


def check_exercise(module):
    steps = [
        (["x", "y", "0"], 0, "Pair each cell with its column's name, and join the pairs with '; '."),
        (["x", "y"], 0.9, "Remember the row above AFTER filling it in: a merged cell can span three rows or more."),
        (["x", ""], 0.6, 'Only None takes the value above. "" is really empty, and so is a None below it.'),
    ]
    for values, merging, hint in steps:
        with step(hint):
            for dice in cases(50):
                header, rows, lines = random_table(dice, values, merging)
                expect(module.rows_as_text, header, rows, gives=lines)


def test_the_solution_passes_the_check():
    check_exercise(solution)
