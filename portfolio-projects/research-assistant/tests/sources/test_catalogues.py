"""arXiv, OpenAlex and Wikipedia, each against a local server that speaks its protocol."""

import time

import pytest

from coursekit.pages import Reply, in_turn, json_reply, page
from research_assistant_benchmarks.world import searxng

QUESTION = "How many layers has the Lantern encoder?"
ABSTRACT = "We present Lantern. The Lantern encoder has 12 layers."
TITLE = "Lantern: 100% {sparse} \\input & more"


def feed(*entries):
    names = 'xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"'
    return Reply(f"<feed {names}><title>arXiv Query</title>{''.join(entries)}</feed>", type="application/atom+xml")


def entry(number=1, abstract=ABSTRACT):
    return (
        f"<entry><id>http://arxiv.org/abs/2401.{number:05}v2</id><published>2024-01-09T18:00:00Z</published>"
        f"<title>{TITLE.replace('&', '&amp;')}</title><summary>  {abstract}\n</summary>"
        "<author><name>A. Example</name></author><author><name>B. Sample</name></author>"
        "<arxiv:doi>10.1000/x_1</arxiv:doi><arxiv:journal_ref>Tests 4 (2024)</arxiv:journal_ref></entry>"
    )


def work(number=1, abstract=ABSTRACT, **more):
    index = {}
    for position, word in enumerate(abstract.split()):
        index.setdefault(word, []).append(position)
    return {
        "id": f"https://openalex.org/W{number}",
        "title": TITLE,
        "doi": "https://doi.org/10.1000/x_1",
        "publication_date": "2024-01-09",
        "authorships": [{"author": {"display_name": name}} for name in ("A. Example", "B. Sample")],
        "primary_location": {"source": {"display_name": "Tests 4 (2024)"}, "pdf_url": None},
        "abstract_inverted_index": index or None,
        **more,
    }


def works(*results):
    return json_reply({"meta": {"count": len(results)}, "results": results})


CATALOGUES = {
    "arxiv": ("/api/query", lambda papers: feed(*(entry(*each) for each in papers)), ("start", "20")),
    "openalex": ("/works", lambda papers: works(*(work(*each) for each in papers)), ("page", "2")),
}


@pytest.fixture
def catalogue(serve, setenv, monkeypatch):
    monkeypatch.setattr("research_assistant.sources.catalogues.arxiv._PAUSE", 0.2)

    def start(name, route):
        server = serve({"/w/api.php" if name == "wikipedia" else CATALOGUES[name][0]: route})
        setenv(**{f"{name.upper()}_URL": server.url}, ALLOW_PRIVATE_HOSTS=server.host)
        return server

    return start


@pytest.mark.parametrize("name", CATALOGUES)
def test_a_paper_is_cited_by_its_abstract_and_exports_as_bibtex(cli, catalogue, tmp_path, name):
    catalogue(name, CATALOGUES[name][1]([(1,)]))
    result = cli(QUESTION, "--source", name, "--json").json
    assert "12 layers" in result["summary"] and "published 2024-01-09 · abstract" in result["markdown"]
    assert cli("verify", result["report_path"]).code == 0
    cli("export", result["run_id"], "--out", "papers.bib")
    bib = (tmp_path / "papers.bib").read_text("utf-8")
    assert bib.startswith("@article{example2024lantern,\n  author = {A. Example and B. Sample},")
    assert r"{{Lantern: 100\% \textbraceleft{}sparse\textbraceright{} \textbackslash{}input \& more}}" in bib
    assert "doi = {10.1000/x_1}" in bib and ("eprint = {2401.00001v2}" in bib) == (name == "arxiv")


@pytest.mark.parametrize("name", CATALOGUES)
def test_the_second_page_is_read_when_the_first_has_no_answer(ask, catalogue, name):
    _, listing, (field, second) = CATALOGUES[name]
    others = listing([(number, "Penguins swim.") for number in range(20)])
    catalogue(name, lambda request: listing([(99,)]) if request.query[field] == second else others)
    assert "12 layers" in ask(QUESTION, "--source", f"{name}://")["summary"]


