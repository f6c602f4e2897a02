# %% [markdown]
# # Capstone
# The whole system with each part taken out in turn, and then beside kb-qa on the held-out questions.

# %%
import math
from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.kit.text import tokens
from rag_lessons.l00.measuring import mrr, recall
from rag_lessons.l00.scoreboard import Row, row, show_change, show_scoreboard
from rag_lessons.l05.scoreboard import in_conversation
from rag_lessons.l07.grading import OUTCOMES, outcome, text_of
from rag_lessons.l08.uncertainty import difference
from rag_lessons.l10.product import kb_qa
from rag_lessons.l10.system import PARTS, System

SAMPLED = 6  # without --full, kb-qa gets one question in so many, to keep the run short


@cache
def whole_system(options: Options) -> System:
    return System(options.library.documents, options.library.training, options)


# %% [markdown]
# ## Each part taken out


# %%
def ablation(options: Options) -> None:
    heading("Each part taken out")
    system, questions = whole_system(options), options.library.development
    whole = in_conversation(system.search(), questions)
    lines = [["nothing", f"{recall(whole):.2f}", f"{mrr(whole):.2f}", "", ""]]
    for parts in [*([part] for part in PARTS), ["vectors", "reranking"]]:
        results = in_conversation(system.search(without=parts), questions)
        change = difference([each.reciprocal_rank for each in whole], [each.reciprocal_rank for each in results])
        lines.append(
            [" and ".join(parts), f"{recall(results):.2f}", f"{mrr(results):.2f}", str(change), change.verdict]
        )
    table(["Without", "Recall@5", "MRR", "Change in MRR (95% interval)", ""], lines)
    verdicts = {line[-1] for line in lines}
    options.claim({"worse", "can't tell"} <= verdicts, "some parts are plainly missed, and some are not")


if __name__ == "__main__":
    run(ablation)


# %% [markdown]
# ## Beside kb-qa


# %%
def beside_the_product(options: Options) -> None:
    system, questions = whole_system(options), options.library.held_out
    if not options.full:
        questions = questions[::SAMPLED]
    name = "kb-qa" if options.local else "kb-qa, models off"
    search, answerer = system.search(without=["rewriting"]), system.answerer()
    eager = replace(answerer, threshold=-math.inf)
    with kb_qa(options.library.documents, options) as product:
        board: list[Row] = [row("ours", lambda text: search(text, ""), questions), row(name, product.search, questions)]
        show_scoreboard(board, options)
        answers = {
            f"ours ({options.label})": [text_of(answerer.ask(each.text, each.earlier)) for each in questions],
            "ours, never refusing": [text_of(eager.ask(each.text, each.earlier)) for each in questions],
            name: [" ".join(chunk.text for chunk in product.ask(each.text, each.earlier)) for each in questions],
        }
    heading("Better and worse")
    show_change(*board)
    change = difference(*([result.recall for result in each.results] for each in board))
    print(f"{name} against ours, in recall: {change}, {change.verdict}")

    heading("Answers")
    lines = []
    for who, given in answers.items():
        counts = Counter(map(outcome, questions, given))
        length = fmean([tokens(answer) for answer in given if answer] or [0])
        lines.append([who, *(counts[each] for each in OUTCOMES), round(length)])
    table([f"{len(questions)} questions", *OUTCOMES, "Tokens"], lines)
    options.claim(abs(change.mean) < 0.1, "the measured gap in recall is under ten points")


if __name__ == "__main__":
    run(beside_the_product)
