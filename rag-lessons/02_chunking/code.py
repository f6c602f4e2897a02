# %% [markdown]
# # Chunking
# A search can return only the pieces that you cut. Compare ways of cutting, at the same cost.

# %%
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.l00.measuring import answerable, measure, recall, share_found
from rag_lessons.l00.scoreboard import of_kind, show_gain, show_result
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.chunking import by_structure, recall_within, windows, without_headings
from rag_lessons.l02.scoreboard import rows

BUDGET = 500  # tokens of the prompt


# %% [markdown]
# ## The failure: a paragraph does not say what it is about


# %%
def a_lost_subject(options: Options) -> None:
    heading("A lost subject")
    before, after = rows(options, options.library.development)[-2:]
    pairs = zip(of_kind(before.results, "sibling"), of_kind(after.results, "sibling"), strict=True)
    mended = [old for old, new in pairs if old.recall == 0 and new.recall == 1]
    for result in mended[:1]:
        show_result(result)
    options.claim(bool(mended), f"{len(mended)} questions that name one of several like documents fail in this way")


if __name__ == "__main__":
    run(a_lost_subject)


# %% [markdown]
# ## Sizes, overlap and headings, all searched by the same BM25


# %%
def ways_to_cut(options: Options) -> None:
    heading("Ways to cut")
    documents = options.library.documents
    questions = answerable(options.library.development)
    ways = {
        "windows of 30": windows(documents, 30),
        "windows of 100": windows(documents, 100),
        "windows of 100, overlap 25": windows(documents, 100, overlap=25),
        "windows of 400": windows(documents, 400),
        "structure, no headings": without_headings(by_structure(documents)),
        "structure and headings": by_structure(documents),
    }
    uncut, at_five, within = {}, {}, {}
    lines = []
    for name, chunks in ways.items():
        results = measure(BM25(chunks).search, questions)
        uncut[name] = fmean(share_found(question, chunks) for question in questions)
        at_five[name] = recall(results)
        within[name] = fmean(recall_within(result, BUDGET) for result in results)
        cost = fmean(result.tokens for result in results)
        lines.append(
            [name, len(chunks), f"{uncut[name]:.2f}", f"{at_five[name]:.2f}", round(cost), f"{within[name]:.2f}"]
        )
    table(["Cut", "Chunks", "Answer uncut", "Recall@5", "Tokens", f"Recall in {BUDGET} tokens"], lines)
    options.claim(uncut["windows of 100, overlap 25"] > uncut["windows of 100"], "overlap saves answers from the knife")
    flattered = at_five["windows of 400"] > within["windows of 400"] + 0.1
    options.claim(flattered, "large chunks look far better at five chunks than at equal cost")
    options.claim(max(within, key=within.__getitem__) == "structure and headings", "at equal cost, headings win")


if __name__ == "__main__":
    run(ways_to_cut)


# %% [markdown]
# ## Whom it helped, and whom it hurt


# %%
def against_bare_paragraphs(options: Options) -> None:
    show_gain(rows(options, options.library.development), options)


if __name__ == "__main__":
    run(against_bare_paragraphs)