def test_arxiv_is_asked_at_its_pace_with_plain_words_and_then_more_loosely(ask, catalogue):
    times = []

    def route(request):
        times.append(time.monotonic())
        return feed() if " AND " in request.query["search_query"] else feed(entry())

    server = catalogue("arxiv", route)
    assert "12 layers" in ask('How many layers has the "Lantern) ANDNOT ti:encoder"?', "--source", "arxiv")["markdown"]
    assert times[1] - times[0] >= 0.2
    assert all(
        term.startswith("all:") and term[4:].isalnum() for term in server.log[0].query["search_query"].split(" AND ")
    )


ARXIV_ERROR = (
    "<entry><id>http://arxiv.org/api/errors#bad</id><title>Error</title><summary>malformed id</summary></entry>"
)


@pytest.mark.parametrize(
    ("name", "reply", "cause", "tries"),
    [
        ("arxiv", feed(ARXIV_ERROR), "malformed id", 1),
        ("arxiv", Reply("<html>Busy</html>"), "not a feed", 3),
        ("arxiv", Reply("Rate exceeded.", 429), "rate_limited", 3),
        ("openalex", json_reply({"message": "Rate limit exceeded, secret-key"}, 429), "quota", 1),
        ("openalex", json_reply({}, 403), "rate_limited", 3),
        ("openalex", json_reply({"results": 5}), "not a list", 3),
        ("wikipedia", json_reply({"error": {"code": "ratelimited"}}), "rate_limited", 3),
        ("wikipedia", json_reply({"error": {"code": "nosrsearch", "info": "It must be set."}}), "must be set", 1),
    ],
)
def test_a_failure_is_named_and_is_never_no_evidence(cli, catalogue, setenv, name, reply, cause, tries):
    setenv(OPENALEX_API_KEY="secret-key")
    server = catalogue(name, reply)
    ran = cli(QUESTION, "--source", name)
    assert (ran.code, len(server.log)) == (1, tries) and cause in ran.out and "secret-key" not in ran.out + ran.err


def test_openalex_gets_its_key_and_retracted_or_bare_works_are_no_evidence(cli, catalogue, setenv):
    setenv(OPENALEX_API_KEY="secret-key")
    server = catalogue("openalex", works(work(is_retracted=True), work(2, "", primary_location=None)))
    assert cli(QUESTION, "--source", "openalex").code == 3
    assert server.log[0].headers["authorization"] == "Bearer secret-key"


def test_wikipedia_suggests_articles_which_are_then_read(ask, catalogue):
    found = json_reply({"query": {"search": [{"ns": 0, "title": "Lantern (model)?"}]}})
    server = catalogue("wikipedia", in_turn(json_reply({}, 429, Retry_After="0"), found))
    server.routes["/wiki/Lantern_(model)?"] = page("Lantern", ABSTRACT)
    result = ask(QUESTION, "--source", "wikipedia")
    assert "12 layers" in result["summary"] and result["evidence"][0]["via"] == "http"


@pytest.mark.parametrize("source", ["wikipedia://evil.test/", "arxiv://2401.00001"])
def test_a_catalogue_takes_no_address(cli, source):
    assert cli(QUESTION, "--source", source).code == 2


def test_a_search_engines_second_page_makes_up_for_results_that_were_filtered_out(ask, web):
    site = web({"/paper": page("Lantern", ABSTRACT)})
    first, second = searxng([f"http://spam.invalid/{each}" for each in range(10)]), searxng([f"{site.url}/paper"])
    site.routes["/search"] = lambda request: (first if request.query["pageno"] == "1" else second)(request)
    assert "12 layers" in ask(QUESTION, "--exclude-domain", "spam.invalid")["summary"]
