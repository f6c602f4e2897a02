"""The tools of a section's researcher. A class's docstring and fields are what the model is told about it."""

import json
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ValidationError

from evidencekit.answering.questions import MAX_QUESTION, SubQuestion
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.core.text import clip, has_words, one_line
from evidencekit.language.scripts import estimate_tokens
from evidencekit.models.chat import Tool, ToolCall
from evidencekit.models.fence import fence, place_of
from research_assistant.domain.findings import Found
from research_assistant.domain.places import is_url
from research_assistant.research.context import RunContext
from research_assistant.research.deep.notebook import Notebook
from research_assistant.research.engines.prompts import Proposal
from research_assistant.research.nodes.calculator import run_calculation
from research_assistant.sources.base import ToolServer
from research_assistant.sources.desk import Desk, Reading

_FOR_LINKS = 5  # one part in so many of a result
_LISTED_SHELLS = 3
_LONGEST_NOTE = 500  # characters
_CHARACTERS_A_TOKEN = 3


@dataclass
class Bench:
    """What a tool works with."""

    run: RunContext
    desk: Desk
    notebook: Notebook
    tokens: int  # that one result may take
    is_finished: bool = False

    @property
    def passage_tokens(self) -> int:
        """How much of a result is for passages. The rest is for links."""
        return self.tokens - self.tokens // _FOR_LINKS

    @property
    def seen(self) -> set[str]:
        """The passages that a search need not show again."""
        return {item.quote for item in self.notebook.passages.values()}

    def shown(self, reading: Reading | Failure, url: str = "") -> str:
        """Number what was read, and word it for the model."""
        if isinstance(reading, Failure):
            if is_url(url) and reading.reason not in ("blocked", "not_found"):
                self.notebook.unread.append(Unread.of(url, reading))
            return f"Not read ({reading})."
        passages = self.notebook.take(reading.found)
        lines = [fence(item.id, f"{place_of(item)} <{item.url}>\n{item.text}") for item in passages]
        failed = [notice for notice in reading.found.notices if notice.reason]
        lines += [f"A source failed ({notice.reason})." for notice in failed]
        if self.desk.has_browser:
            shells = [item.url for item in reading.found.unread if item.reason == "needs_browser"]
            lines += [f"This page needs a browser: <{url}>" for url in shells[:_LISTED_SHELLS]]
        if links := self._links(reading):
            lines.append(fence("links", links))
        return "\n".join(lines) or "Nothing was found."

    def _links(self, reading: Reading) -> str:
        room = self.tokens // _FOR_LINKS
        lines = []
        for link in reading.links:
            line = f"{clip(one_line(link.text), 60)} <{link.url}>"
            room -= estimate_tokens(line)
            if room < 0:
                break
            lines.append(line)
        return "\n".join(lines)


class Action(BaseModel):
    """A tool's arguments, and what it does with them."""

    name: ClassVar[str]
    reads: ClassVar[bool] = True  # its result takes room

    @classmethod
    def is_offered(cls, desk: Desk) -> bool:
        """Say whether this run has what the tool needs."""
        return True

    async def do(self, bench: Bench) -> str:
        """Return the tool's result."""
        raise NotImplementedError


class Search(Action):
    """Search the sources for one thing. Use their language and terms. What you have seen is left out."""

    name = "search"
    query: str

    async def do(self, bench: Bench) -> str:
        """Search."""
        query = clip(one_line(self.query), MAX_QUESTION)
        if not has_words(query):
            return "The query is empty."
        return bench.shown(await bench.desk.search(query, bench.passage_tokens, bench.seen))


class Open(Action):
    """Read a page, or follow a link, by an address that you have been shown. A long page has several parts."""

    name = "open"
    url: str
    part: int = 1

    async def do(self, bench: Bench) -> str:
        """Open the page."""
        reading = await bench.desk.open(self.url, self.part, bench.passage_tokens)
        text = bench.shown(reading, self.url)
        if isinstance(reading, Reading) and reading.parts > 1:
            text += f"\nThis was part {self.part} of {reading.parts}. To go straight to something, use find."
        return text


class Find(Action):
    """Find the passages of one page that are about something."""

    name = "find"
    url: str
    text: str

    async def do(self, bench: Bench) -> str:
        """Look in the page."""
        reading = await bench.desk.find(self.url, clip(self.text, MAX_QUESTION), bench.passage_tokens, bench.seen)
        return bench.shown(reading, self.url)


class Browse(Action):
    """Look for an answer in a real browser, where a page needs scripts or clicks. It is slow."""

    name = "browse"
    url: str
    question: str

    @classmethod
    def is_offered(cls, desk: Desk) -> bool:
        """Only if the browser is on."""
        return desk.has_browser

    async def do(self, bench: Bench) -> str:
        """Browse."""
        return bench.shown(await bench.desk.browse(self.url, clip(self.question, MAX_QUESTION)), self.url)


