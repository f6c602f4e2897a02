"""`check REPORT`, on reports that we did not write."""

from pathlib import Path

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from coursekit.pages import page
from evidencekit.core.outcomes import Failure
from evidencekit.documents.formats import RawFile
from research_assistant.audit.formats import linked_blocks
from research_assistant.audit.marks import CLOSE, OPEN
from research_assistant.audit.sentences import sentences_in

TRUE = "The daemon listens on port 7421"
FALSE = "Lantern keeps audit logs for 30 days"
DEAD = "Lantern won a design prize"
OWN = "Most teams will like it."
EXPECTED = [(f"{TRUE}.", "supported"), (f"{FALSE}.", "contradicted"), (f"{DEAD}.", "unchecked"), (OWN, "unchecked")]


@pytest.fixture
def site(serve, setenv):
    server = serve(
        {
            "/ports": page("Ports", f"Lantern is a log server. {TRUE}."),
            "/logs": page("Logs", "Lantern keeps audit logs for 90 days."),
        }
    )
    server.cited = [(TRUE, f"{server.url}/ports"), (FALSE, f"{server.url}/logs"), (DEAD, f"{server.url}/gone")]
    setenv(ALLOW_PRIVATE_HOSTS=server.host)
    return server


def saved(name, text, encoding="utf-8"):
    Path(name).write_text(text, encoding)
    return name


def inline(cited):
    text = " ".join(f"{claim} ([source]({url}))." for claim, url in cited)
    return saved("report.md", f"# Lantern\n\n{text}\n\n{OWN}")


def footnotes(cited):
    text = " ".join(f"{claim}.[^n{number}]" for number, (claim, _) in enumerate(cited))
    notes = "\n".join(f"[^n{number}]: A page, {url}" for number, (_, url) in enumerate(cited))
    return saved("report.md", f"{text}\r\n\r\n{OWN}\r\n\r\n{notes}", "utf-16")


def numbered(cited):
    text = "\n".join(f"- {claim} [{number}]." for number, (claim, _) in enumerate(cited, 1))
    entries = "\n".join(f"{number}. A page. {url}" for number, (_, url) in enumerate(cited, 1))
    return saved("report.md", f"{text}\n\n{OWN}\n\n## References\n\n{entries}")


def wiki_page(cited):
    text = " ".join(f'{claim}.<sup><a href="#n{at}">[{at}]</a></sup>' for at, (claim, _) in enumerate(cited, 1))
    notes = "".join(f'<li id="n{at}"><a href="{url}">A page</a></li>' for at, (_, url) in enumerate(cited, 1))
    return saved("report.html", page("Lantern", f"<p>{text}</p>", OWN, f"<ol>{notes}</ol>"))


