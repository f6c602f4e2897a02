"""The agent: the model proposes each step, and code decides when the work is finished."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import prompt
from .intent import refers_back, requested_file
from .llm import Call, Message, Model, ModelError, Reply, TooLargeError, reply_tokens
from .settings import UsageError
from .sources import flag_unknown_links, reading_list
from .state import AgentState, Task, size
from .text import is_chinese, one_line
from .tools import Toolbox, ToolError

SAVE = "save_markdown"
MAX_CALLS_A_STEP = 5
MAX_SAME_CALL = 2


@dataclass
class Agent:
    model: Model
    tools: Toolbox
    context_tokens: int = 4096
    max_steps: int = 10
    log: Callable[[str, str], None] = lambda kind, text: None
    state: AgentState = field(default_factory=AgentState)

    def run(self, request: str) -> Task:
        task = Task({"role": "user", "content": request}, requested_file(request))
        if task.file and task.file.name:
            try:
                self.tools.reports.path_for(task.file.name)  # better now than after minutes of research
            except ToolError as error:
                raise UsageError(f"cannot save to {task.file.name}: {error}") from None
        if task.file and refers_back(request):
            task.draft = self.state.last_draft
        self.state.messages.append(task.request)
        try:
            self._agent_loop(task)
        except ModelError as error:
            task.problems.append(str(error))
        if task.looks and not any(task.looks):
            task.problems.append("could not look: every search and fetch for this request failed")
        if task.owes_file:
            self._save_for_the_model(task)
        self.state.last_draft = task.draft or self.state.last_draft
        task.answer = flag_unknown_links(task.answer, self.state.sources)[0]
        return task

    def _agent_loop(self, task: Task) -> None:
        reminders = [(prompt.NUDGE, None), (prompt.FORCE, SAVE)]
        force_tool_name: str | None = None
        was_empty = False
        for _ in range(self.max_steps):
            reply = self._ask(task, self.tools.schemas(saving=task.file is not None), force_tool_name)
            if reply.calls:
                self._run_calls(task, reply)
                if force_tool_name:
                    return
            elif not reply.text and not task.draft and not task.saved:
                if was_empty:
                    raise ModelError("the model's reply was empty, twice")
                was_empty = True
                self._tell(prompt.EMPTY)
            else:
                self._keep_answer(task, reply)
                if not task.owes_file or not reminders:
                    return
                reminder, force_tool_name = reminders.pop(0)
                self.log("finish", f"no file yet: {'forcing ' + SAVE if force_tool_name else 'nudging the model'}")
                self._tell(reminder)
        if not task.draft and not task.saved:
            task.problems.append(f"stopped at the limit of {self.max_steps} steps, so the answer may be incomplete")
            self._tell(prompt.OUT_OF_STEPS)
            self._keep_answer(task, self._ask(task, []))

    def _ask(self, task: Task, tools: list[Message], force_tool_name: str | None = None) -> Reply:
        self.state.sync_system_message()
        room = self.context_tokens - reply_tokens(self.context_tokens) - size(tools)
        messages = self.state.fitted(task.request, room)
        if messages != self.state.messages:
            self.log("context", "the conversation was shortened to fit")
        try:
            reply = self.model.chat(messages, tools, force_tool_name)
        except TooLargeError as error:
            self.log("context", "the server refused the prompt as too large; halving it")
            try:
                messages = self.state.fitted(task.request, size(messages) // 2)
            except UsageError:
                raise error from None
            reply = self.model.chat(messages, tools, force_tool_name)
        cost = f"{reply.tokens} tokens" if reply.tokens else f"about {size(messages + tools)} prompt tokens (estimated)"
        self.log("model", f"{len(messages)} messages, {cost}: {one_line(reply.text, 200) or '(no text)'}")
        return reply

    def _tell(self, text: str) -> None:
        self.state.messages.append({"role": "user", "content": text})

    def _keep_answer(self, task: Task, reply: Reply) -> None:
        if not reply.text:
            return
        self.state.messages.append({"role": "assistant", "content": reply.text, **reply.thoughts})
        task.answer = reply.text
        if len(reply.text) > len(task.draft):
            task.draft = reply.text
            if reply.cut_off:
                task.problems.append("the answer was cut off at the output limit; raise LLM_CONTEXT_TOKENS")

    def _run_calls(self, task: Task, reply: Reply) -> None:
        asked, answered = [], []
        for number, call in enumerate(reply.calls[:MAX_CALLS_A_STEP]):
            self.log("tool", f"{call.name} {one_line(call.arguments, 160)}")
            args: dict[str, Any] = {}
            try:
                if reply.cut_off and call is reply.calls[-1]:
                    raise ToolError("this call was cut off at the output limit and was not run; send a shorter one")
                args = self.tools.parse(call.name, call.arguments)
                result = self._run_call(task, call, args, reply)
            except ToolError as error:
                result = f"Error: {error}"
            failed = result.startswith("Error:")
            self.log("error" if failed else "result", one_line(result, 200))
            if call.name != SAVE:
                task.looks.append(not failed)
            for source in self.state.ingest_tool_sources(call.name, args, result):
                self.log("source", f"{source.url} ({'read' if source.read else 'not opened'})")
            # The parsed arguments go into the history, because a server may reject a history with broken JSON.
            function = {"name": call.name, "arguments": json.dumps(args, ensure_ascii=False)}
            call_id = call.id or f"call_{len(self.state.messages)}_{number}"
            asked.append({"id": call_id, "type": "function", "function": function, **call.signature})
            answered.append({"role": "tool", "tool_call_id": call_id, "content": result})
        # Text beside a call is dropped: it was written before the result existed.
        self.state.messages += [{"role": "assistant", "content": "", "tool_calls": asked, **reply.thoughts}, *answered]

    def _run_call(self, task: Task, call: Call, args: dict[str, Any], reply: Reply) -> str:
        if call.name == SAVE:
            if any(other.name != SAVE for other in reply.calls):
                raise ToolError("read the other tools' results first, then save")
            return self._save(task, args["filename"], args["content"])
        signature = json.dumps([call.name, args], sort_keys=True)
        task.calls[signature] += 1
        if task.calls[signature] > MAX_SAME_CALL:
            raise ToolError("you have made this exact call twice; use those results or try something else")
        return self.tools.run(call.name, args)

    def _save(self, task: Task, filename: str, content: str) -> str:
        """The user's request decides whether there is a file and what it is called, whatever a page may say."""
        if task.file is None:
            raise ToolError("the user did not ask for a file; just answer")
        if not content.strip():
            raise ToolError("content is empty")
        name = task.saved or task.file.name or self.tools.reports.unused(filename)
        content, unknown = flag_unknown_links(content, self.state.sources)
        if unknown:
            self.log("notice", f"flagged links that no tool returned: {', '.join(unknown)}")
        ending = reading_list(self.state.sources, is_chinese(task.request["content"]))
        result = self.tools.run(SAVE, {"filename": name, "content": f"{content}\n\n---\n\n{ending}\n"})
        task.saved = result.removeprefix("Saved: ")
        self.log("finish", result)
        return result

    def _save_for_the_model(self, task: Task) -> None:
        """Ollama and Zhipu ignore a forced tool, so the last resort cannot depend on the model."""
        if not task.draft:
            task.problems.append("nothing was saved, because the model wrote no answer")
            return
        task.answer = task.draft
        warning = "> 报告不完整。\n\n" if is_chinese(task.request["content"]) else "> This report is incomplete.\n\n"
        try:
            self._save(task, "report.md", (warning if task.problems else "") + task.draft)
            self.log("notice", f"the model did not save the file, so the program saved its answer to {task.saved}")
        except ToolError as error:
            task.problems.append(f"nothing was saved: {error}")
