"""The crawl's cache."""

import pytest

from coursekit.pages import Reply, page
from evidencekit.documents.built_in import Html

QUESTION = "How heavy is crate 70?"


@pytest.fixture
def site(serve):
    routes = {f"/{number}": page(f"Crate {number}", f"Crate {number} weighs {number}5 kilos.") for number in range(80)}
    links = [f'<p><a href="{path}">Item</a></p>' for path in routes]
    return serve({"/": page("Store", "These are all the crates of the store.", *links), **routes}, etags=True)


@pytest.fixture
def crawl(ask, site):
    def run(*options):
        """Return the result, and the pages that were downloaded in full."""
        site.log.clear()
        result = ask(QUESTION, "--source", site.url, "--no-memory", *options)
        pages = [request for request in site.log if request.path in site.routes]
        return result, {request.path for request in pages if "if-none-match" not in request.headers}

    return run


def test_one_503_erases_nothing_and_nothing_unseen_is_quoted(site, crawl):
    assert len(crawl()[1]) == 81
    front, site.routes["/"] = site.routes["/"], Reply(status=503)
    assert crawl()[0]["evidence"] == []
    site.routes["/"] = front
    result, downloaded = crawl()
    assert "705 kilos" in result["summary"] and downloaded == set()


def test_a_smaller_crawl_erases_nothing(crawl):
    crawl()
    crawl("--depth", "quick")
    assert crawl()[1] == set()


def test_a_page_that_is_gone_is_no_longer_quoted(site, crawl):
    crawl()
    del site.routes["/70"]
    assert "705 kilos" not in crawl()[0]["markdown"]


def test_what_an_older_reader_read_is_read_again(crawl, monkeypatch):
    crawl()
    monkeypatch.setattr(Html, "version", Html.version + 1)
    assert len(crawl()[1]) == 81