def word_file(cited):
    document = docx.Document()
    for claim, url in cited:
        paragraph = document.add_paragraph()
        link = OxmlElement("w:hyperlink")
        link.set(qn("r:id"), document.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        link.append(paragraph.add_run(claim)._r)
        paragraph._p.append(link)
        paragraph.add_run(".")
    document.add_paragraph(OWN)
    document.save("report.docx")
    return "report.docx"


def pdf_of(*paragraphs):
    style = getSampleStyleSheet()["BodyText"]
    style.spaceAfter = 14
    SimpleDocTemplate("report.pdf").build([Paragraph(text, style) for text in paragraphs])
    return "report.pdf"


def pdf_with_links(cited):
    return pdf_of(" ".join(f'<a href="{url}">{claim}</a>.' for claim, url in cited), OWN)


def pdf_with_references(cited):
    text = " ".join(f"{claim} [{number}]." for number, (claim, _) in enumerate(cited, 1))
    entries = [f"[{number}] A page. {url}" for number, (_, url) in enumerate(cited, 1)]
    return pdf_of(text, OWN, "References", *entries)


def verdicts(audit):
    return [(claim["text"], claim["verdict"]) for claim in audit["claims"]]


@pytest.mark.parametrize(
    "write", [inline, footnotes, numbered, wiki_page, word_file, pdf_with_links, pdf_with_references]
)
def test_every_format_and_way_of_citing_gives_the_same_audit(cli, site, write):
    ran = cli("check", write(site.cited), "--json")
    assert ran.code == 1 and verdicts(ran.json) == EXPECTED
    wrong = ran.json["claims"][1]
    assert (wrong["quote"], wrong["url"]) == ("Lantern keeps audit logs for 90 days.", f"{site.url}/logs")
    assert [item["url"] for item in ran.json["unread"]] == [f"{site.url}/gone"]
    assert ran.json["totals"]["uncited"] == 1


def test_a_report_at_an_address_is_shown_with_the_worst_first(cli, site):
    relative = [(claim, url.removeprefix(site.url)) for claim, url in site.cited]
    site.routes["/report"] = Path(wiki_page(relative)).read_text()
    shown = cli("check", f"{site.url}/report").out
    order = [shown.index(words) for words in ("Claims: 4.", FALSE, "90 days", OWN, DEAD, TRUE, "Dead links")]
    assert order == sorted(order)


def test_paraphrases_are_judged_and_a_sound_report_exits_with_0(cli, site, with_models):
    report = inline([("Audit logs are retained for ninety days", f"{site.url}/logs")])
    Path(report).write_text(Path(report).read_text().replace(OWN, ""))
    assert cli("check", report).code == 0


def test_given_sources_stand_in_for_citations_and_nothing_else_is_fetched(cli, site, docs):
    report = saved("report.md", f"A Lantern request times out after 45 seconds. {FALSE} ([docs]({site.url}/logs)).")
    audit = cli("check", report, "--source", docs, "--json").json
    assert [verdict for _, verdict in verdicts(audit)] == ["supported", "contradicted"] and site.log == []


def test_a_report_cannot_send_the_audit_to_a_private_host_or_another_folder(cli, site, docs, monkeypatch):
    monkeypatch.delenv("ALLOW_PRIVATE_HOSTS")
    Path("inbox").mkdir()
    outside = [(TRUE, f"{site.url}/ports"), (FALSE, (docs / "handbook.md").as_uri())]
    audit = cli("check", Path(inline(outside)).rename("inbox/report.md"), "--json").json
    assert {verdict for _, verdict in verdicts(audit)} == {"unchecked"} and site.log == []
    assert [item["reason"] for item in audit["unread"]] == ["blocked", "blocked"]


def test_our_own_report_passes(cli, ask, docs):
    result = ask("Which port does the Lantern daemon listen on?", "--source", docs)
    ran = cli("check", result["report_path"], "--json")
    assert ran.code == 0 and "7421" in ran.json["claims"][0]["quote"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("empty.md", b"# Only a title", "no sentence to check"),
        ("broken.pdf", b"%PDF-1", "could not read broken.pdf"),
        ("broken.docx", b"PK", "could not read broken.docx"),
        ("long.md", b"Lantern is a server.\n\n" * 2001, "the limit is 2,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_report_that_cannot_be_audited_says_why(cli, name, data, cause):
    Path(name).write_bytes(data)
    ran = cli("check", name)
    assert ran.code == 2 and cause in ran.err


PIECES = [
    *"[]()<>^*#|.:。\n 1²",
    "\n\n",
    "[1]",
    "[^1]",
    "[^1]: ",
    "1. ",
    "Lantern works",
    "References",
    "<sup>",
    OPEN,
    CLOSE,
]


@given(st.lists(st.sampled_from([*PIECES, "http://a.test/x"]), max_size=25).map("".join))
def test_any_markdown_is_read_and_cites_only_what_it_wrote(text):
    blocks = linked_blocks(RawFile(text.encode(), "upload:/report.md"))
    for sentence in [] if isinstance(blocks, Failure) else sentences_in(blocks):
        assert OPEN not in sentence.text and CLOSE not in sentence.text
        assert "a.test" in text or not any(target.startswith("http") for target in sentence.cited)
