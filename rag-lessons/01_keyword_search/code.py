# %% [markdown]
# # Keyword search
# Find the words of a language that has no spaces, and let a rare word count for more than a common one.

# %%
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.l00.baseline import paragraphs, words
from rag_lessons.l00.measuring import recall
from rag_lessons.l00.scoreboard import row, show_gain, show_rows
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l01.scoreboard import rows
from rag_lessons.l01.terms import terms

PAIRS = [("叉车在哪里充电？", "叉车充电间位于一楼。"), ("Replacing batteries", "Replace the battery.")]


# %% [markdown]
# ## The failure: a question and its answer share no word


# %%
def what_is_a_word(options: Options) -> None:
    heading("What is a word?")
    for question, answer in PAIRS:
        for split in (words, terms):
            shared = sorted(set(split(question)) & set(split(answer)))
            print(f"{split.__name__}: {list(split(question))} and {list(split(answer))} share {shared}")
    question, answer = PAIRS[0]
    options.claim(not set(words(question)) & set(words(answer)), "split at spaces, the Chinese pair shares nothing")


if __name__ == "__main__":
    run(what_is_a_word)


# %% [markdown]
# ## The mechanism: an inverted index, and BM25


# %%
class WithoutIdf(BM25):
    def idf(self, term: str) -> float:
        return 1.0


def each_part(options: Options) -> None:
    chunks = paragraphs(options.library.documents)
    questions = options.library.development
    index = BM25(chunks)
    heading("The index")
    shown = ["the", "battery", "wren", "叉车"]
    lines = [[len(index.postings.get(terms(word)[0], {})), f"{index.idf(terms(word)[0]):.1f}", word] for word in shown]
    table(["Chunks", "IDF", "Term"], lines)
    touched = fmean(len(index.scores(question.text)) for question in questions)
    print(f"A question touches {touched:.0f} of the {len(chunks)} chunks, on average.")

    heading("Each part taken out")
    variants = {
        "BM25": index,
        "without bigrams and stems": BM25(chunks, split=words),
        "without IDF": WithoutIdf(chunks),
        "without saturation (k1=1000)": BM25(chunks, k1=1000),
        "without length (b=0)": BM25(chunks, b=0),
    }
    board = [row(name, variant.search, questions) for name, variant in variants.items()]
    show_rows("Search", board)
    whole, by_spaces, unweighted = (recall(each.results) for each in board[:3])
    options.claim(whole > unweighted > by_spaces, "finding the terms matters most, and then weighing them")


if __name__ == "__main__":
    run(each_part)


# %% [markdown]
# ## Whom it helped, and whom it hurt


# %%
def against_the_baseline(options: Options) -> None:
    show_gain(rows(options, options.library.development), options)


if __name__ == "__main__":
    run(against_the_baseline)
