import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from coursekit.checking import case, cases, step
from coursekit.lesson import pages_of
from coursekit.pages import PageServer, Reply, page
from gui_lessons.l01 import solution
from gui_lessons.l01.session import BrowserSession, NavigationError

ROUTES = {
    "/api/latest": Reply("Latest release: 4.2.1", delay=0.4),
    "/notes": Reply(page("Release notes"), delay=0.3),
    "/hangs": Reply("", delay=600),
    "/broken": Reply(page("Oops"), 500),
    "/empty": Reply(status=204),
    "/clock": page("Clock", "<script>(function tick() { setTimeout(tick, 50) })()</script>"),
    "/polls": page("Polls", "<script>fetch('/hangs')</script>"),
    "/asks": page("Asks", "<script>document.title = confirm('Sure?')</script>"),
    "/advert": page("Article", "<script>open('/notes')</script>"),
    "/slides": page(
        "Shut",
        "<script>let n = 0, id = setInterval(() => ++n > 12 && (clearInterval(id), document.title = 'Open'), 13)</script>",
    ),
    "/tab": page("First", '<a href="/notes" target="_blank">Notes</a>'),
}


@pytest.fixture(scope="module")
def session():
    with BrowserSession() as session:
        yield session


@pytest.fixture(scope="module")
def url():
    with PageServer(ROUTES, pages_of("gui/01")) as server:
        yield server.url


def test_content_that_comes_800_ms_after_load_is_waited_for(session, url):
    session.open(url)
    assert session.page.evaluate("textAtLoad") == "Loading"
    assert session.page.inner_text("#status") == "Latest release: 4.2.1"


def test_a_slow_new_tab_is_followed_and_back_leaves_it(session, url):
    session.open(f"{url}/tab")
    session.page.click("a")
    assert session.settle()
    assert session.page.title() == "Release notes"
    assert session.back()
    assert session.page.title() == "First"
    assert not session.back()


@pytest.mark.parametrize(
    ("path", "timeout", "reason"),
    [("/broken", None, "http_500"), ("/empty", None, "unreachable"), ("/hangs", 0.2, "timeout")],
)
def test_a_failure_has_a_reason_and_the_session_goes_on(session, url, path, timeout, reason):
    with pytest.raises(NavigationError) as raised:
        session.open(url + path, timeout)
    assert raised.value.reason == reason
    session.open(f"{url}/clock")
    assert session.page.title() == "Clock"


def test_a_clock_settles_and_an_endless_request_runs_out_of_patience(session, url, monkeypatch):
    session.open(f"{url}/clock")
    assert session.settle()
    with monkeypatch.context() as patch:
        patch.setattr(session, "patience", 0.3)
        session.page.goto(f"{url}/polls")
        assert not session.settle()
    session.open(f"{url}/clock")
    assert session.settle()


def test_a_popup_that_nobody_asked_for_does_not_take_over(session, url):
    session.open(f"{url}/advert")
    assert [tab.title() for tab in session.context.pages] == ["Article"]


def test_an_animation_that_starts_without_moving_is_waited_for(session, url):
    session.open(f"{url}/slides")
    assert session.page.title() == "Open"


def test_a_dialog_is_declined_and_remembered(session, url):
    session.open(f"{url}/asks")
    assert (session.page.title(), session.dialogs) == ("false", ["Sure?"])


def test_fresh_forgets_cookies(session, url):
    session.open(f"{url}/clock")
    session.page.evaluate("document.cookie = 'a=1'")
    assert session.context.cookies()
    session.fresh()
    assert session.context.cookies() == []


def in_a_thread(function, *arguments):
    """One thread can hold only one sync Playwright, and the fixture has this one."""
    with ThreadPoolExecutor(1) as worker:
        return worker.submit(function, *arguments).result()


def test_an_exception_leaves_no_process_behind():
    import psutil

    before, started, browsers = set(psutil.Process().children()), [], []

    def crash():
        with BrowserSession() as session:
            browsers.append(session.browser)
            for driver in set(psutil.Process().children()) - before:
                started.extend([driver, *driver.children(recursive=True)])
            raise ZeroDivisionError

    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with pytest.raises(ZeroDivisionError):
        in_a_thread(crash)
    assert not browsers[0].is_connected()
    assert len(started) > 1
    psutil.wait_procs([process for process in started if running(process)], timeout=30)
    assert not any(map(running, started))


STAGE = """([text, milliseconds, hidden]) => {
  clearInterval(window.ticker);
  document.body.innerHTML = '<p id=job>Working</p>';
  const show = () => Object.assign(job, {textContent: `Status: ${text} today`, hidden});
  if (milliseconds) window.ticker = setInterval(show, milliseconds);
  else show();
}"""
AMPLE, BRIEF, LATE = 10, 0.15, 1.2  # seconds


def random_status(dice):
    return f"{dice.choice(['Build', 'Export', 'Upload'])} {dice.randint(100, 999)} done"


def try_waiting(module, session, text, seconds, gives, shown=None, after=0.0, hidden=False):
    """Have the page show `shown`, or else `text`, after so many seconds, and wait for `text`."""
    shown = shown or text
    where = "a hidden element" if hidden else "the page"
    given = f"wait_for_text(session, {text!r}, {seconds}), where {where} says {shown!r} after {after} s"
    with case(given, gives) as compare:
        for _ in range(3):  # a busy machine may stall for so long that late text arrives within a brief wait
            session.page.evaluate(STAGE, [shown, after * 1000, hidden])
            began = time.monotonic()
            came = module.wait_for_text(session, text, seconds)
            if came == gives or after < seconds:
                break
        if came and gives and time.monotonic() - began >= seconds:
            came = "True, but only when all the time had passed"
        elif came and gives and text not in session.page.inner_text("#job"):
            came = "True, before the text was on the page"
        compare(came)


def check_exercise(module):
    first, second, third, fourth = (random_status(dice) for dice in cases(4))
    with BrowserSession() as session:
        with step("Wait on a condition, and return True once it holds. Playwright's timeouts are in milliseconds."):
            try_waiting(module, session, first, AMPLE, True)
            try_waiting(module, session, second, AMPLE, True, after=0.2)

        with step("If this text does not come, catch Playwright's own TimeoutError and return False."):
            try_waiting(module, session, third, BRIEF, False, shown=fourth)

        with step("Hidden text does not count: innerText leaves it out, and textContent does not."):
            try_waiting(module, session, fourth, BRIEF, False, hidden=True)

        with step("Hand the text to the page as `arg`. Pasted into the script, a quotation mark ends the string."):
            try_waiting(module, session, f'It\'s "{first}"', AMPLE, True, after=0.1)

        with step("How long to wait must come from `seconds`, and not from a fixed number."):
            try_waiting(module, session, second, BRIEF, False, after=LATE)
            try_waiting(module, session, third, AMPLE, True, after=LATE)


def test_the_solution_passes_the_check():
    in_a_thread(check_exercise, solution)
