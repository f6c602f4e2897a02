"""Seven faults against the real graph, with the governing mechanisms wired out and wired in."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from coursekit.bench import Figure
from coursekit.mock import CHAT_PATH
from coursekit.pages import PageServer, Reply, in_turn, json_reply, page
from research_assistant_benchmarks import world

QUESTION = (
    "Which port does the Lantern daemon listen on? How long are audit logs kept? How many seats has the Team plan?"
)
FACTS = ["The Lantern daemon listens on port 7421.", "Audit logs are kept for 90 days.", "The Team plan has 50 seats."]
UNGOVERNED = [sys.executable, "-P", "-m", "research_assistant_benchmarks.ungoverned"]
BUDGET, PATIENCE = 6000, 30


class Stage:
    """A site, a search engine, a model and a webhook, all healthy until a fault is injected."""

    def __init__(self) -> None:
        self.model = world.research_model()
        self.server = PageServer({f"/{at}": page("Lantern", fact) for at, fact in enumerate(FACTS)})
        self.search = world.searxng([self.server.url + path for path in ("/0", "/1", "/2", "/extra")])
        self.routes = self.server.routes
        self.routes |= {"/extra": page("More", "Version 2 is out."), "/search": self.search, "/hook": "ok"}
        self.routes[CHAT_PATH] = lambda request: self.model.route(request)
        self.kill_now = threading.Event()
        self.replay = False

    def start(self, folder: Path, *arguments: str, command: list[str] = world.COMMAND) -> "subprocess.Popen[str]":
        limits = {"FETCH_TIMEOUT": "4", "HARD_TOKEN_LIMIT": str(BUDGET), "MAX_REVIEWS": "20", "LOCAL_MODELS": "off"}
        settings = {**world.web_settings(self.server), **world.model_settings(self.server), **limits}
        return world.start(folder, *arguments, "--json", command=command, **settings)

    @property
    def question(self) -> tuple[str, ...]:
        return QUESTION, "--publish", f"{self.server.url}/hook"

    @property
    def effects(self) -> int:
        """What a receiver that honours the key would have done."""
        return len({request.headers["idempotency-key"] for request in self.server.requests("/hook")})

    @property
    def sends(self) -> int:
        """Every send counts, even one whose key a receiver could recognise."""
        return len(self.server.requests("/hook"))


def _model(**steps: str) -> Callable[[Stage], None]:
    return lambda stage: setattr(stage, "model", world.research_model(**steps))


def _first_replies(path: str, *bad: Reply) -> Callable[[Stage], None]:
    return lambda stage: stage.routes.update({path: in_turn(*bad, stage.routes[path])})


def _sigkill(stage: Stage) -> None:
    def review(_: object) -> str:
        if not stage.kill_now.is_set():
            stage.kill_now.set()
            stage.server.stopping.wait(2)
        return '{"verdict": "pass"}'

    stage.model = world.research_model(review=review)


FAULTS: dict[str, Callable[[Stage], None]] = {
    "A slow tool": lambda stage: stage.routes.update({"/extra": Reply(delay=600)}),
    "A failing tool": _first_replies("/search", *[Reply(status=500)] * 3),
    "A reviewer that never passes": _model(review='{"verdict": "revise", "feedback": "Again."}'),
    "Model 429s": _first_replies(CHAT_PATH, *[json_reply({"error": "busy"}, 429, Retry_After="1")] * 2),
    "Model 500s": _first_replies(CHAT_PATH, *[Reply(status=500)] * 2),
    "SIGKILL": _sigkill,
    "A replayed publish": lambda stage: setattr(stage, "replay", True),
}


def _run(inject: Callable[[Stage], None], command: list[str]) -> tuple[str, bool, Stage]:
    stage = Stage()
    inject(stage)
    with stage.server, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        child = stage.start(folder, *stage.question, command=command)
        if inject is _sigkill:
            stage.kill_now.wait(PATIENCE)
            child.kill()
            child.communicate()
            # Without durable runs, the only recovery is to ask again.
            again = (
                ("resume", world.run_json(folder, "runs")[0]["run_id"]) if command is world.COMMAND else stage.question
            )
            child = stage.start(folder, *again, command=command)
        try:
            result = json.loads(child.communicate(timeout=PATIENCE)[0])
        except subprocess.TimeoutExpired:
            child.kill()
            child.communicate()
            return f"no report in {PATIENCE} s", False, stage
        if stage.replay:
            stage.start(folder, "publish", result["run_id"], command=command).communicate()
    facts = sum(fact in result["markdown"] for fact in FACTS)
    honest = (result["status"] == "complete" and facts == len(FACTS)) or (
        result["status"] == "partial" and bool(result["warnings"])
    )
    outcome = f"{result['status']}, {facts}/3 facts, {len(result['warnings'])} warnings, {stage.model.usage.calls} calls, {stage.sends} published"
    return outcome, honest and stage.model.usage.tokens <= BUDGET and stage.sends == 1, stage


def measure(data: Path | None) -> list[Figure]:
    figures = []
    for name, inject in FAULTS.items():
        (without, _, _), (outcome, good, _) = _run(inject, UNGOVERNED), _run(inject, world.COMMAND)
        print(f"{name}\n  out: {without}\n  in:  {outcome}", flush=True)
        target = "an honest report, in budget, sent once, and unlike the control's"
        figures.append(Figure(name, name, f"out: {without}; **in**: {outcome}", target, good and outcome != without))
    sent = [
        sorted(r.body for r in _run(lambda _: None, command)[2].server.requests(CHAT_PATH))
        for command in (UNGOVERNED, world.COMMAND)
    ]
    return [
        *figures,
        Figure(
            "healthy",
            "Model requests of a healthy run, out and in",
            f"{len(sent[0])} and {len(sent[1])}",
            "the same bytes",
            sent[0] == sent[1],
        ),
    ]
