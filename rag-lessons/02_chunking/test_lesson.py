from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import cases, expect, step
from rag_lessons.kit.library import Document, Question, Quote
from rag_lessons.kit.text import squeezed
from rag_lessons.l00.measuring import Chunk, Result
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02 import solution
from rag_lessons.l02.chunking import by_structure, recall_within, windows

MANUALS = [Document(f"{name}.md", f"# {name}\n\n## Power\n\nA cell lasts a year.") for name in ("Wren", "Tern")]


def test_a_chunk_is_found_by_a_name_that_only_its_title_has():
    assert BM25(by_structure(MANUALS)).search("How long does a Tern's cell last?")[0].document == "Tern.md"


def test_a_heading_ends_those_of_its_own_level_and_below():
    text = "# A\n## B\n### C\none\n\n## D\n\ntwo"
    assert [chunk.heading for chunk in by_structure([Document("a.md", text)])] == ["A > B > C", "A > D"]


def test_with_overlap_every_short_span_is_whole_in_some_window():
    text = " ".join(f"w{number}" for number in range(200))
    chunks = windows([Document("a.md", text)], 20, overlap=8)
    assert all(any(text[at : at + 20] in chunk.text for chunk in chunks) for at in range(len(text)))


@given(st.text("ab 。.中\n", max_size=200), st.integers(1, 30))
def test_no_way_of_cutting_loses_text(text, size):
    document = [Document("a.md", text)]
    assert "".join(chunk.text for chunk in windows(document, size)) == text
    assert squeezed("".join(chunk.text for chunk in by_structure(document, size))) == squeezed(text)


def test_a_chunk_that_does_not_fit_the_budget_finds_nothing():
    result = Result(Question("?", (Quote("a.md", "答案"),)), [Chunk("a.md", "长" * 50), Chunk("a.md", "答案")])
    assert (recall_within(result, 52), recall_within(result, 60)) == (0, 1)


def by_painting(ranked):
    """The answer by another road: mark every covered character, and read off the unbroken stretches."""
    covered = {(document, at) for document, start, end in ranked for at in range(start, end)}
    stretches = []
    for document, start, end in ranked:
        while (document, start - 1) in covered:
            start -= 1
        while (document, end) in covered:
            end += 1
        stretches.append((document, start, end))
    return list(dict.fromkeys(stretches))


def check_exercise(module):
    steps = [
        (2, "a", "Two spans touch if each starts at or before the other's end. Join them: least start, greatest end."),
        (3, "ab", "Spans of different documents never join. Keep the order of the ranking; do not sort by position."),
        (6, "aab", "A span may touch several that you have kept. Join them all, in the place of the first."),
    ]
    for count, documents, hint in steps:
        with step(hint):
            for dice in cases(80):
                starts = dice.choices(range(25), k=count)
                ranked = [(dice.choice(documents), start, start + dice.randint(1, 9)) for start in starts]
                expect(module.merged, ranked, gives=by_painting(ranked))
            expect(module.merged, [], gives=[])


def test_the_solution_passes_the_check():
    check_exercise(solution)
