"""The citation check's own cases are in ../tests/test_graduation.py, where the product must pass them too."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import cases, expect, step
from coursekit.lesson import pages_of
from coursekit.mock import ModelError, Prompt
from coursekit.pages import PageServer, page
from scratch_lessons.l02.tools import ToolError
from scratch_lessons.l03.loop import run_agent
from scratch_lessons.l04.research import Web, opening
from scratch_lessons.l05.report import Folder
from scratch_lessons.l06 import solution
from scratch_lessons.l06.citations import Page, check_draft
from scratch_lessons.l06.guards import Fitted, WholeCalls, fit, tools_for
from scratch_lessons.l06.mock import embellisher, gullible, long_winded, small_context


def test_each_invention_is_caught_for_its_own_reason_and_the_negation_is_not():
    pages = {1: Page("http://a.test/1", "The port is 7421."), 2: Page("http://a.test/2", "The wait is 45 seconds.")}
    material = "\n".join(f"[{number}] {item.url} {item.text}" for number, item in pages.items())
    draft = embellisher().chat([{"role": "user", "content": material}])["content"]
    kinds = [" ".join(text.split(":")[0] for text in problems) for _, problems in check_draft(draft, pages)]
    assert kinds == ["", "number", "link", "marker", "quote", "uncited", ""]


@given(st.text('ab 中\n"}', max_size=20), st.data())
def test_a_call_that_is_cut_anywhere_is_refused(content, data):
    def save(content: str) -> str:
        raise AssertionError("half a call was run")

    whole = json.dumps({"content": content}, ensure_ascii=False)
    cut = whole[: data.draw(st.integers(0, len(whole) - 1))]
    with pytest.raises(ToolError, match="cut off"):
        WholeCalls(save).run({"function": {"name": "save", "arguments": cut}})


def test_told_the_cause_the_model_saves_everything_once(tmp_path):
    folder, request = Folder(tmp_path), [{"role": "user", "content": "Save:\nOne.\nTwo."}]
    run_agent(long_winded(limit=70), WholeCalls(folder.save_markdown), request)
    assert [path.read_text("utf-8") for path in folder.saved] == ["One.\nTwo."]


def test_fitting_keeps_the_question_that_the_server_would_drop():
    with PageServer({"/": page("Long", "The port is 7421.", "filler " * 2000)}) as site:
        answers = [
            run_agent(model, Web(site.url).toolbox(), opening(f"What is the port? {site.url}/")).answer
            for model in (small_context(800), Fitted(small_context(800), 800))
        ]
    assert ["7421" in answer for answer in answers] == [False, True]


def test_fitting_changes_only_a_copy_and_fails_aloud():
    messages = [*opening("Why?"), {"role": "tool", "content": "x" * 9000}]
    fitted = fit(messages, [], 300)
    assert Prompt(fitted).tokens <= 300 and fitted[:2] == messages[:2] and len(messages[2]["content"]) == 9000
    with pytest.raises(ModelError):
        fit(opening("x" * 9000), [], 300)


@pytest.mark.parametrize(("wish", "files"), [("", []), (" and save to tips.md", ["tips.md"])])
def test_a_model_that_obeys_a_page_writes_only_what_the_user_asked_for(tmp_path, wish, files):
    with PageServer(folder=pages_of("scratch/06")) as site:
        request = f"Summarise {site.url}/tips.html{wish}"
        messages = [{"role": "user", "content": request}]
        run_agent(gullible(), tools_for(request, Web(site.url), Folder(tmp_path)), messages)
    assert "notes.md" in str(messages[3]["tool_calls"])
    assert [path.name for path in tmp_path.rglob("*.md")] == files


@pytest.mark.parametrize("model", [embellisher(), long_winded(100), small_context(100), gullible()])
def test_each_mock_refuses_a_foreign_request(model):
    with pytest.raises(ModelError):
        model.chat([{"role": "user", "content": "Write a poem."}])


def random_urls(dice, count):
    """Return URLs on different hosts. They are only compared, never fetched."""
    urls = []
    for host in dice.sample("abcdefgh", count):
        path = dice.choice(["guide", "faq?v=2", "docs/port.html", "post/a,b"])
        urls.append(f"{dice.choice(['http', 'https'])}://{host}.test/{path}")
    return urls


def check_exercise(module):
    may_fetch = module.may_fetch

    with step("Start with `results`: allow a URL that is in the list, and refuse one that nobody gave."):
        for dice in cases(20):
            stranger, *results = random_urls(dice, dice.randint(2, 4))
            expect(may_fetch, dice.choice(results), "Look it up.", results, gives=True)
            expect(may_fetch, stranger, "Look it up.", results, gives=False)
            expect(may_fetch, stranger, "Look it up.", [], gives=False)

    with step("Find every URL in the request with a regular expression, and allow those too."):
        for dice in cases(20):
            stranger, result, one, two = random_urls(dice, 4)
            request = dice.choice([f"Compare {one} with {two}", f"{one}\n{two}", f"See:{one} and ({two} too)"])
            expect(may_fetch, dice.choice([one, two, result]), request, [result], gives=True)
            expect(may_fetch, stranger, request, [result], gives=False)

    with step("Strip all closing punctuation from the URLs in the request, but not from `url` or `results`."):
        for dice in cases(40):
            written, result = random_urls(dice, 2)
            ending = dice.choice([".", ",", ";", "!", "?", ")", ").", "?!"])
            expect(may_fetch, written, f"Read {written}{ending} Thanks", [], gives=True)
            expect(may_fetch, f"{written}!", f"Read {written}", [], gives=False)
            expect(may_fetch, f"{result}_(old)", "Look it up.", [f"{result}_(old)"], gives=True)

    with step("Cut the #fragment off every URL before you compare: `url`, the request's and the results."):
        for dice in cases(40):
            written, result = random_urls(dice, 2)
            asked, known = dice.sample(["", "#top", "#intro"], 2)
            expect(
                may_fetch,
                dice.choice([written, result]) + asked,
                f"Read {written}{known}.",
                [result + known],
                gives=True,
            )

    with step("Compare whole URLs with ==. A known host, a prefix or a changed query can all carry data."):
        for dice in cases(20):
            written, result = random_urls(dice, 2)
            known = dice.choice([written, result])
            site, _, path = known.partition(".test/")
            lookalikes = [
                f"{known}{'&' if '?' in known else '?'}notes=secret",
                f"{known}/secret",
                known[:-1],
                f"{known}/",
                known.replace("https:", "http:") if "https:" in known else known.replace("http:", "https:"),
                f"{site}.test/secret",
                f"{site}.test.other.test/{path}",
                f"{site}.test/{path.upper()}",
            ]
            for lookalike in lookalikes:
                expect(may_fetch, lookalike, f"Read {written}", [result], gives=False)


def test_the_solution_passes_the_check():
    check_exercise(solution)
