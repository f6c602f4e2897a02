# %% [markdown]
# # Evaluation
# Ask questions that chose nothing, put an interval on every difference, and test the judge before trusting it.

# %%
import random
from collections import Counter
from itertools import pairwise, product
from statistics import fmean

from coursekit.lesson import heading, table
from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options, run
from rag_lessons.kit.text import sentences
from rag_lessons.l00.measuring import answerable, measure
from rag_lessons.l00.scoreboard import show_scoreboard
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l02.scoreboard import keyword_index
from rag_lessons.l05.scoreboard import rows
from rag_lessons.l08.judging import preferred, preferred_both_ways
from rag_lessons.l08.mock import judging_model
from rag_lessons.l08.uncertainty import apparent_and_real_gain, bootstrap, difference

SETTINGS = [(1.2, 0.75), *product([0.3, 1.2, 4], [0, 0.4, 1])]  # k1 and b; the first is the default
SAMPLES = [10, 40, 160]  # questions to tune on
TUNINGS = 200  # for each size, averaged
PAIRS = 40  # of answers, for the judge
PADDING = " This reflects a careful reading of all the relevant material, weighed point by point." * 6


# %% [markdown]
# ## The failure: tuning on the questions that you report


# %%
def tuning(options: Options) -> None:
    heading("Tuning")
    library = options.library
    development, held_out = [], []
    for k1, b in SETTINGS:
        search = BM25(keyword_index(options).chunks, k1=k1, b=b).search
        development.append([result.reciprocal_rank for result in measure(search, library.development)])
        held_out.append([result.reciprocal_rank for result in measure(search, library.held_out)])
    dice = random.Random(0)
    count = len(development[0])
    gains = {}
    for size in sorted({min(size, count) for size in SAMPLES}):
        samples = [dice.sample(range(count), size) for _ in range(TUNINGS)]
        pairs = [apparent_and_real_gain(development, held_out, sample) for sample in samples]
        gains[size] = [fmean(column) for column in zip(*pairs, strict=True)]
    lines = [[size, f"{apparent:+z.3f}", f"{real:+z.3f}"] for size, (apparent, real) in gains.items()]
    table([f"Best of {len(SETTINGS)} settings, chosen on", "Gain in MRR there", "Gain on held-out questions"], lines)
    apparent, real = gains[min(gains)]
    options.claim(apparent > 2 * real, "tuned on a few questions, most of the gain is not there on new ones")


if __name__ == "__main__":
    run(tuning)


# %% [markdown]
# ## The scoreboard on held-out questions, with intervals


# %%
def held_out(options: Options) -> None:
    board = rows(options, options.library.held_out)
    show_scoreboard(board, options)
    scores = {each.name: [result.recall for result in each.results] for each in board}
    heading("Which steps are real?")
    steps = {after: difference(scores[before], scores[after]) for before, after in pairwise(scores)}
    table(
        ["Against the row above", "Recall@5 (95% interval)", ""],
        [[name, step, step.verdict] for name, step in steps.items()],
    )
    verdicts = Counter(step.verdict for step in steps.values())
    options.claim(0 < verdicts["can't tell"] < len(steps), "some steps stand out from luck, and some do not")

    heading("How many questions?")
    last = scores[board[-1].name]
    dice = random.Random(0)
    lines = []
    for count in sorted({min(size, len(last)) for size in (20, 80, len(last))}):
        interval = bootstrap(dice.sample(last, count))
        lines.append([count, f"{interval.low:.2f} to {interval.high:.2f}"])
    table(["Questions", "Recall@5 lies within"], lines)


if __name__ == "__main__":
    run(held_out)


# %% [markdown]
# ## Test the judge on pairs whose winner you know


# %%
def known_pairs(options: Options) -> list[tuple[Question, str, str]]:
    """For each question, the sentence that answers it, and the first found sentence that does not."""
    pairs = []
    for question in answerable(options.library.development):
        found = [each for chunk in keyword_index(options).search(question.text)[:5] for each in sentences(chunk.text)]
        right = [sentence for sentence in found if question.evidence[0].quote in sentence]
        wrong = [sentence for sentence in found if question.answers[0] not in sentence]
        if right and wrong and len(question.evidence) == 1 and not question.earlier:
            pairs.append((question, right[0], wrong[0]))
    return random.Random(0).sample(pairs, min(PAIRS, len(pairs)))


def the_judge(options: Options) -> None:
    heading("A judge's bias")
    model = options.model(judging_model())
    tallies: dict[str, Counter[str]] = {}
    for question, right, wrong in known_pairs(options):
        text, padded = question.text, wrong + PADDING
        choices = {
            "right answer first": preferred(model, text, right, wrong),
            "right answer second": preferred(model, text, wrong, right),
            "both orders": preferred_both_ways(model, text, right, wrong),
            "both orders, wrong one padded": preferred_both_ways(model, text, right, padded),
            "the same, with a reference": preferred_both_ways(model, text, right, padded, question.answers[0]),
        }
        for probe, choice in choices.items():
            verdict = {right: "Right", None: "No verdict"}.get(choice, "Wrong")
            tallies.setdefault(probe, Counter())[verdict] += 1
    columns = ["Right", "Wrong", "No verdict"]
    table(
        [f"Judge ({options.label})", *columns],
        [[probe, *(tally[each] for each in columns)] for probe, tally in tallies.items()],
    )
    if tallies:
        is_biased = tallies["right answer first"]["Right"] > tallies["right answer second"]["Right"]
        options.claim(is_biased, "swapping the answers changes this judge's mind")


if __name__ == "__main__":
    run(the_judge)
