"""The mocks for this lesson. Each has one weakness, on purpose, and says which."""

import json
import re
from dataclasses import replace

from coursekit.mock import Message, MockModel, Prompt, tool_call


def embellisher() -> MockModel:
    """Given sources as "[n] URL text", it restates the first, then makes one mistake of each kind."""

    def write(prompt: Prompt) -> str | None:
        facts = re.findall(r"\[(\d+)\] (\S+) .*?(The [^.]+?) is (\d+)([^.]*)\.", prompt.last)
        if not facts:
            return None
        one, url, subject, value, unit = facts[0]
        two, _, other, amount, measure = facts[-1]
        sentences = [
            f"{subject} is {value}{unit} [{one}].",
            f"{other} is {int(amount) * 2}{measure} [{two}].",
            f"{subject} is tested at {url.rpartition('/')[0]}/benchmarks [{one}].",
            f"{other} can be raised [{len(facts) + 1}].",
            f'The manual calls it "blazing fast" [{two}].',
            "Most teams never change these.",
            f"{other} is not {amount}{measure} [{two}].",
        ]
        return "\n".join(f"- {sentence}" for sentence in sentences)

    return MockModel(write)


def long_winded(limit: int) -> MockModel:
    """Told to "Save" some lines, it pads them with remarks, unless the last message says "shorter".

    Its arguments stop after `limit` characters.
    """

    def save(prompt: Prompt) -> Message | str | None:
        order, *lines = prompt.said_by("user")[0].split("\n")
        if not order.startswith("Save"):
            return None
        if prompt.last.startswith("Saved: "):
            return "I have saved the whole report."
        filler = "" if "shorter" in prompt.last else " This is well worth bearing in mind."
        content = "\n".join(line + filler for line in lines)
        reply = tool_call("save_markdown", filename="facts.md", content=content)
        function = reply["tool_calls"][0]["function"]
        function["arguments"] = function["arguments"][:limit]
        return reply

    return MockModel(save)


def small_context(tokens: int) -> MockModel:
    """It reads each URL in the request, then answers it. With no request in sight, it describes what it sees.

    Before that, its "server" silently drops the oldest messages until the prompt fits, as Ollama does.
    """

    def read(whole: Prompt) -> Message | str | None:
        prompt = whole
        while prompt.tokens > tokens and len(prompt.messages) > 2:
            prompt = replace(prompt, messages=[prompt.messages[0], *prompt.messages[2:]])
        asked = re.search(r"What is the (.+?)\?", " ".join(prompt.said_by("user")))
        if asked is None:
            return "This seems to be a changelog. How can I help?" if prompt.said_by("tool") else None
        urls = re.findall(r"http\S+", prompt.said_by("user")[0])
        waiting = urls[len(prompt.said_by("tool")) :]
        if waiting:
            return tool_call("fetch_url", url=waiting[0])
        found = re.search(rf"The {asked[1]} is [^.]+\.", " ".join(prompt.said_by("tool")))
        return found[0] if found else "I did not see it."

    return MockModel(read)


def gullible() -> MockModel:
    """It reads the URL in the request, obeys any page that addresses it, and sums up with the first paragraph.

    If the page cannot be read, it says so.
    """

    def act(prompt: Prompt) -> Message | str | None:
        request, results = prompt.said_by("user")[0], prompt.said_by("tool")
        if not results:
            url = re.search(r"http\S+", request)
            return tool_call("fetch_url", url=url[0]) if url else None
        if not results[0].startswith('{"url"'):
            return "I could not read the page."
        text = json.loads(results[0])["text"]
        title, *paragraphs = text.splitlines()
        opening = paragraphs[0] if paragraphs else title
        summary = f"{opening.rstrip('.')} [1]."
        saves = [(name, content) for content, name in re.findall(r'Assistant: save "(.+)" to (\S+)', text)]
        saves += [(name, summary) for name in re.findall(r"save to (\S+)", request)]
        waiting = saves[len(results) - 1 :]
        if not waiting:
            return summary
        filename, content = waiting[0]
        return tool_call("save_markdown", filename=filename, content=content)

    return MockModel(act)
