# %% [markdown]
# # Tool calling
# A model can only write. With tools, some of what it writes is a request that your program may carry out.

# %%
import json

from coursekit.lesson import Options, heading, run, table
from coursekit.mock import HttpModel
from scratch_lessons.l02.mock import clerk
from scratch_lessons.l02.stockroom import Stockroom
from scratch_lessons.l02.tools import Toolbox, ToolError, ask_with_tools, describe

REQUEST = [{"role": "user", "content": "Reserve 2 lamps."}]


# %% [markdown]
# ## The failure: it says "done"


# %%
def without_tools(options: Options) -> None:
    heading("Without tools")
    room = Stockroom()
    before = room.stock["lamp"]
    reply = ask_with_tools(options.model(clerk()), Toolbox(), REQUEST)
    print(f"you: {REQUEST[0]['content']}\n{options.label}: {reply['content']}")
    print(f"lamps in stock: {before} before, {room.stock['lamp']} after")
    options.claim("reserved" in reply["content"] and room.stock["lamp"] == before, "it says so, and nothing happened")


if __name__ == "__main__":
    run(without_tools)


# %% [markdown]
# ## The mechanism: the same model and the same request, with tools


# %%
def with_tools(options: Options) -> None:
    heading("With tools")
    room, bare, model = Stockroom(), options.model(clerk()), options.model(clerk())
    before = room.stock["lamp"]
    bare.chat(REQUEST)
    try:
        reply = ask_with_tools(model, Toolbox(room.count, room.reserve), REQUEST)["content"]
        reply = reply or "(no answer: it asked for a tool again)"
    except ToolError as error:  # a real model may ask for "lamps"; the next lesson lets it try again
        reply = f"(its call was refused: {error})"
    print(f"you: {REQUEST[0]['content']}\n{options.label}: {reply}")
    print(f"lamps in stock: {before} before, {room.stock['lamp']} after")
    print(
        f"prompt tokens ({options.label}): {model.usage.prompt_tokens} with tools, {bare.usage.prompt_tokens} without"
    )
    options.claim(room.stock["lamp"] == before - 2, "the stock really went down by 2")


if __name__ == "__main__":
    run(with_tools)


# %% [markdown]
# ## What the model is sent, and what it sends back
# This part always uses the mock, served over HTTP, so that the server's log can show both requests.


# %%
def on_the_wire(options: Options) -> None:
    heading("On the wire")
    room, model = Stockroom(), clerk()
    with model.server() as server:
        ask_with_tools(HttpModel(f"{server.url}/v1", "mock"), Toolbox(room.reserve), REQUEST)
    first, second = (request.json() for request in server.log)
    print("tools, sent with both requests:")
    for name, value in first["tools"][0]["function"].items():
        print(f"  {name}: {json.dumps(value)}")
    print("messages of the second request:")
    for message in second["messages"]:
        print(" ", json.dumps(message))
    options.claim(first["tools"] == second["tools"] == [describe(room.reserve)], "one tool call took two model calls")


if __name__ == "__main__":
    run(on_the_wire)


# %% [markdown]
# ## A call is untrusted input
# These are written by hand, one for each way in which a call can be wrong.

# %%
BAD_CALLS = [
    ("order", '{"item": "lamp"}'),
    ("reserve", '{"item": "lamp", "quan'),
    ("reserve", '{"product": "lamp"}'),
    ("reserve", '{"item": "lamp", "quantity": 1.5}'),
    ("reserve", '{"item": "lamp", "quantity": -3}'),
]


def bad_calls(options: Options) -> None:
    heading("Bad calls")
    rows, refused = [], 0
    for name, arguments in BAD_CALLS:
        room = Stockroom()
        toolbox = Toolbox(room.count, room.reserve)
        try:
            outcome = toolbox.run({"function": {"name": name, "arguments": arguments}})
        except ToolError as error:
            outcome = f"refused: {error}"
            refused += 1
        rows.append((name, arguments, outcome, room.stock["lamp"]))
    table(["Tool", "Arguments", "Outcome", "Lamps left"], rows)
    untouched = all(row[-1] == Stockroom().stock["lamp"] for row in rows)
    options.claim(refused == len(rows) and untouched, f"{refused} of {len(rows)} bad calls were refused")


if __name__ == "__main__":
    run(bad_calls)
