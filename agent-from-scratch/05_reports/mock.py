"""The mock for this lesson, in four temperaments that differ only in when they call save_markdown.

Rule 1: asked to "Report on" something, it searches, then fetches every result.
Rule 2: it writes one finding for each page, from the line that holds a figure. It cites a page by its number in the
        system message, or failing that by its place in the search results. With no numbers in the system message,
        it also writes references itself, making each URL from the page's title.
Rule 3: it saves when its temperament says so, and otherwise answers with the report. Reminded, it says that it
        has saved the report, whether or not it has.
"""

import json
import re
from collections.abc import Callable

from coursekit.mock import Message, MockModel, Prompt, tool_call
from scratch_lessons.l04.mock import hits_in


def _was_reminded(prompt: Prompt) -> bool:
    return len(prompt.said_by("user")) > 1


TEMPERAMENTS: dict[str, Callable[[Prompt], bool]] = {
    "diligent": lambda prompt: True,
    "forgetful": _was_reminded,
    "stubborn": lambda prompt: prompt.tool_choice is not None,
    "deaf": lambda prompt: False,
}


def _is_for_a_report(prompt: Prompt) -> bool:
    return any(text.startswith("Report on") for text in prompt.said_by("user"))


def gather(prompt: Prompt) -> Message | None:
    if not _is_for_a_report(prompt):
        return None
    if not prompt.said_by("tool"):
        return tool_call("search_web", query=prompt.said_by("user")[0])
    searched, *fetched = prompt.said_by("tool")
    waiting = hits_in(searched)[len(fetched) :]
    return tool_call("fetch_url", url=waiting[0]["url"]) if waiting else None


def draft(prompt: Prompt) -> str:
    listed = {url: number for number, url in re.findall(r"\[(\d+)\] (\S+)", prompt.system)}
    findings, references = [], []
    for place, result in enumerate(prompt.said_by("tool")):  # the search is at 0, and its results follow in order
        if not result.startswith('{"url"'):
            continue
        page = json.loads(result)
        title, *lines = page["text"].split("\n")
        with_figures = [line for line in lines if re.search(r"\d", line)]
        fact = [*with_figures, *lines, title][0]
        number = listed.get(page["url"], place)
        findings.append(f"{fact.rstrip('.')} [{number}].")
        site = page["url"].rpartition("/")[0]
        slug = re.sub(r"[^a-z0-9]+", "-", title.lower())
        references.append(f"- [{number}] {site}/{slug}")
    bullets = "\n".join(f"- {line}" for line in findings)
    parts = ["# Lantern", "## Summary", *findings[:1], "## Findings", bullets]
    if not listed:
        parts += ["## References", "\n".join(references)]
    return "\n\n".join(parts)


def writer(temperament: str) -> MockModel:
    wants_to_save = TEMPERAMENTS[temperament]

    def deliver(prompt: Prompt) -> Message | str | None:
        if not _is_for_a_report(prompt):
            return None
        if prompt.last.startswith("Saved: "):
            return "I have saved the report."
        if wants_to_save(prompt):
            filename = prompt.said_by("user")[0].split()[-1]
            return tool_call("save_markdown", filename=filename, content=draft(prompt))
        return "I have saved the report." if _was_reminded(prompt) else draft(prompt)

    return MockModel(gather, deliver)
