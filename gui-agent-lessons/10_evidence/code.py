# %% [markdown]
# # Evidence that can be checked
# An answer and a link are not enough to check anything. Keep the quote, the time, the page and the way there.

# %%
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from coursekit.lesson import Options, heading, run, table
from coursekit.pages import Reply
from gui_lessons.l00.hard_task import FIX, RELEASES, Release, Site
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import page_to_obs
from gui_lessons.l03.actions import Action, execute
from gui_lessons.l04.agent import Agent
from gui_lessons.l09.production import product
from gui_lessons.l10.evidence import Notebook, verify, with_notebook
from gui_lessons.l10.mock import browsing_model

NOON = datetime(2030, 1, 15, 12, tzinfo=UTC)  # a fixed clock, so that the output repeats


def edit(site: Site, version: str, change: str) -> None:
    site.releases = [replace(one, change=change) if one.version == version else one for one in RELEASES]


EVENTS: dict[str, Callable[[Site], object]] = {
    "nothing": lambda site: None,
    "the line above is edited": lambda site: edit(site, "2.1.0", "drops the fonts"),
    "the quoted line is edited": lambda site: edit(site, "2.0.0", "only made the leak rarer"),
    "a new release is added": lambda site: site.releases.insert(0, Release("3.3.0", 47, "adds alerts")),
    "the site is down": lambda site: site.routes.update({"/releases": Reply("Back soon", 503)}),
}

# %% [markdown]
# ## The failure, then the mechanism
# First a right answer that cannot be checked. Then the same agent with a notebook, and a site that changes under it.


# %%
def evidence_chain(options: Options) -> None:
    with Site() as site, BrowserSession(headed=options.headed) as session:
        agent, url = Agent(session, options.model(browsing_model())), f"{site.url}/releases"
        heading("An answer and a link")
        print(f"{options.label}:", agent.run(FIX.text, url).answer, "Source:", session.page.url)
        session.open(url)
        opened = page_to_obs(session.page).body
        print("Following the link:", opened, sep="\n")
        options.claim("cache leak" not in opened, "nothing has changed, yet the link does not show the fact")

        heading("A chain")
        notebook = Notebook(lambda: NOON)
        with_notebook(agent, notebook).run(FIX.text, url)
        options.claim(bool(notebook.evidence), "the agent cited words that were on the page")
        if not notebook.evidence:
            return
        item = notebook.evidence[-1]
        print("quote:   ", item.quote)
        print("url:     ", item.url)
        print("accessed:", item.accessed_at.isoformat())
        print("moves:   ", *item.moves)
        print("snapshot:", item.snapshot.replace("\n", "\n          "))

        heading("An invented quote")
        invented = Action("cite", ("Version 1.0.0 fixed the cache leak",))
        recorded = len(notebook.evidence)
        result = notebook.act(invented, page_to_obs(session.page), partial(execute, session))
        print(invented, "->", result)
        options.claim(len(notebook.evidence) == recorded, "words that are not on the page are not recorded")

        heading("Later")
        verdicts = {}
        for name, happen in EVENTS.items():
            site.releases = list(RELEASES)
            happen(site)
            verdicts[name] = verify(item), verify(item, agent)
    forged = replace(item, quote=item.quote.replace("2.0.0", "1.0.0"), snapshot=item.snapshot.replace("2.0.0", "1.0.0"))
    verdicts["our record is edited"] = verify(forged), "-"
    table(["What happens", "From the snapshot", "Live"], [(name, *pair) for name, pair in verdicts.items()])
    live = [pair[1] for pair in verdicts.values()]
    options.claim(
        live[:3] == ["still there", "still there", "changed"],
        "an edit to the quote is noticed, and one beside it is not",
    )
    options.claim(live[4] == "unreadable", "a page that cannot be read is neither confirmed nor changed")
    options.claim(live[3] == "changed", "a quote that slides to the next page is a false alarm")


if __name__ == "__main__":
    run(evidence_chain)


# %% [markdown]
# ## The same in production
# The real researcher calls `deep_browse` and writes a report. Then the page is edited, and the report is verified.


# %%
def in_production(options: Options) -> None:
    heading("In production")
    with Site() as site, product(options) as real:
        result, _ = real.research(site, FIX.text, enable_browser=True)
        checks = {"verify --live": real.verify(site, result.markdown, live=True)}
        EVENTS["the quoted line is edited"](site)
        checks["after the edit, verify"] = real.verify(site, result.markdown)
        checks["after the edit, verify --live"] = real.verify(site, result.markdown, live=True)
    found = [item for item in result.evidence if "2.0.0 fixed the cache leak" in item.quote]
    options.claim(bool(found), "deep_browse reaches the same line")
    for item in found[:1]:
        kept = [name for name in ("url", "accessed_at", "sha256", "screenshot") if getattr(item, name)]
        print("steps:", " > ".join(item.steps))
        print("kept: ", ", ".join(kept))
    for name, problems in checks.items():
        print(f"{name}:", "; ".join(problems) or "no problems")
    before, offline, after = checks.values()
    options.claim(not before and not offline and "has changed" in "".join(after), "verify --live notices the edit")


if __name__ == "__main__":
    run(in_production)
