# %% [markdown]
# # Web research
# Every request can succeed and the task still fail. So the task needs a check of its own.

# %%
from urllib.parse import urlsplit

from coursekit.lesson import Options, heading, run, table
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l04.lantern import lantern_site
from scratch_lessons.l04.mock import hasty_researcher
from scratch_lessons.l04.research import Finding, Web, opening, research

# What the readable pages really say. None: no answer can be had, so giving one is wrong.
TRUTH = {
    "default port": "7421",
    "query timeout": "45 seconds",
    "maximum row size": "16 MB",
    "price": None,
    "licence": None,
    "release date": None,
}


# %% [markdown]
# ## The failure: lesson 03's loop, with a search tool and a fetch tool


# %%
def loop_alone(options: Options) -> None:
    heading("The loop alone")
    rows, model = [], options.model(hasty_researcher())
    with lantern_site() as site:
        for topic, truth in TRUTH.items():
            result = run_agent(model, Web(site.url).toolbox(), opening(f"What is the {topic}?"))
            is_right = truth is not None and truth in result.answer
            rows.append((topic, result.status, result.answer, "yes" if is_right else "no"))
        requests = list(site.log)
        statuses = sorted({site.answer(request).status for request in requests})
    table(["Question", "Status", f"Answer ({options.label})", "Right"], rows)
    pages = sum(request.path != "/search" for request in requests)
    print(f"HTTP statuses: {statuses}; pages requested: {pages}; tokens ({options.label}): {model.usage.tokens}")
    answered = sum(row[1] == "answered" for row in rows)
    right = sum(row[-1] == "yes" for row in rows)
    options.claim(right < answered, f"{answered} runs ended as answered, and {right} of them was right")


if __name__ == "__main__":
    run(loop_alone)


# %% [markdown]
# ## The mechanism: an answer counts when its quote is in a page that was read
# The model, the tools, the prompt and the questions are the same.


# %%
def explain(found: Finding, web: Web) -> str:
    if found.quote:
        return f'"{found.quote}" {urlsplit(found.url).path}'
    if web.unread:
        return "; ".join(web.unread.values())
    return f"pages read: {len(web.pages)}"


def with_a_judge(options: Options) -> None:
    heading("With a judge")
    rows, findings, model = [], {}, options.model(hasty_researcher())
    with lantern_site() as site:
        for topic in TRUTH:
            web = Web(site.url)
            findings[topic] = research(model, web, f"What is the {topic}?")
            rows.append((topic, findings[topic].status, explain(findings[topic], web)))
    table(["Question", f"Status ({options.label})", "Evidence, or the reason"], rows)
    pages = sum(request.path != "/search" for request in site.log)
    print(f"pages requested: {pages}; tokens ({options.label}): {model.usage.tokens}")
    right = sum(truth is not None and truth in findings[topic].quote for topic, truth in TRUTH.items())
    answered = sum(found.status == "answered" for found in findings.values())
    options.claim(right == answered == 3, f"{answered} runs ended as answered, and {right} of them were right")
    options.claim(
        (findings["price"].status, findings["release date"].status) == ("no_evidence", "could_not_look"),
        "finding nothing and being unable to look have different statuses",
    )


if __name__ == "__main__":
    run(with_a_judge)
