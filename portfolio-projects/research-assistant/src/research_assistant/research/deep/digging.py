"""One section's researcher: a loop over tools, in a conversation that is kept within the model's context."""

from dataclasses import dataclass, field

from evidencekit.citations.prose import read_prose
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip
from evidencekit.models.chat import Message, Reply, ToolCall, prompt_tokens
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import fence, within
from research_assistant.domain.findings import Found, Notice
from research_assistant.research.context import RunContext
from research_assistant.research.deep import prompts
from research_assistant.research.deep.estimate import is_research_spent, result_tokens
from research_assistant.research.deep.notebook import Notebook
from research_assistant.research.deep.tools import Bench, Search, Toolbox
from research_assistant.research.drafting import note_failure
from research_assistant.research.state import Task
from research_assistant.sources.desk import Desk

_MOST_READS = 4  # in one turn
_MOST_CALLS = 40
_SMALLEST_RESULT = 400  # tokens
_RESULTS_IN_A_CONTEXT = 3
_LAST_TURN = "This is your last turn: note what you have not yet noted, and finish."
_TOO_MANY = "Not done: there is no room for more results in this turn. Ask again in the next."
_REPEATED = "Not done: you have made this very call before. Try another, or finish."


@dataclass
class Conversation:
    """The oldest turns give way when there is no room. What was noted and tried in them stays."""

    assignment: str
    opening: str  # the result of the search that code makes first
    notebook: Notebook
    turns: list[list[Message]] = field(default_factory=list)  # a reply, and the results of its calls
    tried: list[str] = field(default_factory=list)

    def prompt(self, room: int) -> list[Message]:
        """Return as much of the conversation as fits."""
        whole = [*self._head(self.opening), *(message for turn in self.turns for message in turn)]
        spare = prompt_tokens(self._head("")) + room
        if prompt_tokens(whole) <= spare:
            return whole
        if not self.turns or room <= 0:
            return self._head(within(self.opening, room))
        head = self._head(self._recap(room // 3))
        kept = _shortened(self.turns[-1], spare - prompt_tokens(head))
        for turn in reversed(self.turns[:-1]):
            if prompt_tokens([*head, *turn, *kept]) > spare:
                break
            kept = turn + kept
        return head + kept

    def _head(self, material: str) -> list[Message]:
        task = f"{self.assignment}\n\n{material}".strip()
        return [{"role": "system", "content": prompts.RESEARCHER}, {"role": "user", "content": task}]

    def _recap(self, tokens: int) -> str:
        notes = [f"- {note.text} {note.evidence}" for note in self.notebook.notes]
        recap = "\n".join(["Calls made:", *self.tried, "Notes kept:", *reversed(notes)])
        return f"Earlier results are no longer shown.\n{fence('earlier', within(recap, tokens))}"


def _shortened(turn: list[Message], tokens: int) -> list[Message]:
    """Cut a turn's results to fit. If its calls alone are too long, it is left out."""
    reply, *results = turn
    room = tokens - prompt_tokens([reply, *({**result, "content": ""} for result in results)])
    if room <= 0:
        return []
    whole = prompt_tokens(results)
    if whole <= room:
        return turn
    shares = [room * prompt_tokens([result]) // whole for result in results]
    cut = [
        {**result, "content": within(result["content"], share)} for result, share in zip(results, shares, strict=True)
    ]
    return [reply, *cut]


class Digger:
    """Researches one task."""

    def __init__(self, task: Task, run: RunContext, client: ModelClient, toolbox: Toolbox, bench: Bench) -> None:
        self._task = task
        self._run = run
        self._client = client
        self._toolbox = toolbox
        self._bench = bench
        self._conversation = Conversation(prompts.assignment(run.request, task), "", bench.notebook)

    async def dig(self) -> Found:
        """Take turns until the model finishes, or the turns or the budget end."""
        await self._search_first()
        for turn in range(1, self._task.turns + 1):
            is_last = turn == self._task.turns or await self._is_out_of_budget()
            if is_last and self._conversation.turns:
                self._conversation.turns[-1][-1]["content"] += f"\n{_LAST_TURN}"
            reply = await self._client.act("research", self._conversation.prompt, self._toolbox.declared())
            if isinstance(reply, Failure):
                await note_failure(self._run.journal, self._client, "read", reply)
                break
            await self._take_turn(reply, is_last)
            if is_last or self._bench.is_finished or not reply.calls:
                break
        return self._bench.notebook.found()

    async def _search_first(self) -> None:
        """No server can be made to call a tool, so code takes the step that is always needed."""
        query = self._task.questions[0]
        result = await Search(query=query).do(self._bench)
        self._conversation.opening = f"So far only your first question has been searched for. That gave:\n{result}"

    async def _is_out_of_budget(self) -> bool:
        if is_research_spent(self._run):
            await self._run.journal.degraded(Notice("research_budget"))
            return True
        return False

    async def _take_turn(self, reply: Reply, is_last: bool) -> None:
        notebook = self._bench.notebook
        for section in read_prose(reply.text, notebook.passages):  # a model may write its notes as cited sentences
            for claim in section.claims:
                notebook.note(claim.text, claim.evidence)
        context = await self._client.context_size(strong=True)
        reads = [call for call in reply.calls[:_MOST_CALLS] if self._toolbox.reads(call)]
        room = context // _RESULTS_IN_A_CONTEXT
        allowed = [] if is_last else reads[: min(_MOST_READS, max(1, room // _SMALLEST_RESULT))]
        self._bench.tokens = min(result_tokens(context), room // max(1, len(allowed)))
        results = []
        for at, call in enumerate(reply.calls):
            is_refused = at >= _MOST_CALLS or (call in reads and call not in allowed)
            results.append(call.answered(_TOO_MANY if is_refused else await self._use(call)))
        self._conversation.turns.append([reply.message, *results])
        if allowed:
            self._bench.is_finished = False  # it asked for something that it has not yet seen

    async def _use(self, call: ToolCall) -> str:
        made = f"{call.name} {clip(call.arguments, 200)}"
        if self._toolbox.reads(call):
            if made in self._conversation.tried:
                return _REPEATED
            self._conversation.tried.append(made)
            await self._run.journal.note("tool", section=self._task.topic, call=made)
        return await self._toolbox.use(call, self._bench)


async def dig(task: Task, run: RunContext, client: ModelClient, desk: Desk) -> Found:
    """Research a task with tools, and return the notes with their passages."""
    desk.notice_addresses(" ".join(task.pages))
    bench = Bench(run, desk, Notebook(), result_tokens(await client.context_size(strong=True)))
    return await Digger(task, run, client, await Toolbox.of(desk), bench).dig()
