# %% [markdown]
# # Why retrieve
# A model can answer only from what is in its prompt. First measure how often the answer gets there.

# %%
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.kit.text import tokens
from rag_lessons.l00.baseline import paragraphs
from rag_lessons.l00.measuring import answerable, mrr, recall, share_found
from rag_lessons.l00.scoreboard import of_kind, rows, show_result, show_scoreboard

BUDGETS = [4_000, 16_000, 128_000]  # tokens


# %% [markdown]
# ## The failure: paste in as much of the library as fits


# %%
def without_retrieval(options: Options) -> None:
    heading("Without retrieval")
    library = options.library
    chunks = paragraphs(library.documents)
    print(f"{len(library.documents)} documents, {len(chunks)} paragraphs, {len(library.questions)} questions")
    lines = []
    for budget in BUDGETS:
        pasted, spent = [], 0
        for chunk in chunks:
            if spent + tokens(chunk.text) > budget:
                break
            pasted.append(chunk)
            spent += tokens(chunk.text)
        found = fmean(share_found(question, pasted) for question in answerable(library.development))
        lines.append([f"{budget:,}", f"{spent:,}", f"{found:.2f}"])
    table(["Room in the prompt", "Tokens a question", "Answer is in the prompt"], lines)
    options.claim(float(lines[0][2]) < 0.5, "in a small prompt, most answers are left out")


if __name__ == "__main__":
    run(without_retrieval)


# %% [markdown]
# ## The mechanism: choose paragraphs for each question, and score the choice


# %%
def with_retrieval(options: Options) -> None:
    board = rows(options, options.library.development)
    results = board[0].results
    heading("Two questions")
    second = [result for result in of_kind(results, "literal") if result.reciprocal_rank == 1 / 2]
    missed = [result for result in of_kind(results, "paraphrase") if result.recall == 0]
    for result in second[:1] + missed[:1] or results[:2]:
        show_result(result)
        print(f"  recall@5 {result.recall:.2f}, reciprocal rank {result.reciprocal_rank:.2f}")

    heading("By kind")
    lines = []
    for kind in sorted({result.question.kind for result in results}):
        chosen = of_kind(results, kind)
        lines.append([kind, len(chosen), f"{recall(chosen):.2f}", f"{mrr(chosen):.2f}"])
    table(["Kind", "Questions", "Recall@5", "MRR"], lines)

    show_scoreboard(board, options)
    options.claim(0.2 < recall(results) < 0.6, f"five paragraphs hold {recall(results):.0%} of the answers")


if __name__ == "__main__":
    run(with_retrieval)
