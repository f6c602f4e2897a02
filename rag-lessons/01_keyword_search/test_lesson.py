import sqlite3

from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import cases, expect, step
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l01 import solution
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l01.terms import terms


def ranked(question, *texts):
    return [chunk.text for chunk in BM25([Chunk("a.md", text) for text in texts]).search(question)]


def test_chinese_is_found_without_spaces():
    assert ranked("叉车在哪里充电", "访客须登记。", "叉车充电间位于一楼。") == ["叉车充电间位于一楼。"]


def test_forms_and_widths_of_a_word_meet():
    assert terms("Batteries Ｅ４１０的") == terms("battery e410 的")


def test_one_rare_term_outweighs_two_common_ones():
    texts = ["the unit ticks", "the unit hums", "the unit beeps", "a fuse blows"]
    assert ranked("the unit fuse", *texts)[0] == "a fuse blows"


def test_repeats_saturate_and_length_counts_against_a_chunk():
    assert ranked("cold truck", "cold cold cold cold", "a cold big truck", "a truck of mine")[0] == "a cold big truck"
    assert ranked("fuse", "a fuse and many other words", "a fuse")[0] == "a fuse"


@given(st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=8), min_size=1, max_size=6))
def test_one_term_ranks_as_in_sqlite(texts):
    texts = [" ".join(text) for text in texts]
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE t USING fts5(text)")
    database.executemany("INSERT INTO t VALUES (?)", [[text] for text in texts])
    theirs = database.execute("SELECT text FROM t WHERE t MATCH 'a' ORDER BY round(1e6 * bm25(t), 6), rowid").fetchall()
    database.close()
    assert ranked("a", *texts) == [text for (text,) in theirs]


@given(st.text())
def test_any_text_gives_terms_with_no_spaces(text):
    assert all(term and term == term.strip() for term in terms(text))


def random_case(dice, length):
    """The answer is read from the texts themselves, and not from the index."""
    texts = {chunk: dice.choices("abc", k=dice.randint(2, 7)) for chunk in dice.sample(range(9), 3)}
    index = {}
    for chunk, text in texts.items():
        for position, term in enumerate(text):
            index.setdefault(term, {}).setdefault(chunk, []).append(position)
    phrase = dice.choices("abc", k=length)
    return index, phrase, sorted(chunk for chunk, text in texts.items() if "".join(phrase) in "".join(text))


def check_exercise(module):
    steps = {
        1: "For a phrase of one term, return the chunks that the index lists for it, sorted.",
        2: "For each position p of the first term in a chunk, see whether the second is at p + 1 in the same chunk.",
        3: "The term at offset i of the phrase must be at p + i, all for the same p.",
    }
    for length, hint in steps.items():
        with step(hint):
            for dice in cases(60):
                index, phrase, chunks = random_case(dice, length)
                expect(module.phrase_search, index, phrase, gives=chunks)

    with step("A term may be missing from the index, or from a chunk. Look it up with .get()."):
        for phrase in (["z"], ["a", "z"], ["z", "a"]):
            expect(module.phrase_search, {"a": {0: [0]}}, phrase, gives=[])


def test_the_solution_passes_the_check():
    check_exercise(solution)
