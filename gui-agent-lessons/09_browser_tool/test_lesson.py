import threading
import time
from contextlib import closing, nullcontext

import pytest
from playwright.sync_api import Error

from coursekit.checking import case, cases, describe, step
from coursekit.lesson import Options
from coursekit.pages import redirect
from evidencekit.core.outcomes import UsageError
from gui_lessons.l00.baseline import Source, snippets
from gui_lessons.l00.hard_task import LATEST, PORT, Site
from gui_lessons.l04.world import outside_server
from gui_lessons.l09 import solution
from gui_lessons.l09.production import Product
from gui_lessons.l09.tiers import LazyBrowser, Tiers


@pytest.fixture
def site():
    with Site() as site:
        yield site


def test_the_page_replaces_its_snippet_through_a_crash_a_lost_page_and_a_redirect(site):
    with outside_server() as outside, closing(LazyBrowser()) as browser:
        site.routes["/away"] = redirect(outside.url)
        urls = [outside.url, f"{site.url}/gone", f"{site.url}/away", f"{site.url}/releases"]
        tiers, hits = Tiers([site.host], browser, max_pages=3), [Source(url, "old", "snippet") for url in urls]
        browser.get().browser.close()
        found = tiers.deepen(LATEST.text, hits)
        tiers.deepen(LATEST.text, hits[-1:])
    assert [source.via for source in found.sources] == ["snippet", "snippet", "snippet", "browser"]
    assert "3.2.0" in found.sources[-1].text
    assert [note.partition(":")[0] for note in found.notes] == ["opened", "the browser failed", "http_404", "http_403"]
    assert (browser.launches, outside.connections) == (2, 0)


@pytest.mark.parametrize(
    ("question", "allowed", "error", "launches", "note"),
    [
        (PORT.text, "127.0.0.1", Error, 0, "skipped: nothing asked for goes stale"),
        (LATEST.text, "example.org", Error, 0, "skipped: no link that the browser may open"),
        (LATEST.text, "127.0.0.1", Error, 2, "the browser failed"),
        (LATEST.text, "127.0.0.1", UsageError, 1, "no browser is installed"),
    ],
)
def test_without_a_page_the_snippets_stand_and_the_reason_is_given(site, question, allowed, error, launches, note):
    def launch():
        raise error("broken")

    browser, hits = LazyBrowser(launch), snippets(site.url, question)
    found = Tiers([allowed], browser).deepen(question, hits)
    assert (found.sources, browser.launches, found.notes[-1]) == (hits, launches, note)


def test_one_browser_serves_every_question():
    browser = LazyBrowser(lambda: nullcontext(object()))
    assert browser.launches == 0
    assert browser.get() is browser.get()
    assert browser.launches == 1


def test_the_browser_is_off_by_default(site):
    hits = snippets(site.url, LATEST.text)
    assert Tiers([site.host]).deepen(LATEST.text, hits).sources == hits and not site.requests("/releases")


def test_a_lesson_ignores_the_settings_of_whoever_runs_it(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHIPUAI_API_KEY", "not-a-real-key")
    monkeypatch.setenv("ENABLE_BROWSER", "true")
    settings = Product(tmp_path, Options()).settings(site)
    assert (settings.zhipuai_api_key, settings.enable_browser) == (None, False)
    assert (settings.research_home, settings.searxng_url) == (tmp_path, site.url)


PATIENCE = 3  # seconds, after which a get() is taken to be deadlocked
GET, DIES, FAILS = "get()", "the browser dies", "get() while launch() raises OSError"


class Launcher:
    """Its browsers are the strings "browser 1", "browser 2" and so on."""

    def __init__(self, seconds=0):
        self.seconds, self.launched, self.living, self.broken = seconds, [], set(), False

    def launch(self):
        if self.broken:
            raise OSError("no display")
        time.sleep(self.seconds)  # long enough for the other threads to arrive
        browser = f"browser {len(self.launched) + 1}"
        self.launched.append(browser)
        self.living.add(browser)
        return browser

    def alive(self, browser):
        return browser in self.living


def call_in_threads(get, count=1):
    """Return what each caller got. They are daemon threads, so that a lock left held cannot hang the check."""
    got, together = ["never returned"] * count, threading.Barrier(count)

    def call(at):
        together.wait()
        try:
            got[at] = get()
        except OSError:
            got[at] = "OSError"
        except Exception as error:  # a boundary: the learner's code may do anything
            got[at] = describe(error)

    threads = [threading.Thread(target=call, args=(at,), daemon=True) for at in range(count)]
    for thread in threads:
        thread.start()
    deadline = time.monotonic() + PATIENCE
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    return got


def random_story(dice, lifetimes, most_failures):
    """Return events, and what each get() among them should give."""
    events, results = [], []
    for number in range(1, lifetimes + 1):
        if number > 1:
            events.append(DIES)
        failures, calls = dice.randint(0, most_failures), dice.randint(1, 3)
        events += [FAILS] * failures + [GET] * calls
        results += ["OSError"] * failures + [f"browser {number}"] * calls
    return events, results


def check_exercise(module):
    def play(dice, lifetimes, most_failures=0):
        events, results = random_story(dice, lifetimes, most_failures)
        launcher, got = Launcher(), []
        with case("\n".join(events), {"results": results, "launches": lifetimes}) as compare:
            get = module.shared(launcher.launch, launcher.alive)
            for event in events:
                launcher.broken = event == FAILS
                if event == DIES:
                    launcher.living.clear()
                elif "never returned" not in got:
                    got += call_in_threads(get)
            compare({"results": got, "launches": len(launcher.launched)})

    with step("Define get() inside shared() and return it. Do not call launch() yet."):
        launcher = Launcher()
        with case("shared(launch, alive), and no get()", {"returns a function": True, "launches": 0}) as compare:
            get = module.shared(launcher.launch, launcher.alive)
            compare({"returns a function": callable(get), "launches": len(launcher.launched)})

    with step("Keep what launch() returned in a variable of shared(), not a global one, and return it next time."):
        for dice in cases(5):
            play(dice, lifetimes=1)

    with step("At every get(), ask alive() about the browser that you kept, and launch another if it is dead."):
        for dice in cases(10):
            play(dice, lifetimes=dice.randint(2, 4))

    with step("Let an error from launch() reach the caller. Remember nothing of it, and leave no lock held."):
        for dice in cases(15):
            play(dice, lifetimes=dice.randint(1, 3), most_failures=2)

    with step("Hold one threading.Lock over both the check and the launch, also when replacing a dead browser."):
        for dice in cases(3):
            launcher, callers = Launcher(seconds=0.05), dice.randint(3, 8)
            given = f"{callers} threads call get() at once; the browser dies; they call again"
            expected = {"results": ["browser 1"] * callers + ["browser 2"] * callers, "launches": 2}
            with case(given, expected) as compare:
                get = module.shared(launcher.launch, launcher.alive)
                got = call_in_threads(get, callers)
                launcher.living.clear()
                got += call_in_threads(get, callers)
                compare({"results": got, "launches": len(launcher.launched)})


def test_the_solution_passes_the_check():
    check_exercise(solution)
