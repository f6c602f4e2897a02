import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel, tool_call
from scratch_lessons.l02.tools import ToolError
from scratch_lessons.l04.lantern import lantern_site
from scratch_lessons.l04.research import Web
from scratch_lessons.l05 import solution
from scratch_lessons.l05.mock import writer
from scratch_lessons.l05.report import Folder, Sources, opening, write_report


@pytest.mark.parametrize(
    ("temperament", "who"),
    [
        ("diligent", "the model"),
        ("forgetful", "the model, nudged"),
        ("stubborn", "the model, forced"),
        ("deaf", "the program"),
    ],
)
def test_every_temperament_leaves_one_whole_report_that_cites_what_was_read(tmp_path, temperament, who):
    with lantern_site() as site:
        assert write_report(writer(temperament), Web(site.url), tmp_path, "row size and port", "a.md") == who
    [path] = tmp_path.rglob("*.md")
    report = path.read_text("utf-8")
    headings = [line for line in report.split("\n") if line.startswith("#")]
    assert headings == ["# Lantern", "## Summary", "## Findings", "## Limitations", "## References"]
    assert "7421 [2]." in report and f"Not read: {site.url}/check.html" in report
    assert report.endswith(f"## References\n\n- [1] {site.url}/rows.html\n- [2] {site.url}/port.html\n")


def test_the_mock_writes_a_report_with_no_findings_when_the_search_fails(tmp_path):
    with lantern_site() as site:
        write_report(writer("diligent"), Web(site.url), tmp_path, "the release date", "a.md")
    assert "Pages read: 0." in (tmp_path / "reports" / "a.md").read_text("utf-8")


def test_with_no_answer_nothing_is_saved(tmp_path):
    model = MockModel(lambda prompt: tool_call("search_web", query="mascot"))
    with lantern_site() as site:
        assert write_report(model, Web(site.url), tmp_path, "mascot", "a.md").startswith("nobody")
    assert list(tmp_path.iterdir()) == []


def test_sources_keep_their_numbers_when_repeated_or_left_out_of_the_prompt():
    sources, messages = Sources(limit=2), opening("x", "a.md")
    for url, result in [("a", "{}"), ("b", "{}"), ("a#top", "{}"), ("bad", "Error: 404"), ("c", "{}")]:
        sources.ingest_tool_sources("fetch_url", {"url": url}, result)
        sources.sync_system_message(messages)
    assert messages[0]["content"].endswith("references.\n[2] b\n[3] c") and len(messages) == 2


def test_saving_stays_below_reports(tmp_path):
    for name in ("../a.md", str(tmp_path / "a.md"), "a.py"):
        with pytest.raises(ToolError):
            Folder(tmp_path).save_markdown(name, "text")
    assert list(tmp_path.iterdir()) == []


def random_urls(dice, count):
    return [f"{letter}.test" for letter in dice.sample("abcdefghijklmnop", count)]


def expect_renumbered(module, dice, urls, pages):
    """Write one text twice: numbered by `urls`, and by first use. A number in `pages` is a marker with no source."""
    kept = list(dict.fromkeys(page for page in pages if page in urls))
    old = new = ""
    for page in pages:
        words = dice.choice(["", " Yes ", " Port 2 ", " See [note] "])
        old += f"{words}[{urls.index(page) + 1 if page in urls else page}]"
        new += f"{words}[{kept.index(page) + 1 if page in urls else '?'}]"
    expect(module.renumber, f"So {old}.", urls, gives=(f"So {new}.", kept))


def check_exercise(module):
    with step("Return (body, urls). The first source that is cited becomes [1], and uncited ones leave the list."):
        for dice in cases(20):
            urls = random_urls(dice, dice.randint(1, 4))
            expect_renumbered(module, dice, urls, dice.sample(urls, dice.randint(0, 1)))

    with step("Replace all markers in one pass, with re.sub and a function, or a new [1] is taken for an old one."):
        for dice in cases(30):
            urls = random_urls(dice, 4)
            expect_renumbered(module, dice, urls, dice.sample(urls, dice.randint(2, 4)))

    with step("Remember which sources you have numbered, so that one that is cited again gets the same number."):
        for dice in cases(30):
            urls = random_urls(dice, 3)
            expect_renumbered(module, dice, urls, dice.choices(urls, k=5))

    with step("A marker can have more than one digit."):
        for dice in cases(10):
            urls = random_urls(dice, 12)
            expect_renumbered(module, dice, urls, [dice.choice(urls[9:]), dice.choice(urls)])

    with step("A marker below 1 or above len(urls) becomes [?] and uses up no number. Beware: urls[-1] exists."):
        for dice in cases(40):
            urls = random_urls(dice, dice.randint(0, 3))
            pages = [*urls, dice.choice([0, len(urls) + 1, dice.randint(10, 99)])]
            expect_renumbered(module, dice, urls, dice.sample(pages, len(pages)))


def test_the_solution_passes_the_check():
    check_exercise(solution)
