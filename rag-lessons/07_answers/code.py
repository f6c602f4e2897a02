# %% [markdown]
# # Answers
# Cite a source for each sentence, check that the source bears it out, and refuse when nothing does.

# %%
from dataclasses import replace

from coursekit.lesson import heading, table
from rag_lessons.kit.options import Options, run
from rag_lessons.kit.text import opening
from rag_lessons.l00.scoreboard import show_scoreboard
from rag_lessons.l04.scoreboard import reranker
from rag_lessons.l05.scoreboard import rows
from rag_lessons.l07.claims import CLAIMS, KINDS
from rag_lessons.l07.grading import OUTCOMES, calibrated, entailment_judge, never_refusing, tally
from rag_lessons.l07.mock import careless_model

COSTS = [0.5, 1, 3]  # of a wrong answer, where a right one gains 1


# %% [markdown]
# ## The failure: a search always finds something


# %%
def always_an_answer(options: Options) -> None:
    heading("A question with no answer")
    answerer = never_refusing(reranker(options), options)
    absent = [question for question in options.library.development if not question.evidence]
    for question in absent[:2]:
        print(f"Q: {question.text}")
        for claim in answerer.ask(question.text):
            print(f"  {options.label}: {opening(claim.text, 110)} [{claim.source.document}]")
    answered = tally(answerer.ask, absent)["Absent: answered"]
    options.claim(
        answered > 0, f"{answered} of {len(absent)} unanswerable questions get a cited answer ({options.label})"
    )


if __name__ == "__main__":
    run(always_an_answer)


# %% [markdown]
# ## Does the source say so?


# %%
def checking_claims(options: Options) -> None:
    heading("A careless writer")
    checked = replace(never_refusing(reranker(options), options), model=careless_model())
    unchecked = replace(checked, entails=lambda source, claim: True)
    altered = {}
    for name, answerer in (("citation only", unchecked), ("citation and entailment", checked)):
        claims = [claim for question in options.library.development for claim in answerer.ask(question.text)]
        altered[name] = len([claim for claim in claims if claim.text not in claim.source.with_heading])
    table(["Check", "Altered figures that reach the reader (mock writer)"], altered.items())
    options.claim(altered["citation and entailment"] < altered["citation only"] / 2, "the check stops most of them")

    heading("Judging the judge")
    entails = entailment_judge(options)
    lines = []
    for at, (kind, is_true) in enumerate(KINDS.items()):
        accepted = [source for source, claims in CLAIMS.items() if entails(source, claims[at])]
        lines.append([kind, "all" if is_true else "none", f"{len(accepted)} of {len(CLAIMS)}"])
    table(["Claim", "Should pass", f"Passed ({'entailment model' if options.local else options.label})"], lines)


if __name__ == "__main__":
    run(checking_claims)


# %% [markdown]
# ## Saying "it isn't there"


# %%
def refusing(options: Options) -> None:
    heading("Refusing")
    library = options.library
    eager = never_refusing(reranker(options), options)
    answerers = {"never refuse": eager}
    for cost in COSTS:
        answerers[f"a wrong answer costs {cost}"] = calibrated(eager, library.training, cost)
    tallies = {name: tally(answerer.ask, library.development) for name, answerer in answerers.items()}
    lines = [[name, *(counts[each] for each in OUTCOMES)] for name, counts in tallies.items()]
    table([f"Threshold ({options.label})", *OUTCOMES], lines)
    never, *_, strict = tallies.values()
    options.claim(strict["Absent: answered"] < never["Absent: answered"], "a threshold refuses what is not there")
    options.claim(strict["Right"] < never["Right"], "and it gives up right answers to do so")
    show_scoreboard(rows(options, library.development), options)


if __name__ == "__main__":
    run(refusing)
