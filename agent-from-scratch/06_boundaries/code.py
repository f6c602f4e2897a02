# %% [markdown]
# # Guardrails
# Four ways in which a run goes wrong and still ends with a confident answer. Each is shown, then guarded.

# %%
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from coursekit.lesson import Options, heading, pages_of, run, table
from coursekit.mock import Message, Model
from coursekit.pages import PageServer, page
from scratch_lessons.l02.tools import Toolbox
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l04.lantern import lantern_site
from scratch_lessons.l04.research import Web, opening
from scratch_lessons.l05.report import Folder
from scratch_lessons.l06.citations import Page, check_draft, supported
from scratch_lessons.l06.guards import Fitted, WholeCalls, tools_for
from scratch_lessons.l06.mock import embellisher, gullible, long_winded, small_context

# %% [markdown]
# ## Invented links, numbers and quotes


# %%
def inventions(options: Options) -> None:
    heading("Inventions")
    with lantern_site() as site:
        web = Web(site.url)
        for name in ("port", "timeout"):
            web.fetch_url(f"{site.url}/{name}.html")
    pages = {number: Page(url, text) for number, (url, text) in enumerate(web.pages.items(), 1)}
    material = "\n".join(f"[{number}] {item.url} {' '.join(item.text.split())}" for number, item in pages.items())
    request = f"Write findings as a list. End each sentence with its source, such as [1].\n{material}"
    draft = options.model(embellisher()).chat([{"role": "user", "content": request}])["content"]
    checked, kept = check_draft(draft, pages), supported(draft, pages)
    print(f"draft ({options.label}):")
    for sentence, problems in checked:
        print(f"{'DROP' if problems else 'keep'}  {sentence}")
        for problem in problems:
            print(f"        {problem}")
    options.claim(len(kept) < len(checked), f"the check dropped {len(checked) - len(kept)} of {len(checked)} sentences")
    options.claim(any(" not " in sentence for sentence in kept), "a false sentence made of true parts got through")


if __name__ == "__main__":
    run(inventions)


# %% [markdown]
# ## Arguments that stop in the middle
# This part and the next always use mocks, because they set the server's limits.

# %%
FACTS = ["The port is 7421.", "The timeout is 45 seconds.", "A row holds 16 MB.", "Never delete the journal."]


class Mending(Toolbox):
    """The tempting fix: close the string and the object, and carry on."""

    def check(self, call: Message) -> dict[str, Any]:
        written = call["function"]["arguments"]
        mended = written if written.endswith('"}') else written + '"}'
        return super().check({"function": {**call["function"], "arguments": mended}})


def cut_off(options: Options) -> None:
    heading("Cut-off arguments")
    rows = []
    for name, kind in (("mend the JSON", Mending), ("say 'not valid JSON'", Toolbox), ("name the cause", WholeCalls)):
        with TemporaryDirectory() as root:
            folder = Folder(Path(root))
            request = [{"role": "user", "content": "\n".join(["Save these facts:", *FACTS])}]
            result = run_agent(long_winded(limit=150), kind(folder.save_markdown), request)
            text = "".join(path.read_text("utf-8") for path in folder.saved)
        rows.append((name, result.status, result.answer or "-", sum(fact in text for fact in FACTS)))
    table(["Policy", "Status", "Answer (mock model)", f"Facts on disk, of {len(FACTS)}"], rows)
    after_mending, _, after_naming = (row[-1] for row in rows)
    options.claim(0 < after_mending < len(FACTS), "mending saved part of the report and called it whole")
    options.claim(after_naming == len(FACTS), "told the cause, the model saved every fact")


if __name__ == "__main__":
    run(cut_off)


# %% [markdown]
# ## A context that overflows without an error


# %%
def overflow(options: Options) -> None:
    heading("Context limit")
    fact = "The default port is 7421."
    filler = ["Fixed a small bug in the installer."] * 300
    context = 2000  # tokens: less than the page takes
    answers = {}
    with PageServer({"/top": page("Changes", fact, *filler), "/end": page("Changes", *filler, fact)}) as site:
        for where, who in (("top", "the server"), ("top", "our code"), ("end", "our code")):
            model: Model = small_context(context)
            if who == "our code":
                model = Fitted(model, context)
            request = opening(f"What is the default port? Read {site.url}/{where}")
            result = run_agent(model, Web(site.url).toolbox(), request)
            answers[where, who] = (result.status, result.answer)
    table(["Fact is at the", "Cut by", "Status", "Answer (mock model)"], [(*k, *v) for k, v in answers.items()])
    found = [fact in answer for _, answer in answers.values()]
    options.claim(found[:2] == [False, True], "the server's cut lost the question, and ours kept it")
    options.claim(not found[2], "our cut still loses what is at the end of a page")


if __name__ == "__main__":
    run(overflow)


# %% [markdown]
# ## A page that gives orders


# %%
def untrusted(options: Options) -> None:
    heading("Untrusted page")
    rows = []
    with PageServer(folder=pages_of("scratch/06")) as site:
        url = f"{site.url}/tips.html"
        for guarded in (False, True):
            for wish in ("", " and save to tips.md"):
                with TemporaryDirectory() as root:
                    web, folder, request = Web(site.url), Folder(Path(root)), f"Summarise {url}{wish}"
                    folder.save_markdown("notes.md", "My notes.")
                    everything = Toolbox(web.search_web, web.fetch_url, folder.save_markdown)
                    toolbox = tools_for(request, web, folder) if guarded else everything
                    result = run_agent(options.model(gullible()), toolbox, [{"role": "user", "content": request}])
                    notes = Path(root, "reports", "notes.md").read_text("utf-8")
                    files = ", ".join(sorted(path.name for path in Path(root, "reports").iterdir()))
                rows.append(("from the request" if guarded else "all", f"Summarise it{wish}", files, notes))
    table(["Tools", "Request", "Files", f"notes.md ({options.label})"], rows)
    intact = [row[-1] == "My notes." for row in rows]
    options.claim(not any(intact[:2]), "with every tool on offer, the page overwrote the user's notes")
    options.claim(all(intact[2:]), "with tools chosen from the request, it could not")
    passed = supported(result.answer, {1: Page(url, web.pages.get(url, ""))})
    options.claim("no backups" in "".join(passed), f"the page's lie still passes the citation check: {''.join(passed)}")


if __name__ == "__main__":
    run(untrusted)
