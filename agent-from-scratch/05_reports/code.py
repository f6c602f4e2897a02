# %% [markdown]
# # Reports, citations and saving
# The user asked for a file with sources. Code can make sure of both, so neither is left to the model.

# %%
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from coursekit.lesson import Options, heading, run, table
from coursekit.mock import Model
from scratch_lessons.l02.tools import Toolbox, ToolError
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l04.lantern import lantern_site
from scratch_lessons.l04.research import Web
from scratch_lessons.l05.mock import TEMPERAMENTS, writer
from scratch_lessons.l05.report import Folder, opening, write_report

TOPIC, FILE = "Lantern's row size, port and timeout", "reports/lantern.md"
PAGE_OF = {"16 MB": "/rows.html", "7421": "/port.html", "45 seconds": "/timeout.html"}  # where each fact really is
COLUMNS = ["File exists", "References that were read", "Facts cited rightly", "Model calls"]


def models(options: Options) -> dict[str, Model]:
    if options.real:
        return {options.label: options.model(writer("deaf"))}
    return {temperament: writer(temperament) for temperament in TEMPERAMENTS}


def on_disk(root: str) -> str:
    path = Path(root, FILE)
    return path.read_text("utf-8") if path.exists() else ""


def cited_rightly(report: str) -> int:
    """Count the facts whose citation leads, through the references, to the page that holds them."""
    body, _, ending = report.partition("## References")
    paths = dict(re.findall(r"\[(\d+)\].*?https?://[^/\s]+(/[\w.-]*)", ending))
    right = 0
    for fact, path in PAGE_OF.items():
        marker = re.search(rf"{fact}.*?\[(\d+)\]", body)
        if marker and paths.get(marker[1]) == path:
            right += 1
    return right


def references(report: str, requested: list[str]) -> tuple[int, int]:
    """How many of the references the site was really asked for, and how many there are."""
    paths = re.findall(r"https?://[^/\s]+(/[\w.-]*)", report.partition("## References")[2])
    return sum(path in requested for path in paths), len(paths)


# %% [markdown]
# ## The failure: offer a save tool, and hope


# %%
def hoping(options: Options) -> None:
    heading("Left to the model")
    rows, real, cited = [], 0, 0
    for name, model in models(options).items():
        with lantern_site() as site, TemporaryDirectory() as root:
            web = Web(site.url)
            toolbox = Toolbox(web.search_web, web.fetch_url, Folder(Path(root)).save_markdown)
            result = run_agent(model, toolbox, opening(TOPIC, FILE))
            report = on_disk(root)
        good, total = references(report or result.answer, [request.path for request in site.log])
        facts = f"{cited_rightly(report or result.answer)} of {len(PAGE_OF)}"
        rows.append((name, result.status, "yes" if report else "no", f"{good} of {total}", facts, model.usage.calls))
        real += good
        cited += total
    table([options.label.capitalize(), "Status", *COLUMNS], rows)
    files = sum(row[2] == "yes" for row in rows)
    options.claim(files < len(rows), f"{files} of {len(rows)} runs left a file")
    options.claim(real < cited, "the references name pages that the site was never asked for")


if __name__ == "__main__":
    run(hoping)


# %% [markdown]
# ## The mechanism: code keeps the sources and decides when the job is done


# %%
def making_sure(options: Options) -> None:
    heading("Decided by code")
    rows, reports, sound = [], [], []
    for name, model in models(options).items():
        with lantern_site() as site, TemporaryDirectory() as root:
            who = write_report(model, Web(site.url), Path(root), TOPIC, FILE)
            report = on_disk(root)
        good, total = references(report, [request.path for request in site.log])
        facts = f"{cited_rightly(report)} of {len(PAGE_OF)}"
        rows.append((name, who, "yes" if report else "no", f"{good} of {total}", facts, model.usage.calls))
        reports.append(report)
        sound.append(total > 0 and good == total)
    table([options.label.capitalize(), "Saved by", *COLUMNS], rows)
    files = [report for report in reports if report]
    options.claim(len(files) == len(rows), f"{len(files)} of {len(rows)} runs left a file")
    options.claim(all(sound), "every reference is in the site's request log")
    all_right = all(cited_rightly(report) == len(PAGE_OF) for report in reports)
    options.claim(all_right, "every fact cites the page that holds it")
    heading("The file")
    print(reports[-1])


if __name__ == "__main__":
    run(making_sure)


# %% [markdown]
# ## A file name is untrusted input
# Each name is tried in a temporary folder of its own.


# %%
def file_names(options: Options) -> None:
    heading("File names")
    rows, outside = [], 0
    for name in ("lantern.md", "../notes.md", "drafts/../../notes.md", "run.py"):
        with TemporaryDirectory() as root:
            try:
                outcome = Folder(Path(root)).save_markdown(name, "text")
            except ToolError as error:
                outcome = f"refused: {error}"
            outside += len(list(Path(root).glob("*.md")))
        rows.append((name, outcome))
    table(["File name", "Outcome"], rows)
    options.claim(outside == 0, f"{outside} files were written outside reports/")


if __name__ == "__main__":
    run(file_names)