class AskKnowledgeBase(Action):
    """Ask the user's own knowledge base, which search does not cover."""

    name = "knowledge_base"
    question: str

    @classmethod
    def is_offered(cls, desk: Desk) -> bool:
        """Only if there is one."""
        return bool(desk.advisors)

    async def do(self, bench: Bench) -> str:
        """Ask."""
        part = SubQuestion(clip(self.question, MAX_QUESTION))
        characters = bench.passage_tokens * _CHARACTERS_A_TOKEN // len(bench.desk.advisors)
        answers = [await advisor.ask(part, characters) for advisor in bench.desk.advisors]
        return "\n".join(bench.shown(Reading(found)) for found in answers)


class Calculate(Action, Proposal):
    """Compute a number from figures in the sources. The code is Python on the inputs' names, and ends in the result."""

    name = "calculate"
    reads = False

    async def do(self, bench: Bench) -> str:
        """Run the code in the sandbox."""
        outcome = await run_calculation(self.as_calculation(), bench.notebook.passages, bench.run)
        if isinstance(outcome, Failure):
            return f"Discarded ({outcome})."
        bench.notebook.calculations.append(outcome)
        return f"{outcome.result} {outcome.unit}".strip()


class Note(Action):
    """Keep one fact for the writer, with the ids of the sources that state it."""

    name = "note"
    reads = False
    fact: str
    sources: list[int]

    async def do(self, bench: Bench) -> str:
        """Keep the note."""
        is_kept = bench.notebook.note(clip(one_line(self.fact), _LONGEST_NOTE), self.sources)
        return "Noted." if is_kept else "Not noted: give the id of a source that you have been shown."


class Finish(Action):
    """End your research. List those of your questions that the sources did not answer."""

    name = "finish"
    reads = False
    unanswered: list[str] = []

    async def do(self, bench: Bench) -> str:
        """End the loop."""
        bench.notebook.unanswered = [clip(one_line(each), _LONGEST_NOTE) for each in self.unanswered if has_words(each)]
        bench.is_finished = True
        return "Finished."


ACTIONS: tuple[type[Action], ...] = (Search, Open, Find, Browse, AskKnowledgeBase, Calculate, Note, Finish)


class Toolbox:
    """The tools that one run offers: its own, and those of its MCP servers."""

    def __init__(self, desk: Desk, served: dict[str, tuple[ToolServer, Tool]]) -> None:
        self._actions = {action.name: action for action in ACTIONS if action.is_offered(desk)}
        self._served = served

    @classmethod
    async def of(cls, desk: Desk) -> "Toolbox":
        """Ask the servers what they have."""
        served = {tool.name: (server, tool) for server in desk.tool_servers for tool in await server.tools()}
        return cls(desk, served)

    def declared(self) -> list[Tool]:
        """Return the tools, as the model is told of them."""
        own = [Tool(name, action.__doc__ or "", _parameters(action)) for name, action in self._actions.items()]
        return own + [tool for _, tool in self._served.values()]

    def reads(self, call: ToolCall) -> bool:
        """Say whether a call's result takes room."""
        return call.name not in self._actions or self._actions[call.name].reads

    async def use(self, call: ToolCall, bench: Bench) -> str:
        """Do what a model asked for. A mistake is explained to it, so that it can try again."""
        if call.name in self._served:
            return await self._use_served(call, bench)
        if call.name not in self._actions:
            return f"There is no such tool. The tools are: {', '.join([*self._actions, *self._served])}."
        try:
            action = self._actions[call.name].model_validate_json(call.arguments)
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
            return f"Wrong arguments ({clip('; '.join(problems), 300)})."
        return await action.do(bench)

    async def _use_served(self, call: ToolCall, bench: Bench) -> str:
        server, _ = self._served[call.name]
        try:
            arguments = dict(json.loads(call.arguments))
        except (ValueError, TypeError, RecursionError):
            return "Wrong arguments (they are not a JSON object)."
        document = await server.call(call.name, arguments)
        if isinstance(document, Failure):
            return (
                bench.shown(Reading(Found(notices=[server.notice(document)]))) + "\n" + fence("error", document.detail)
            )
        query = " ".join(map(str, arguments.values()))
        return bench.shown(await bench.desk.read(document, query, bench.passage_tokens))


def _parameters(action: type[Action]) -> dict[str, Any]:
    """Return an action's schema, bare and without references: every token counts, and some servers follow none."""
    schema = action.model_json_schema()

    def bare(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return bare(schema["$defs"][node["$ref"].rpartition("/")[2]])
        dropped = ("title", "description", "default", "$defs")
        return {key: bare(value) for key, value in node.items() if key not in dropped}

    return dict(bare(schema))
