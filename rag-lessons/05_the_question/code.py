# %% [markdown]
# # The question
# What people type is not always what to search for: it leans on the last turn, or asks two things at once.

# %%
from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.l00.measuring import Result, answerable, measure, mrr, recall
from rag_lessons.l00.scoreboard import row, show_change, show_result, show_rows, show_scoreboard
from rag_lessons.l02.scoreboard import keyword_index
from rag_lessons.l04.scoreboard import reranker
from rag_lessons.l05.mock import rewriting_model
from rag_lessons.l05.rewriting import Rewriter, expanded, queries_for
from rag_lessons.l05.scoreboard import in_conversation, rows

# %% [markdown]
# ## The failure: "And the Heron?"


# %%
def follow_ups(options: Options) -> None:
    search = reranker(options).search
    questions = [question for question in answerable(options.library.development) if question.earlier]
    heading("As typed")
    if not questions:
        print("None of these questions has an `earlier` one.")
        return
    typed = measure(search, questions)
    for result in [result for result in typed if result.recall == 0][:1]:
        print(f"Earlier: {result.question.earlier}")
        show_result(result)

    heading("Follow-ups")
    rewriter = Rewriter(options.model(rewriting_model()), search)
    ways = {
        "as typed": typed,
        "always with the earlier one": in_conversation(lambda new, earlier: search(f"{earlier} {new}"), questions),
        f"rewritten ({options.label})": in_conversation(rewriter.search, questions),
        "the labelled rewrite": [Result(each, search(each.standalone or each.text)) for each in questions],
    }
    scores = {}
    for name, results in ways.items():
        leaning = [result for result in results if result.question.standalone != result.question.text]
        moved_on = [result for result in results if result not in leaning]
        scores[name] = [f"{mrr(group):.2f}" if group else "-" for group in (leaning, moved_on)]
    headings = ["MRR when searched", f"Leans on it ({len(leaning)})", f"New subject ({len(moved_on)})"]
    table(headings, [[name, *figures] for name, figures in scores.items()])
    alone, pasted = scores["as typed"], scores["always with the earlier one"]
    options.claim(pasted[0] > alone[0] and pasted[1] < alone[1], "history mends one kind of turn, and spoils the other")


if __name__ == "__main__":
    run(follow_ups)


# %% [markdown]
# ## A rewrite that needs no model, and does harm


# %%
def expansion(options: Options) -> None:
    heading("Adding words")
    index = keyword_index(options)
    questions = options.library.development
    plain = row("BM25", index.search, questions)
    longer = row("with ten terms added", lambda question: index.search(expanded(index, question)), questions)
    show_rows("Query", [plain, longer])
    options.claim(mrr(longer.results) < mrr(plain.results), "terms from the first results pull the query off course")


if __name__ == "__main__":
    run(expansion)


# %% [markdown]
# ## The mechanism, on every question


# %%
def rewriting(options: Options) -> None:
    questions = options.library.development
    heading("Two things at once")
    model = options.model(rewriting_model())
    in_two_parts = [question for question in questions if len(question.evidence) > 1]
    for question in in_two_parts[:1] + [each for each in in_two_parts if " or the " in each.text][:1]:
        print(f"{question.text}\n  {options.label}: {queries_for(model, question.text)}")

    board = rows(options, questions)
    heading("Better and worse")
    show_change(board[-2], board[-1])
    show_scoreboard(board, options)
    before, after = recall(board[-2].results), recall(board[-1].results)
    options.claim(after > before, f"one model call a question takes recall from {before:.2f} to {after:.2f}")


if __name__ == "__main__":
    run(rewriting)
