"""Grading by a model, with the rules as a floor."""

from pydantic import BaseModel

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, printable, squeeze
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence
from research_assistant.ambient.model import Change, Grade, Level

_TASK = (
    "You grade a change against a topic. major: a reversal, withdrawal, moved deadline, security fix or breaking "
    'change. none: wording only. Otherwise, or in doubt, minor. Reply with JSON: {"level": "minor", "reason": "..."}'
)


class Verdict(BaseModel):
    level: Level
    reason: str = ""


async def grade_with_model(client: ModelClient, topic: str, changes: list[Change], by_rule: Grade) -> Grade:
    lines = (f"{clip(c.context, 60)} | was: {clip(c.was, 240)} | now: {clip(c.now, 240)}" for c in changes[:8])
    listed = "\n".join(lines)

    def prompt(room: int) -> list[Message]:
        material = fence("changes", clip(listed, max(room, 1)))
        return [
            {"role": "system", "content": f"{_TASK} {DATA_RULE}"},
            {"role": "user", "content": f"{material}\nTopic: {topic}"},
        ]

    verdict = await client.json("grade", prompt, Verdict)
    if isinstance(verdict, Failure):
        return Grade("minor", f"the grader failed ({verdict.reason}); by rule: {by_rule.reason}")
    # A page can talk a model into "none". What the rules find serious, or the model never saw, is still kept.
    kept = verdict.level == "none" and (by_rule.level == "major" or len(changes) > 8)
    return Grade("minor" if kept else verdict.level, clip(squeeze(printable(verdict.reason)), 300) or by_rule.reason)
