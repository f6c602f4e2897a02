"""Runs and watches on two servers and three workers, while processes are killed and the database crashes."""

import random
import re
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from coursekit.mock import CHAT_PATH, Prompt
from coursekit.pages import PageServer, page
from coursekit.postgres import Postgres
from research_assistant_benchmarks import world
from research_assistant_benchmarks.cluster import Cluster, until

_FACTS = ["The Lantern daemon listens on port 7421.", "Audit logs are kept for 90 days.", "The Team plan has 50 seats."]
_PARTS = [
    "Which port does the Lantern daemon listen on",
    "How long are audit logs kept",
    "How many seats has the Team plan",
]
_SECONDS_TO_READ = [0.2, 1.5, 3]  # by sub-question, so that a kill finds some branches finished and some not
_SECONDS_BETWEEN_KILLS = 4  # a process takes nearly that long to start
_USERS = ("ana", "bo", "cy", "di")


@dataclass
class Outcome:
    accepted: int = 0
    answered: int = 0
    kills: int = 0
    taken_over: int = 0
    with_finished_branches: int = 0  # of those taken over
    repeated_branches: int = 0
    messages_for_a_change: Counter[int] = field(default_factory=Counter)  # watches, by how many they posted
    alerts: int = 0
    tracebacks: int = 0


class _World:
    """The pages, the search engine, and a model that notes when it is asked to read for each sub-question."""

    def __init__(self) -> None:
        self.read_at: dict[str, list[float]] = defaultdict(list)
        self.server = PageServer({f"/{at}": page("Lantern", fact) for at, fact in enumerate(_FACTS)})
        self.server.routes["/search"] = world.searxng([f"{self.server.url}/{at}" for at in range(len(_FACTS))])
        self.server.routes[CHAT_PATH] = world.research_model(read=self._read).route

    def _read(self, prompt: Prompt) -> Any:
        asked = prompt.last.rpartition("Question: ")[2]
        for part, seconds in zip(_PARTS, _SECONDS_TO_READ, strict=True):
            if found := re.match(rf"{part} \(case \d+\)\?", asked):
                self.read_at[found.group()].append(time.time())
                time.sleep(seconds)
        return world.usual_answer(prompt)

    def show(self, number: int, price: int) -> None:
        self.server.routes[f"/item/{number}"] = page(
            f"Item {number}", f"The price of item {number} is {price} dollars."
        )


def weather(folder: Path, postgres: Postgres, *, runs: int, watches: int, kills: int) -> Outcome:
    """The work arrives bit by bit, so that every kill falls in the middle of some."""
    outcome = Outcome()
    outside = _World()
    settings = {**world.web_settings(outside.server), **world.model_settings(outside.server)}
    settings |= {"DATABASE_URL": postgres.new_database(), "REPORT_FIRST_LOOK": "false", "MAX_BACKOFF": "1"}
    with outside.server, Cluster(folder, **settings) as cluster:
        tokens = [cluster.add_user(name) for name in _USERS]
        for _ in range(2):
            cluster.add_server()
        for _ in range(3):
            cluster.add_worker()
        _add_watches(cluster, outside, tokens, watches)

        dice = random.Random(21)
        accepted = {}
        for step in range(kills):
            for number in range(step, runs, kills):
                token = tokens[number % len(tokens)]
                accepted[_submit(cluster, token, number, dice)] = token
            for number in range(step, watches, kills):
                outside.show(number, 250)
            time.sleep(dice.uniform(0.5, 1.5) * _SECONDS_BETWEEN_KILLS)
            if step == kills // 2:
                postgres.crash()
                postgres.start()
            victim = dice.choice(cluster.servers if step % 4 == 3 else cluster.workers)
            outcome.kills += victim.process.poll() is None
            victim.kill()
            victim.start()

        _let_settle(cluster, tokens)
        outcome.accepted = len(accepted)
        for run_id, token in accepted.items():
            _judge_run(cluster.get(f"/api/runs/{run_id}", token), outside, outcome)
        _judge_inboxes(cluster, tokens, watches, outcome)
        outcome.tracebacks = sum(machine.log().count("Traceback") for machine in cluster.servers + cluster.workers)
    return outcome


def _add_watches(cluster: Cluster, outside: _World, tokens: list[str], count: int) -> None:
    for number in range(count):
        outside.show(number, 100)
        spec = {"name": f"item {number}", "target": f"{outside.server.url}/item/{number}", "topic": "price"}
        cluster.servers[0].call("POST", "/api/watches", tokens[number % len(tokens)], {**spec, "every": "30s"})
    until(lambda: all(watch["health"] == "ok" for watch in _all(cluster, "/api/watches", tokens)), 300, 1)


def _all(cluster: Cluster, path: str, tokens: list[str]) -> list[Any]:
    return [item for token in tokens for item in cluster.get(path, token)]


def _submit(cluster: Cluster, token: str, number: int, dice: random.Random) -> str:
    """A request that got no answer may have been taken, so it is looked for before it is sent again."""
    question = " ".join(f"{part} (case {number})?" for part in _PARTS)
    while True:
        status, body = dice.choice(cluster.servers).call("POST", "/api/runs", token, {"question": question})
        if status == 202:
            return str(body["run_id"])
        for run in cluster.get(f"/api/runs?q={quote(f'case {number})')}", token):
            if run["question"] == question:
                return str(run["run_id"])
        time.sleep(0.2)


def _let_settle(cluster: Cluster, tokens: list[str]) -> None:
    """Wait until every watch has been looked at twice more, so that a second message would have come."""
    for _ in range(2):
        since = time.time()

        def all_checked(since: float = since) -> bool:
            watches = _all(cluster, "/api/watches", tokens)
            return all(watch["checked_at"] and _seconds(watch["checked_at"]) > since for watch in watches)

        until(all_checked, 600, 2)
    listed = "/api/runs?limit=1000"
    until(lambda: all(run["status"] not in ("queued", "running") for run in _all(cluster, listed, tokens)), 600, 2)


def _seconds(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def _judge_run(run: dict[str, Any], outside: _World, outcome: Outcome) -> None:
    markdown = run["result"]["markdown"] if run["result"] else ""
    outcome.answered += run["status"] == "complete" and all(fact in markdown for fact in _FACTS)
    kinds = [event["kind"] for event in run["trace"]]
    last_start = len(kinds) - kinds[::-1].index("started") if "started" in kinds else 0
    outcome.taken_over += kinds.count("started") > 1
    outcome.with_finished_branches += "researched" in kinds[:last_start]
    finished = set()
    for event in run["trace"]:
        if event["kind"] in ("researching", "researched") and event["key"] in finished:
            outcome.repeated_branches += 1
        elif event["kind"] == "researched":
            finished.add(event["key"])
            # The model's own log is the second witness. A trace's times are in whole seconds.
            asked_at = outside.read_at[event["question"]]
            outcome.repeated_branches += not asked_at or max(asked_at) > _seconds(event["at"]) + 1


def _judge_inboxes(cluster: Cluster, tokens: list[str], watches: int, outcome: Outcome) -> None:
    messages = _all(cluster, "/api/inbox", tokens)
    told = Counter(each["watch"] for each in messages if each["channel"] != "alert" and "250" in each["body"])
    outcome.messages_for_a_change = Counter(told[f"item {number}"] for number in range(watches))
    outcome.alerts = sum(message["channel"] == "alert" for message in messages)
