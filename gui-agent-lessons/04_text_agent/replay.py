"""A run as a file, and a way to play it again with no model, stopping where the site no longer matches."""

import difflib
import json
from dataclasses import asdict, replace
from pathlib import Path

from coursekit.mock import MockModel
from gui_lessons.l02.observation import Observation
from gui_lessons.l03.actions import Result
from gui_lessons.l04.agent import Agent, Layer, Run, Step, Stop


def save(run: Run, path: Path) -> None:
    path.write_text(json.dumps(asdict(run), ensure_ascii=False, indent=1), "utf-8")


def load(path: Path) -> Run:
    saved = json.loads(path.read_text("utf-8"))
    steps = []
    for fields in saved.pop("steps"):
        result = Result(**fields.pop("result"))
        steps.append(Step(**fields, result=result))
    return Run(steps=steps, **saved)


class SamePages(Layer):
    """A recorded `click(3)` means something only on the page where it was chosen."""

    def __init__(self, recorded: Run) -> None:
        self.expected = enumerate(recorded.steps, 1)

    def observe(self, obs: Observation) -> Observation:
        number, step = next(self.expected)
        if obs.fingerprint != step.fingerprint:
            lines = difflib.ndiff(step.fingerprint.split("\n"), obs.fingerprint.split("\n"))
            changes = [line for line in lines if line.startswith(("+", "-"))]
            raise Stop("diverged", "\n".join([f"step {number}:", *changes]))
        return obs


def replay(recorded: Run, agent: Agent, url: str) -> Run:
    """Run `agent` as it is set up, with the recorded replies in place of its model."""
    replies = iter(step.reply for step in recorded.steps)
    tape = MockModel(lambda prompt: next(replies))
    layers = [SamePages(recorded), *agent.layers]
    player = replace(agent, model=tape, layers=layers, max_steps=len(recorded.steps))
    return replace(player.run(recorded.task, url), tokens=0)
