# %% [markdown]
# # The loop, its limits, and tool errors
# An agent is lesson 02 in a loop. Most of the work is in deciding how the loop ends.

# %%
from coursekit.lesson import Options, heading, run, table
from coursekit.mock import Message
from scratch_lessons.l02.tools import ToolError, ask_with_tools
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l03.mock import tireless_clerk
from scratch_lessons.l03.shop import Shop

POSSIBLE = {"Reserve 1 lamp.": 4, "Fill order 17.": 2, "Reserve 2 lamps.": 3}  # with the lamps that should be left
IMPOSSIBLE = ["When is the next desk due?", "Find a piano in the catalogue."]


def asking(task: str) -> list[Message]:
    return [{"role": "user", "content": task}]


# %% [markdown]
# ## The failure: one round of tools


# %%
def one_round(options: Options) -> None:
    heading("One round")
    rows = []
    for task, left in POSSIBLE.items():
        shop = Shop()
        try:
            reply = ask_with_tools(options.model(tireless_clerk()), shop.toolbox(), asking(task))
            ending = "wanted another tool" if reply.get("tool_calls") else "answered"
        except (ToolError, OSError) as error:
            ending = f"raised {type(error).__name__}"
        rows.append((task, ending, "yes" if shop.stock["lamp"] == left else "no"))
    table(["Task", f"Ending ({options.label})", "Stock is right"], rows)
    done = sum(row[-1] == "yes" for row in rows)
    options.claim(done < len(rows), f"one round completed {done} of {len(rows)} tasks")


if __name__ == "__main__":
    run(one_round)


# %% [markdown]
# ## The mechanism: go round again, and show the model its errors


# %%
def show(call: Message, result: str) -> None:
    print(f"  {call['function']['name']} {call['function']['arguments']} -> {result}")


def looping(options: Options) -> None:
    heading("The loop")
    done = 0
    for task, left in POSSIBLE.items():
        print(task)
        shop = Shop()
        result = run_agent(options.model(tireless_clerk()), shop.toolbox(), asking(task), after_tool=show)
        print(f"  {result.status} at step {result.steps} ({options.label}): {result.answer}")
        if shop.stock["lamp"] == left:
            done += 1
    options.claim(done == len(POSSIBLE), f"the loop completed {done} of {len(POSSIBLE)} tasks")


if __name__ == "__main__":
    run(looping)


# %% [markdown]
# ## The new failure: tasks that cannot be done
# A loop with no limit would never return, so 100 steps stand in for it. This part never uses your real model.


# %%
ENDLESS = 100  # steps


def limits(options: Options) -> None:
    heading("Limits")
    rows: list[tuple[object, ...]] = []
    statuses = []
    for task in IMPOSSIBLE:
        free_model, limited_model = tireless_clerk(), tireless_clerk()
        free = run_agent(free_model, Shop().toolbox(), asking(task), max_steps=ENDLESS, max_repeats=ENDLESS + 1)
        limited = run_agent(limited_model, Shop().toolbox(), asking(task))
        ending = "still going" if free.status == "out_of_steps" else free.status
        rows.append((task, "none", ending, free.steps, free_model.usage.tokens))
        rows.append((task, "default", limited.status, limited.steps, limited_model.usage.tokens))
        statuses.append(limited.status)
    table(["Task", "Limits", "Ending", "Steps", "Tokens (mock model)"], rows)
    options.claim(statuses == ["stuck", "out_of_steps"], "each limit stopped one run, and the status says which")

    # The last task's two runs show that the cost grows faster than the number of steps.
    times_the_cost = free_model.usage.tokens // limited_model.usage.tokens
    times_the_steps = free.steps / limited.steps
    comparison = f"{free.steps} steps cost {times_the_cost} times as much as {limited.steps} steps"
    options.claim(times_the_cost > times_the_steps, comparison)


if __name__ == "__main__":
    run(limits)
