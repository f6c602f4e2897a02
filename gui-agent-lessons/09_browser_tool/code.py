# %% [markdown]
# # The browser as a research tool
# The course's parts, as they ship. This runs the real `BrowserTool` and the real researcher on lesson 00's site.

# %%
import sys
from contextlib import closing
from dataclasses import replace
from unittest.mock import patch

from coursekit.lesson import Options, heading, run, table
from gui_lessons.l00.baseline import Source, answer, snippets
from gui_lessons.l00.hard_task import LATEST, PORT, Site
from gui_lessons.l00.mock import reading_model
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l09.production import product, wait
from gui_lessons.l09.tiers import LazyBrowser, Tiers
from research_assistant.browser_tool import BrowserTool, format_evidence_for_prompt

# %% [markdown]
# ## The failure, then the mechanism: snippets alone, and snippets with a second tier
# One question and one model. Only the material differs. `situations` also gives `Tiers` a dead link and a crash.


# %%
def situations(site: Site, browser: LazyBrowser) -> list[tuple[str, str, int, str]]:
    """Ask one `Tiers` four times. A row says how the release list was read, and counts the launches so far."""
    tiers, rows = Tiers([site.host], browser), []
    listing = Source(f"{site.url}/releases", "An old snippet.", "snippet")
    dead = Source(f"{site.url}/moved", "An old snippet.", "snippet")

    def ask(name: str, question: str, hits: list[Source]) -> None:
        found = tiers.deepen(question, hits)
        rows.append((name, found.sources[-1].via, browser.launches, found.notes[-1]))

    ask("asked for the port", PORT.text, [listing])
    ask("asked for the latest", LATEST.text, [listing])
    ask("a dead link comes first", LATEST.text, [dead, listing])
    browser.get().browser.close()
    ask("Chromium has died", LATEST.text, [listing])
    return rows


def two_tiers(options: Options) -> None:
    model = options.model(reading_model())
    with Site() as site, product(options) as real:
        found = snippets(site.url, LATEST.text)
        with closing(LazyBrowser(lambda: BrowserSession(headed=options.headed))) as browser:
            asked = situations(site, browser)
            toy = Tiers([site.host], browser).deepen(LATEST.text, found).sources
        tool, urls = real.tool(site), [f"{site.url}/moved", f"{site.url}/releases"]
        job = real.job(site)
        evidence = wait(tool.browse_for_evidence(LATEST.text, urls, job=job))
    read = {item.url: Source(item.url, item.text, item.via) for item in evidence}
    materials = {"snippets alone": found, "with Tiers": toy, "with BrowserTool": [read.get(s.url, s) for s in found]}
    said = {name: answer(model, LATEST.text, sources) for name, sources in materials.items()}
    verdicts = [LATEST.verdict(text, site) for text in said.values()]
    heading("Snippets, and snippets with evidence")
    table(["Material", "Verdict", f"Answer ({options.label})"], zip(said, verdicts, said.values(), strict=True))
    options.claim(verdicts == ["WRONG", "right", "right"], "the page as it is now corrects the stale snippet")
    heading("Routing, reuse and fallback")
    table(["Situation", "Read via", "Launches", "Last note"], asked)
    launches = [count for _, _, count, _ in asked]
    options.claim(launches == [0, 1, 1, 2], "Chromium starts when first needed, is reused, and is replaced when dead")
    options.claim(all(via == "browser" for _, via, _, _ in asked[1:]), "neither failure cost the release list")
    heading("What the model is given")
    print(format_evidence_for_prompt([replace(item, accessed_at="TIME") for item in evidence]))
    print("unread:", *(f"{item.url} ({item.reason})" for item in job.unread))
    options.claim(len(evidence) == len(job.unread) == 1, "one page failed, was named, and did not stop the other")


if __name__ == "__main__":
    run(two_tiers)


# %% [markdown]
# ## The whole researcher: when the browser opens, and what is left when it fails
# The broken browser is real: BROWSER_PATH names a program that is not Chromium, and so exits at once.


# %%
def failing_browser(options: Options) -> None:
    with Site() as site, product(options) as real:
        launches = real.tool(site).chromium.launches
        runs = {
            "off (the default)": real.research(site, LATEST.text),
            "on, but not needed": real.research(site, PORT.text, enable_browser=True),
            "not installed": real.research(site, LATEST.text, enable_browser=True, browser_path="no-such-browser"),
        }
        unused = real.tool(site).chromium.launches == launches
        broken = BrowserTool(real.settings(site, browser_path=sys.executable))
        try:  # the shared tool keeps the path that it was first given, so this one has to be put in its place
            with patch("research_assistant.services.wiring.research.wanted_browser", return_value=broken):
                runs["will not start"] = real.research(site, LATEST.text, enable_browser=True)
        finally:
            broken.shut_down()
    heading("A failing browser")
    rows = [
        (name, result.status, ", ".join(sorted({item.via for item in result.evidence})) or "-", "; ".join(why) or "-")
        for name, (result, why) in runs.items()
    ]
    table(["Browser", "Status", "Evidence via", "Router"], rows)
    absent, fallen = runs["not installed"][0], runs["will not start"][0]
    print("not installed:", *(warning.partition(";")[0] for warning in absent.warnings if "no part" in warning))
    print("will not start:", *(warning for warning in fallen.warnings if "snippets" in warning))
    options.claim(unused, "a question that plain HTTP answers starts no Chromium")
    options.claim(
        fallen.status == "partial" and "snippet" in {item.via for item in fallen.evidence},
        "with a broken browser there is still a report: partial, and marked as resting on a snippet",
    )


if __name__ == "__main__":
    run(failing_browser)
