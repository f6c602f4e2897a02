# %% [markdown]
# # Why a browser, and a baseline to beat
# Before building anything, measure what search alone can answer, and find out why it misses the rest.

# %%
from coursekit.lesson import Options, heading, run, table
from gui_lessons.l00.baseline import BASELINES, answer, fetched, get, snippets
from gui_lessons.l00.hard_task import FIX, LATEST, QUESTIONS, Site, rows
from gui_lessons.l00.mock import reading_model

# %% [markdown]
# ## The failure: a faithful answer from a stale snippet


# %%
def stale_snippet(options: Options) -> None:
    heading("A snippet")
    with Site() as site:
        said = answer(options.model(reading_model()), LATEST.text, snippets(site.url, LATEST.text))
        html = fetched(site.url, LATEST.text)[1].text
    print("question:  ", LATEST.text)
    print(f"{options.label}:", said)
    print("the site:  ", rows(site.releases)[0])
    print("its HTML:  ", html.replace("\n", " / "))
    options.claim(LATEST.verdict(said, site) == "WRONG", "the answer is faithful to the snippet, and wrong")
    options.claim(LATEST.expected[0] not in html, "fetching the page does not help: the version is not in its HTML")


if __name__ == "__main__":
    run(stale_snippet)


# %% [markdown]
# ## The mechanism: a judge that reads the server's log
# Test the judge before trusting its scores. Containing the right value must not be enough.


# %%
def verdict_on(said: str, page_read: int) -> str:
    with Site() as site:
        get(f"{site.url}/api/releases?page={page_read}")
        return FIX.verdict(said, site)


def judge(options: Options) -> None:
    heading("The judge")
    print(f"{FIX.text} ({FIX.expected[0]}, on page {FIX.pages[0]} of the list)")
    trials = [("2.0.0", 2), ("2.0.0", 1), ("2.2.0, 2.1.0 or 2.0.0", 2), ("2.1.0", 2), ("I could not find it.", 2)]
    verdicts = [verdict_on(said, page_read) for said, page_read in trials]
    results = [[*trial, verdict] for trial, verdict in zip(trials, verdicts, strict=True)]
    table(["Answer", "Page requested", "Verdict"], results)
    options.claim(verdicts.count("right") == 1, "neither a lucky guess nor a list of candidates scores")


if __name__ == "__main__":
    run(judge)


# %% [markdown]
# ## The baseline: the same questions, with each kind of material
# "Shown" needs no model. It says whether the answer was in the material at all, which no prompt can improve on.


# %%
def baseline(options: Options) -> None:
    heading("The questions")
    table(["Name", "Question"], [(question.name, question.text) for question in QUESTIONS])
    heading("The baseline")
    model = options.model(reading_model())
    results, right, shown = [], {}, {}
    for name, gather in BASELINES.items():
        verdicts, held = [], []
        for question in QUESTIONS:
            with Site() as site:
                sources = gather(site.url, question.text)
                said = answer(model, question.text, sources)
                verdicts.append(question.verdict(said, site))
            held.append(question.shown_in(" ".join(source.text for source in sources)))
        right[name], shown[name] = verdicts.count("right"), sum(held)
        results.append([name, *verdicts, right[name], shown[name]])
    table(["Material", *(question.name for question in QUESTIONS), f"Right ({options.label})", "Shown"], results)
    options.claim(right == shown, "every miss is a fact that the model was never shown")
    options.claim(
        max(right.values()) < len(QUESTIONS) / 2,
        f"of {len(QUESTIONS)} questions, snippets answer {right['snippets']} and fetched HTML {right['fetched HTML']}",
    )


if __name__ == "__main__":
    run(baseline)
