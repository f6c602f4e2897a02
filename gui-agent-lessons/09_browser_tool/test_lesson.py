import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from playwright.sync_api import Error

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


def test_the_browser_is_off_by_default(site):
    hits = snippets(site.url, LATEST.text)
    assert Tiers([site.host]).deepen(LATEST.text, hits).sources == hits and not site.requests("/releases")


def test_a_lesson_ignores_the_settings_of_whoever_runs_it(site, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHIPUAI_API_KEY", "not-a-real-key")
    monkeypatch.setenv("ENABLE_BROWSER", "true")
    settings = Product(tmp_path, Options()).settings(site)
    assert (settings.zhipuai_api_key, settings.enable_browser) == (None, False)
    assert (settings.research_home, settings.searxng_url) == (tmp_path, site.url)


def check_exercise(module):
    launched, dead, faults = [], [], []

    def launch():
        if faults:
            raise faults.pop()
        time.sleep(0.05)  # long enough for the other threads to arrive
        launched.append(browser := object())
        return browser

    get = module.shared(launch, lambda browser: browser not in dead)
    assert callable(get) and not launched, "return a function, and launch nothing until it is called"
    with ThreadPoolExecutor(8) as pool:
        given = set(pool.map(lambda _: get(), range(8)))
    assert len(launched) == 1, "eight threads should cause one launch: hold a lock over both the check and the launch"
    assert given == set(launched), "every caller gets what launch() returned"
    dead.append(launched[0])
    faults.append(OSError("no display"))
    with suppress(OSError):
        get()
        raise AssertionError("replace a browser that is not alive, and let an error from launch() reach the caller")
    assert get() is launched[-1] and len(launched) == 2, "a failed launch must not be remembered: try again next time"


def test_the_solution_passes_the_check():
    check_exercise(solution)
