# %% [markdown]
# # Validating actions, and errors that a model can act on
# A model's reply is text. Something has to decide what that text may do, and what to say when it cannot be done.

# %%
from collections.abc import Callable

from coursekit.lesson import Options, heading, pages_of, run, table
from coursekit.mock import text_of
from coursekit.pages import PageServer, page
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import page_to_obs
from gui_lessons.l03.actions import ActionError, Result, execute, manual, parse
from gui_lessons.l03.mock import clumsy_model

SYSTEM = f"Order a large lamp for Ada. Reply with `Action:` and exactly one of\n{manual()}"
ORDER = [("/order", {"name": "Ada", "size": "Large"})]
MOST_TRIES = 5  # three actions, and the mock's two mistakes


def shop() -> PageServer:
    return PageServer({"/order": page("Thank you"), "/drafts": page("Saved for later")}, pages_of("gui/03"))


def posted(server: PageServer) -> list[tuple[str, dict[str, str]]]:
    return [(request.path, request.form()) for request in server.log if request.method == "POST"]


def act(session: BrowserSession, reply: str) -> Result:
    try:
        _, action = parse(reply)
        return execute(session, action, page_to_obs(session.page))
    except ActionError as error:
        return Result(error.code, str(error))


def order(session: BrowserSession, options: Options, tell: Callable[[Result], str]) -> bool:
    """Try to place the order. `tell` words each result for the model, and is all that differs between the two runs."""
    model = options.model(clumsy_model())
    results: list[str] = []
    with shop() as server:
        session.open(server.url)
        while len(results) < MOST_TRIES and not posted(server):
            prompt = "\n".join([page_to_obs(session.page).text, *(f"Result: {result}" for result in results)])
            reply = text_of(model.chat([{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]))
            results.append(tell(act(session, reply)))
            print(f"{reply:<27} -> {results[-1]}")
    print("the server received:", posted(server))
    return posted(server) == ORDER


# %% [markdown]
# ## The failures: a selector that matches the wrong thing, and an error that says nothing


# %%
def failures(session: BrowserSession, options: Options) -> None:
    heading("A selector")
    with shop() as server:
        session.open(server.url)
        session.page.click("button:has-text('Order')")
        session.settle()
    print("""page.click("button:has-text('Order')")  the server received:""", posted(server))
    options.claim(posted(server) == [("/drafts", {})], "a plausible selector pressed another button, with no error")

    heading("Errors that say nothing")
    ordered = order(session, options, lambda result: "ok" if result.ok else "failed")
    options.claim(not ordered, f"told only that it failed, it placed no order ({options.label})")


# %% [markdown]
# ## The mechanism: a small language, checked before it touches the page


# %%
REPLIES = [
    "I will now click the button.",
    "click(#order)",
    '__import__("os").system("reboot")',
    "click(17)",
    'click("Order")',
    "click(4)",
    'type(2, "Ada")\nResult: ok\nfinish("Ordered!")',
]


def mechanism(session: BrowserSession, options: Options) -> None:
    heading("Errors that give advice")
    options.claim(order(session, options, str), f"given advice, it placed the right order ({options.label})")

    heading("Bad replies")
    with shop() as server:
        session.open(server.url)
        results = [act(session, reply) for reply in REPLIES]
    table(["Reply", "Result"], zip((reply.replace("\n", "\\n") for reply in REPLIES), results, strict=True))
    name = session.page.input_value("[name=name]")
    print(f"the Name field now holds: {name!r}")
    refused = [result for result in results if not result.ok]
    options.claim(refused == results[:-1] and not posted(server), "every reply but the last was turned down")
    options.claim(name == "Ada", "of the last reply, the first action ran and the invented ending did not")


def experiment(options: Options) -> None:
    with BrowserSession(headed=options.headed) as session:
        failures(session, options)
        mechanism(session, options)


if __name__ == "__main__":
    run(experiment)
