"""The mock for lessons 04 to 08. It reads the task, the earlier steps and the page from its prompt, and no more.

`follow` takes a task made of these sentences, and does the first that its steps do not show as done:

    Click "X".   Type "T" into "X".   Choose "T" in "X".   Go back.   Report only the value of "X".

It uses the first enabled control whose name starts with X, and reports from a line "X: value". If that is not on the
page it scrolls down, else clicks a control named "Next..." or "More...", else gives up. It does not learn from
errors: a step that failed is simply not done yet.

`cheapest` takes "Which lamp is the cheapest?". It compares every "NAME | $PRICE" anywhere in its prompt, writes the
best so far in its thought, and clicks "Next" until there is none. If it sees no price, it gives up.
"""

import json
import re
from dataclasses import dataclass

from coursekit.mock import MockModel, Prompt
from gui_lessons.l02.observation import quoted

_STRING = r'"(?:[^"\\]|\\.)*"'
_CONTROL = re.compile(rf"\[(\d+) (\w+) ({_STRING})((?: \w+(?:={_STRING})?)*)\]")
_PROMPT = re.compile(r"^Task: (.*?)\n(?=Steps so far:|Notice: |<page>)(.*?)^<page>\n(.*)\n</page>", re.S | re.M)
_ORDER = re.compile(
    r'(Click|Type|Choose|Go back|Report only the value of)(?: "([^"]*)")?(?: (?:into|in) "([^"]*)")?\. ?'
)


@dataclass(frozen=True)
class Control:
    id: int
    role: str
    name: str
    state: dict[str, str]


@dataclass(frozen=True)
class Reading:
    """The agent's prompt, taken apart again."""

    task: str
    steps: list[str]
    page: str

    @property
    def controls(self) -> list[Control]:
        def state(text: str) -> dict[str, str]:
            return {key: json.loads(value or '"yes"') for key, value in re.findall(rf"(\w+)(?:=({_STRING}))?", text)}

        return [Control(int(n), role, json.loads(name), state(s)) for n, role, name, s in _CONTROL.findall(self.page)]

    def control(self, *starts: str) -> Control | None:
        return next((c for c in self.controls if c.name.startswith(starts) and "disabled" not in c.state), None)


def read(prompt: Prompt) -> Reading | None:
    found = _PROMPT.search(prompt.last)
    return Reading(found[1], re.findall(r"^\d+\. (.*)", found[2], re.M), found[3]) if found else None


def say(thought: str, action: str) -> str:
    return f"Thought: {thought}\nAction: {action}"


def follow(prompt: Prompt) -> str | None:
    seen = read(prompt)
    if seen is None or not seen.task or _ORDER.sub("", seen.task):
        return None
    orders = _ORDER.findall(seen.task)
    done = sum(bool(re.search(r" -> ok\b.* // Part \d+\.$", step)) for step in seen.steps)
    if done == len(orders):
        return say("That was the last part.", 'finish("done")')
    (verb, text, field), part = orders[done], f"Part {done + 1}."
    if verb == "Go back":
        return say(part, "back()")
    if verb.startswith("Report"):
        if value := re.search(rf"^{re.escape(text)}(?::| \|) (.+)$", seen.page, re.M):
            return say(part, f"finish({quoted(value[1])})")
    elif control := seen.control(field or text):
        call = {"Click": "click", "Type": "type", "Choose": "select"}[verb]
        return say(part, f"{call}({control.id}, {quoted(text)})" if field else f"{call}({control.id})")
    return _look_further(seen)


def _look_further(seen: Reading) -> str:
    if pane := next((c for c in seen.controls if "down" in c.state.get("more", "")), None):
        return say("Not here.", f'scroll("down", {pane.id})')
    if "(scroll down for more)" in seen.page:
        return say("Not here.", 'scroll("down")')
    if onward := seen.control("Next", "More"):
        return say("Not here.", f"click({onward.id})")
    return say("There is nowhere left to look.", 'finish("I could not find it.")')


def cheapest(prompt: Prompt) -> str | None:
    seen = read(prompt)
    if seen is None or seen.task != "Which lamp is the cheapest?":
        return None
    offers = re.findall(r"(\w+) \| \$(\d+)", prompt.text)
    if not offers:
        return say("I see no prices.", 'finish("I could not find it.")')
    name, price = min(offers, key=lambda offer: int(offer[1]))
    onward = seen.control("Next")
    return say(f"Best so far: {name} | ${price}", f"click({onward.id})" if onward else f"finish({quoted(name)})")


def literal_model() -> MockModel:
    return MockModel(follow, cheapest)
