# %% [markdown]
# # Embeddings
# Search by nearness in a space of vectors, and see what an approximate index gives up.

# %%
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.l00.measuring import SHOWN, Result, answerable, recall
from rag_lessons.l00.scoreboard import of_kind, row, show_change, show_result, show_rows, show_scoreboard
from rag_lessons.l01.bm25 import best_first
from rag_lessons.l03.approximate import InvertedFile
from rag_lessons.l03.scoreboard import rows, vector_index
from rag_lessons.l03.vectors import LSA, VectorSearch

PAIRS = [("battery", "cell"), ("battery", "invoice"), ("battery", "电池"), ("Wren", "Heron"), ("报销", "发票")]
SIZES = [10, 50, 200]
PROBES = [1, 2, 4, 8]


# %% [markdown]
# ## The failure: the asker's words are not the author's


# %%
def other_words(options: Options) -> None:
    heading("Other words")
    keywords = rows(options, options.library.development)[-2].results
    paraphrased = of_kind(keywords, "paraphrase") or keywords
    missed = [result for result in paraphrased if result.recall == 0]
    for result in missed[:1]:
        show_result(result)
    options.claim(bool(missed), f"BM25 misses {len(missed)} of {len(paraphrased)} paraphrased questions")


if __name__ == "__main__":
    run(other_words)


# %% [markdown]
# ## The mechanism: texts as vectors


# %%
def by_vectors(options: Options) -> None:
    index = vector_index(options)
    questions = options.library.development
    heading("Nearness")
    lines = []
    for pair in PAIRS:
        first, second = index.embed(list(pair))
        lines.append([f"{first @ second:z.2f}", " ~ ".join(pair)])
    table(["Cosine", "Words"], lines)

    heading("Dimensions")
    texts = [chunk.with_heading for chunk in index.chunks]
    sized = [row(str(size), VectorSearch(index.chunks, LSA(texts, size).embed).search, questions) for size in SIZES]
    show_rows("LSA's dimensions", sized)
    options.claim(recall(sized[-1].results) > recall(sized[0].results), "too few dimensions blur chunks together")

    board = rows(options, questions)
    heading("Better and worse")
    better, worse = show_change(board[-2], board[-1])
    options.claim(better > 0 and worse > 0, f"against BM25, {better} questions got better, and {worse} got worse")
    show_scoreboard(board, options)


if __name__ == "__main__":
    run(by_vectors)


# %% [markdown]
# ## An approximate index: look at fewer vectors


# %%
def approximately(options: Options) -> None:
    heading("An approximate index")
    index = vector_index(options)
    grouped = InvertedFile(index.vectors)
    groups = len(grouped.centres)
    questions = answerable(options.library.development)
    vectors = index.embed([question.text for question in questions])
    exact = [set(best_first(grouped.scores(asked, groups))[:SHOWN]) for asked in vectors]
    lines = []
    for probes in [*(count for count in PROBES if count < groups), groups]:
        compared, kept, results = [], [], []
        for question, asked, nearest in zip(questions, vectors, exact, strict=True):
            ranked = best_first(grouped.scores(asked, probes))
            compared.append(groups + len(ranked))
            kept.append(len(nearest & set(ranked[:SHOWN])) / len(nearest))
            results.append(Result(question, [index.chunks[at] for at in ranked]))
        lines.append(
            [f"{probes} of {groups}", f"{fmean(compared):.0f}", f"{fmean(kept):.2f}", f"{recall(results):.2f}"]
        )
    table(["Groups searched", "Comparisons", "True neighbours kept", "Recall@5"], lines)
    _, comparisons, share_kept, _ = lines[0]
    is_a_trade = int(comparisons) < len(index.chunks) / 4 and 0.5 < float(share_kept) < 1
    options.claim(is_a_trade, "one group is a fraction of the work, and loses some of the true neighbours")


if __name__ == "__main__":
    run(approximately)
