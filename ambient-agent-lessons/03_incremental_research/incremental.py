"""Research only what changed, with the earlier conclusions at hand, and say what is no longer true."""

import json
from dataclasses import dataclass
from typing import Any

from ambient_lessons.l00.baseline import Item, ask
from ambient_lessons.l02.watcher import Change
from coursekit.mock import Model

UPDATE = (
    "You update a report. For each question, copy the sentence of the new text that matters, word for word, "
    "and give the number of the earlier conclusion that it overturns, or null. Reply with JSON only: "
    '{"answers": [{"question": 1, "now": "...", "overturns": null}]}'
)


@dataclass(frozen=True)
class Finding:
    section: str
    now: str  # empty where the text was removed
    was: str = ""  # the earlier conclusion, or the removed text where there was none


@dataclass(frozen=True)
class Brief:
    findings: list[Finding]
    conclusions: list[Item]  # the living report, after these findings

    def text(self, url: str) -> str:
        lines = []
        corrections = [finding for finding in self.findings if finding.was]
        news = [finding for finding in self.findings if not finding.was]
        for finding in corrections + news:
            if finding.was:
                lines += ["CORRECTED", f"  was: {finding.was}", f"  now: {finding.now or '(removed from the page)'}"]
            else:
                lines += ["NEW", f"  {finding.now}"]
            lines.append(f"  source: {url}, {finding.section}")
        return "\n".join(lines)


def sub_question(number: int, change: Change) -> str:
    """Put one change to the model as a numbered question."""
    lines = [f"Question {number}: what follows from this {change.kind} item in {change.section}?"]
    if change.old:
        lines.append(f"Old: {change.old}")
    if change.new:
        lines.append(f"New: {change.new}")
    return "\n".join(lines)


def json_in(reply: str) -> dict[str, Any]:
    """The object in a reply, with any chatter or code fence around it left out; empty if there is none."""
    try:
        found: dict[str, Any] = json.loads(reply[reply.index("{") : reply.rindex("}") + 1])
    except ValueError:
        return {}
    return found


def answer_to(number: int, reply: str) -> dict[str, Any]:
    """Return the model's answer to one question; empty if it gave none."""
    answers = json_in(reply).get("answers")
    if not isinstance(answers, list):
        return {}
    for answer in answers:
        if isinstance(answer, dict) and answer.get("question") == number:
            return answer
    return {}


def verified(change: Change, answer: dict[str, Any], earlier: list[Item]) -> Finding:
    """Turn the model's answer into a finding whose words all come from the page or from our own report."""
    now = change.new
    quote = answer.get("now")
    if isinstance(quote, str) and quote and quote in change.new:
        now = quote

    number = answer.get("overturns")
    if type(number) is int and 1 <= number <= len(earlier):  # isinstance would let JSON's `true` through
        return Finding(change.section, now, was=earlier[number - 1].text)
    lost = [item.text for item in earlier if lost_its_source(item, change)]
    if lost:
        return Finding(change.section, now, was=" ".join(lost))
    if change.kind == "removed":
        return Finding(change.section, now, was=change.old)
    return Finding(change.section, now)


def lost_its_source(conclusion: Item, change: Change) -> bool:
    """Say whether this change took away the text that the conclusion quotes."""
    if conclusion.section != change.section:
        return False
    return conclusion.text in change.old and conclusion.text not in change.new


def revised(earlier: list[Item], changes: list[Change], findings: list[Finding]) -> list[Item]:
    """Return the report without the conclusions that no longer hold, and with the new ones."""
    overturned = {finding.was for finding in findings}
    report = []
    for item in earlier:
        is_unsupported = any(lost_its_source(item, change) for change in changes)
        if item.text not in overturned and not is_unsupported:
            report.append(item)
    report += [Item(finding.section, finding.now) for finding in findings if finding.now]
    return list(dict.fromkeys(report))  # without repeats, in order


def update(model: Model, topic: str, earlier: list[Item], changes: list[Change]) -> Brief:
    """Research all the changes in one call, with the earlier conclusions in the prompt."""
    if not changes:
        return Brief([], earlier)
    context = "\n".join(f"[{number}] {item.text}" for number, item in enumerate(earlier, 1))
    questions = [sub_question(number, change) for number, change in enumerate(changes, 1)]
    material = "\n\n".join([f"Topic: {topic}", f"Earlier conclusions:\n{context}", *questions])
    reply = ask(model, UPDATE, material)
    findings = []
    for number, change in enumerate(changes, 1):
        answer = answer_to(number, reply)
        findings.append(verified(change, answer, earlier))
    return Brief(findings, revised(earlier, changes, findings))
