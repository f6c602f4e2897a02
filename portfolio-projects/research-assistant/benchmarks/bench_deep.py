"""What `--depth deep` adds, with a stand-in model: three hops, long reports at two context sizes, and a kill."""

import json
import tempfile
import threading
from pathlib import Path

from coursekit.bench import Figure
from coursekit.mock import CHAT_PATH, MockModel, Prompt
from coursekit.pages import PageServer
from research_assistant_benchmarks import hops, researcher, world

_SEEDS = range(10)
_CONTEXTS = (4096, 128_000)
_REQUEST = (
    "Report on storing an application's data from Python with SQLite: transactions and isolation; "
    "write-ahead logging and checkpoints; threads, processes and locking; data types, dates and JSON; "
    "indexes and the query planner; backups, corruption and recovery; compare pickle, shelve, dbm and csv files."
)
_KILLED_AT = 4  # the section that is being written


def measure(data: Path | None) -> list[Figure]:
    """Run each case through the command line."""
    sources = [argument for name in ("python3.11-doc", "sqlite3-doc") for argument in ("--source", world.site(name))]
    world.fetch_models()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures = _hops(folder)
        arguments: list[object] = [_REQUEST, *sources, "--depth", "deep", "--no-memory"]
        figures += [_long_report(folder, arguments, context) for context in _CONTEXTS]
        return [*figures, _killed(folder, arguments)]


def _hops(folder: Path) -> list[Figure]:
    found = {"deep": 0, "standard": 0}
    for seed in _SEEDS:
        with PageServer({CHAT_PATH: world.research_model(review=researcher.review).route}) as server:
            case = hops.build(server, seed)
            settings = world.web_settings(server) | world.model_settings(server)
            for depth in found:
                result = world.run_json(folder, case.question, "--depth", depth, "--no-memory", **settings)
                if any(case.answer in claim["text"] and claim["supported"] for claim in result["claims"]):
                    found[depth] += 1
    deep, standard = found.values()
    return [
        Figure("hops", "An answer three hops away, found by `deep`", f"{deep} of {len(_SEEDS)}", "9", deep >= 9),
        Figure("hops_standard", "The same, by `standard`", f"{standard} of {len(_SEEDS)}", "0", standard == 0),
    ]


def _long_report(folder: Path, arguments: list[object], context: int) -> Figure:
    mock = world.research_model()
    with mock.server() as server:
        result = world.run_json(folder, *arguments, LLM_CONTEXT_TOKENS=str(context), **world.model_settings(server))
        limits = [request.json()["max_tokens"] for request in server.requests(CHAT_PATH)]
        sent = [request.json() for request in server.requests(CHAT_PATH)]
    sizes = [Prompt(body["messages"], body.get("tools", [])).tokens for body in sent]
    fullest = max(size + limit for size, limit in zip(sizes, limits, strict=True))
    markdown = result["markdown"]
    sections = len([heading for heading in _headings(mock) if f"\n## {heading}\n" in markdown])
    tables = markdown.count("\n| --- |")
    pages = len({item["url"] for item in result["evidence"]})
    return Figure(
        f"context_{context}",
        f"At {context:,} tokens: sections; tables; cited pages; the fullest prompt with its reply's room",
        f"{sections}; {tables}; {pages}; {fullest:,}",
        f"5; 1; 20; {context:,}",
        sections >= 5 and tables >= 1 and pages >= 20 and fullest <= context,
    )


def _headings(mock: MockModel) -> list[str]:
    (asked,) = [prompt for prompt in mock.prompts if world.step_of(prompt) == "outline"]
    return [section["heading"] for section in json.loads(researcher.outline(asked))["sections"]]


def _heading_of(prompt: Prompt) -> str:
    return prompt.last.partition("Your section: ")[2].partition("\n")[0]


def _killed(folder: Path, arguments: list[object]) -> Figure:
    begun: list[str] = []
    reached, killed = threading.Event(), threading.Event()

    def write(prompt: Prompt) -> str:
        begun.append(_heading_of(prompt))
        if len(set(begun)) == _KILLED_AT:
            reached.set()
            killed.wait()
        return researcher.section(prompt)

    mock = world.research_model(section=write)
    with mock.server() as server:
        settings = world.model_settings(server)
        process = world.start(folder, *arguments, command=world.COMMAND, **settings)
        threading.Thread(target=process.communicate).start()
        reached.wait(timeout=1200)
        process.kill()
        killed.set()
        process.wait()
        finished, calls = set(begun) - {begun[-1]}, len(mock.prompts)
        result = world.run_json(folder, "resume", world.run_json(folder, "runs")[0]["run_id"], **settings)
    after = mock.prompts[calls:]
    rewritten = [each for each in after if world.step_of(each) == "section" and _heading_of(each) in finished]
    repeated = len(rewritten) + len([each for each in after if world.step_of(each) in ("outline", "research")])
    is_whole = all(f"\n## {heading}\n" in result["markdown"] for heading in _headings(mock))
    label = f"Killed after {len(finished)} sections and resumed: calls that repeat finished work"
    return Figure("resumed", label, str(repeated) if is_whole else "sections were lost", "0", is_whole and not repeated)
