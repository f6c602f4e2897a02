from coursekit.checking import cases, expect, step
from rag_lessons.kit.library import Document
from rag_lessons.kit.options import Options
from rag_lessons.l10 import solution
from rag_lessons.l10.system import System

DOCUMENTS = [
    Document(f"{name}.md", f"# {name}\n\nA cell lasts a year.\n\nThe case is red.") for name in ("Wren", "Tern")
]


def first(search, question, earlier=""):
    return search(question, earlier)[0]


def test_without_headings_like_documents_cannot_be_told_apart():
    system = System(DOCUMENTS, [], Options())
    question = "How long does a Tern's cell last?"
    assert first(system.search(), question).document == "Tern.md"
    assert first(system.search(without=["headings"]), question).document == "Wren.md"


def test_without_rewriting_the_earlier_question_is_not_used():
    system = System(DOCUMENTS, [], Options())
    turns = ("Is it red?", "What is a Tern?")
    assert first(system.search(), *turns).document == "Tern.md"
    assert first(system.search(without=["rewriting"]), *turns).document == "Wren.md"


def random_pipeline(dice, count, has_traps):
    """Choose where each quote is lost, and then write stages that lose it there."""
    names = dice.sample(["read", "cut", "found", "shown", "said"], 3)
    quotes = dice.sample(["14 months", "28 grams", "red case", "9 bays"], count)
    stages, losses = {name: ["other text"] for name in names}, {}
    for quote in quotes:
        lost = dice.randint(0, 3)
        for name in names[:lost]:
            stages[name].append(f"it has {quote} now")
        if lost < 3:
            losses[names[lost]] = losses.get(names[lost], 0) + 1
        if lost < 3 and has_traps:
            stages[names[lost]] += quote.split()
        if lost < 2 and has_traps:
            stages[names[-1]].append(quote)
    return quotes, stages, losses


def check_exercise(module):
    steps = [
        (1, False, "Walk the stages in order, and stop at the first in which no text contains the quote."),
        (3, False, "Do that for each quote, and add up the losses by stage."),
        (2, True, "Look in each text alone: two halves in two texts are a loss. A later return does not undo it."),
    ]
    for count, has_traps, hint in steps:
        with step(hint):
            for dice in cases(30):
                quotes, stages, losses = random_pipeline(dice, count, has_traps)
                expect(module.lost_at, quotes, stages, gives=losses)


def test_the_solution_passes_the_check():
    check_exercise(solution)
