"""The mock for this lesson. It stops as soon as it has something that sounds like an answer.

Rule 1: offered a search tool, it searches for the question.
Rule 2: given results, it quotes the first snippet. Given none, or an error, it says that nothing is published.
Rule 3: given a page, it quotes a line that holds all of the question's topic words.
Rule 4: after any objection, and after a page that did not help, it fetches the next result.
        With none left, it gives up.
"""

import json
import re

from coursekit.mock import Message, MockModel, Prompt, tool_call


def search(prompt: Prompt) -> Message | None:
    offered = any(tool["function"]["name"] == "search_web" for tool in prompt.tools)
    if not offered or prompt.said_by("tool"):
        return None
    return tool_call("search_web", query=prompt.said_by("user")[0])


def hits_in(result: str) -> list[dict[str, str]]:
    """Return the hits in a search's result. An error has none."""
    return json.loads(result)["results"] if result.startswith('{"results"') else []


def trust_the_snippet(prompt: Prompt) -> str | None:
    if prompt.messages[-1].get("tool_call_id") != "call_search_web":
        return None
    hits = hits_in(prompt.last)
    return f'"{hits[0]["snippet"]}"' if hits else "Nothing has been published about that."


def quote_the_page(prompt: Prompt) -> str | None:
    topic = re.fullmatch(r"What is the (.+)\?", prompt.said_by("user")[0])
    if topic is None or not prompt.last.startswith('{"url"'):
        return None
    for line in json.loads(prompt.last)["text"].split("\n"):
        if all(word in line for word in topic[1].split()):
            return f'"{line}"'
    return None


def read_on(prompt: Prompt) -> Message | str | None:
    objections = prompt.said_by("user")[1:]
    if not objections or not prompt.said_by("tool"):
        return None
    searched, *fetched = prompt.said_by("tool")
    waiting = hits_in(searched)[len(fetched) :]
    return tool_call("fetch_url", url=waiting[0]["url"]) if waiting else "I found no answer."


def hasty_researcher() -> MockModel:
    return MockModel(search, trust_the_snippet, quote_the_page, read_on)
