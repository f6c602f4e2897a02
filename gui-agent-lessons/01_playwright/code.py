# %% [markdown]
# # Waiting until a page is ready to read
# `goto` returns when the document has loaded. On most sites, that is before there is anything to read.

# %%
from contextlib import suppress

from playwright.sync_api import sync_playwright

from coursekit.lesson import Options, heading, pages_of, run, table
from coursekit.pages import PageServer, Reply, page
from evidencekit.net.chromium import launch_options
from gui_lessons.l01.session import BrowserSession, NavigationError


def site() -> PageServer:
    routes = {
        "/api/latest": Reply("Latest release: 4.2.1", delay=0.4),
        "/notes": Reply(page("Release notes"), delay=0.2),
        "/hangs": Reply(page("Too late"), delay=600),
        "/broken": Reply(page("Something went wrong"), 500),
    }
    return PageServer(routes, pages_of("gui/01"))


# %% [markdown]
# ## The failure: three wrong answers, and no exception


# %%
def plain_playwright(options: Options) -> None:
    heading("Plain Playwright")
    with site() as server, sync_playwright() as playwright:
        tab = playwright.chromium.launch(**launch_options(headless=not options.headed)).new_page()
        tab.goto(server.url)
        at_load = tab.evaluate("textAtLoad")
        with tab.expect_popup():
            tab.click("text=Release notes")
        after_click = tab.title()
        tab.goto(f"{server.url}/broken")
        error_page = tab.inner_text("body")
    print(f"text at the load event:         {at_load}")
    print(f"title after 'Release notes':    {after_click}")
    print(f"text of a page that failed:     {error_page}")
    options.claim(at_load == "Loading", "the page had loaded, and its content had not")
    options.claim(after_click == "Lantern", "the notes opened in a tab that the script is not looking at")


if __name__ == "__main__":
    run(plain_playwright)


# %% [markdown]
# ## The mechanism: wait on conditions, name failures, and clean up on every path


# %%
def why_not(session: BrowserSession, url: str, timeout: float | None = None) -> str:
    try:
        session.open(url, timeout)
    except NavigationError as error:
        return error.reason
    return "opened"


def with_session(options: Options) -> None:
    heading("With BrowserSession")
    with suppress(ZeroDivisionError), site() as server, BrowserSession(headed=options.headed) as session:
        session.open(server.url)
        status = session.page.inner_text("#status")
        session.page.click("text=Release notes")
        session.settle()
        print(f"text after open():              {status}")
        print(f"title after 'Release notes':    {session.page.title()}")
        options.claim("4.2.1" in status, "open() waited for the timer and for the request")
        options.claim(session.page.title() == "Release notes", "the session followed the new tab")

        heading("Pages that fail")
        limits = {"/broken": None, "/missing": None, "/hangs": 0.5, "/notes": None}
        reasons = {path: why_not(session, server.url + path, limit) for path, limit in limits.items()}
        table(["Path", "Outcome"], reasons.items())
        expected = ["http_500", "http_404", "timeout", "opened"]
        options.claim(list(reasons.values()) == expected, "each failure has a name, and the session outlives them")
        raise ZeroDivisionError("a bug in your own code")
    print("browser still running after an exception:", session.browser.is_connected())
    options.claim(not session.browser.is_connected(), "an exception in the with block still closed the browser")


if __name__ == "__main__":
    run(with_session)
