# %% [markdown]
# # Hybrid search and reranking
# Let two searches vote, and then have a slower judge read their best candidates.

# %%
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.l00.measuring import Chunk, answerable, measure, mrr, recall, share_found
from rag_lessons.l00.scoreboard import row, show_change, show_rows, show_scoreboard
from rag_lessons.l01.bm25 import best_first
from rag_lessons.l02.scoreboard import keyword_index
from rag_lessons.l03.scoreboard import vector_index
from rag_lessons.l04.fusion import hybrid
from rag_lessons.l04.pair_model import FEATURES
from rag_lessons.l04.reranking import Reranker
from rag_lessons.l04.scoreboard import first_stage, judge, pair_model, rows

DEPTHS = [5, 10, 20, 40]
NOISE = 0.03  # in MRR: about what lesson 08's intervals allow for luck


# %% [markdown]
# ## The failure: adding scores that are on different scales


# %%
def two_searches(options: Options) -> None:
    keywords, vectors = keyword_index(options), vector_index(options)
    questions = answerable(options.library.development)

    def by_added_scores(question: str) -> list[Chunk]:
        total = vectors.scores(question)
        for at, score in keywords.scores(question).items():
            total[at] = total.get(at, 0) + score
        return [keywords.chunks[at] for at in best_first(total)]

    heading("Two scales")
    lines = []
    for name, index in (("BM25", keywords), ("cosine", vectors)):
        best = [max(index.scores(question.text).values(), default=0) for question in questions]
        lines.append([name, f"{fmean(best):.1f}", f"{max(best):.1f}"])
    table(["Score", "Best chunk, on average", "Highest"], lines)
    options.claim(float(lines[0][1]) > 10 * float(lines[1][1]), "in a plain sum, BM25 would outvote the vectors")

    heading("Fusion")
    searches = {
        "BM25 alone": keywords.search,
        "vectors alone": vectors.search,
        "scores added": by_added_scores,
        "ranks fused, k=60": first_stage(options),
        "ranks fused, k=1": hybrid(keywords.search, vectors.search, smoothing=1),
    }
    board = [row(name, search, questions) for name, search in searches.items()]
    show_rows("Search", board)
    either = fmean(max(one.recall, other.recall) for one, other in zip(board[0].results, board[1].results, strict=True))
    print(f"Choosing the better search for each question would give {either:.2f}.")


if __name__ == "__main__":
    run(two_searches)


# %% [markdown]
# ## The second stage, and what it costs


# %%
def reranking(options: Options) -> None:
    questions = answerable(options.library.development)
    if not options.local:
        heading("What the pair model learned")
        weights = pair_model(options).weights
        table(["Feature", "Weight"], [[name, f"{weight:.1f}"] for name, weight in zip(FEATURES, weights, strict=True)])

    heading("How many to rerank")
    before = measure(first_stage(options), questions)
    lines = [["none", 0, "-", f"{recall(before):.2f}", f"{mrr(before):.2f}"]]
    for depth in DEPTHS:
        after = measure(Reranker(first_stage(options), judge(options), depth).search, questions)
        pairs = sum(len(result.chunks) for result in after)
        ceiling = fmean(share_found(result.question, result.chunks) for result in after)
        lines.append([depth, pairs, f"{ceiling:.2f}", f"{recall(after):.2f}", f"{mrr(after):.2f}"])
    table(["Candidates", "Pairs judged", "Answer among them", "Recall@5", "MRR"], lines)

    board = rows(options, questions)
    heading("Better and worse")
    show_change(board[-2], board[-1])
    show_scoreboard(board, options)
    keywords, _, fused, reranked = (mrr(each.results) for each in board[-4:])
    options.claim(reranked > fused, f"reranking takes MRR from {fused:.2f} to {reranked:.2f}")
    if options.local:
        options.claim(reranked > keywords + NOISE, "a judge that knows meaning beats BM25 alone")
    else:
        options.claim(reranked < keywords + NOISE, "a judge that only counts words does not beat BM25 alone")


if __name__ == "__main__":
    run(reranking)
