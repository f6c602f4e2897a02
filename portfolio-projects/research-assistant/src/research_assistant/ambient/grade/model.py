"""Grading by a model, with the rules as a floor."""

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, one_line
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence
from research_assistant.domain.watch import Change, Grade, Level

_TASK = (
    "You grade a change against a topic. major: a reversal, withdrawal, moved deadline, security fix or breaking "
    'change. none: wording only. Otherwise, or in doubt, minor. Reply with JSON: {"level": "minor", "reason": "..."}'
)


_SHOWN = 8  # changes


class Verdict(BaseModel):
    """The model's reply."""

    level: Level
    reason: str = ""


async def grade_with_model(client: ModelClient, topic: str, changes: list[Change], by_rule: Grade) -> Grade:
    """Ask the model to grade the weightiest changes."""
    listed = "\n".join(map(_line, changes[:_SHOWN]))

    def prompt(room: int) -> list[Message]:
        material = fence("changes", clip(listed, max(room, 1)))
        return [
            {"role": "system", "content": f"{_TASK} {DATA_RULE}"},
            {"role": "user", "content": f"{material}\nTopic: {topic}"},
        ]

    verdict = await client.json("grade", prompt, Verdict)
    if isinstance(verdict, Failure):
        why = translate("grade.failed", language_of(topic), reason=verdict.reason, by_rule=by_rule.reason)
        return Grade("minor", why)
    level = verdict.level
    # A page can talk a model into "none". What the rules find serious, or the model never saw, is still kept.
    if level == "none" and (by_rule.level == "major" or len(changes) > _SHOWN):
        level = "minor"
    return Grade(level, clip(one_line(verdict.reason), 300) or by_rule.reason)


def _line(change: Change) -> str:
    return f"{clip(change.context, 60)} | was: {clip(change.was, 240)} | now: {clip(change.now, 240)}"
