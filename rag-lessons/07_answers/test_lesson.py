import math

from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l04.reranking import Reranker
from rag_lessons.l07 import solution
from rag_lessons.l07.answering import Answerer, Claim, asking, best_threshold, is_supported, write
from rag_lessons.l07.mock import answering_model, careless_model

SOURCE = Chunk("wren.md", "A cell lasts 14 months. It is not true that the case floats.", "Wren")


def answer(model, score=0, threshold=-math.inf):
    reranker = Reranker(lambda question: [SOURCE], lambda question, chunks: [score])
    return Answerer(model, reranker, asking(model), threshold).ask("How long does a cell last?")


def test_an_altered_figure_does_not_reach_the_reader():
    assert answer(answering_model()) == [Claim("A cell lasts 14 months.", SOURCE)]
    assert answer(careless_model()) == []


def test_a_weak_best_chunk_is_refused_before_the_writer_is_asked():
    model = answering_model()
    assert answer(model, score=-3, threshold=0) == []
    assert not any("<source" in prompt.last for prompt in model.prompts)


def test_part_of_a_sentence_is_sent_to_the_judge():
    assert not is_supported(Claim("the case floats.", SOURCE), lambda source, claim: False)


def test_a_line_needs_a_source_that_was_given():
    reply = "Cited [1].\nUncited.\nInvented. [2]\nZero. [0]\nHidden. [9][1]"
    assert write(MockModel(lambda prompt: reply), "?", [SOURCE]) == [Claim("Cited", SOURCE)]


@given(st.text("a 1[]2.\n"))
def test_any_reply_cites_only_what_was_given(reply):
    assert all(claim.source == SOURCE for claim in write(MockModel(lambda prompt: reply), "?", [SOURCE]))


def test_the_dearer_a_wrong_answer_the_higher_the_threshold():
    seen = [(1, False), (2, True), (3, True), (4, False), (5, True)]
    assert [best_threshold(seen, cost) for cost in (1, 3)] == [1.5, 4.5]
    assert best_threshold([(1, False)], 1) == math.inf


def random_citations(dice, widest, most, highest):
    """Return a sentence, and the numbers from which it was written."""
    numbers, brackets = set(), []
    for _ in range(dice.randint(0, 3)):
        parts = []
        for _ in range(dice.randint(1, most)):
            start = dice.randint(1, highest)
            end = min(highest, start + dice.randint(0, widest))
            numbers.update(range(start, end + 1))
            parts.append(f"{start}-{end}" if end > start else str(start))
        brackets.append(f"[{dice.choice([',', ', ']).join(parts)}]")
    return f"It lasts {dice.randint(2, 40)} months {''.join(brackets)}.", sorted(numbers)


def check_exercise(module):
    steps = [
        (0, 1, "Find what is inside each pair of brackets. A number may have two digits; one outside is no citation."),
        (0, 3, "Split what is inside at its commas."),
        (3, 2, "A part with a hyphen is a range, and includes its last number."),
    ]
    for widest, most, hint in steps:
        with step(hint):
            for dice in cases(30):
                sentence, numbers = random_citations(dice, widest, most, 12)
                expect(module.cited, sentence, 12, gives=numbers)

    with step("Each part must satisfy 1 <= start <= end <= sources. If one does not, return None."):
        for dice in cases(40):
            sentence, numbers = random_citations(dice, 2, 2, 7)
            sources = dice.randint(3, 7)
            expect(module.cited, sentence, sources, gives=None if max(numbers, default=0) > sources else numbers)
        expect(module.cited, "It floats [2-2].", 5, gives=[2])
        for bad in ("[0]", "[4-2]", "[1][0-2]"):
            expect(module.cited, f"It floats {bad}.", 5, gives=None)

    with step("Pass over brackets that hold anything but numbers, ranges and commas."):
        for other in ("[sic]", "[Table 2]", "[3 kg]", "[]", "[-]"):
            expect(module.cited, f"It floats {other} [1].", 5, gives=[1])


def test_the_solution_passes_the_check():
    check_exercise(solution)
