"""A clumsy mock. It wants a large lamp for Ada, and gets the size wrong in two ways.

Its prompt is the page and the results so far. After an "ok" it goes on to the next step. After an error it follows
the advice in that error, if there is any that it knows ("Use select", "Choose one of"), and otherwise tries again.
If the page lacks the controls Name, Size and Order, it gives up.
"""

import re

from coursekit.mock import MockModel, Prompt


def order(prompt: Prompt) -> str | None:
    if "lamp" not in prompt.text:
        return None
    numbers = {name: number for number, name in re.findall(r'\[(\d+) \w+ "(Name|Size|Order)"', prompt.last)}
    if len(numbers) < 3:
        return 'Action: finish("I cannot see the form.")'
    results = re.findall(r"^Result: (.*)", prompt.last, re.M)
    done = sum(result.startswith("ok") for result in results)
    last = results[-1] if results else ""
    if done == 0:
        return f'Action: type({numbers["Name"]}, "Ada")'
    if done == 2:
        return f"Action: click({numbers['Order']})"
    if offered := re.search(r'Choose one of: .*"(large)"', last, re.I):
        return f'Action: select({numbers["Size"]}, "{offered[1]}")'
    verb = "select" if "Use select" in last else "type"
    return f'Action: {verb}({numbers["Size"]}, "large")'


def clumsy_model() -> MockModel:
    return MockModel(order)
