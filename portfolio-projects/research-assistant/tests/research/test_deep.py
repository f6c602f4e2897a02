"""`--depth deep` with a model: the outline, the researchers' tools, gaps, and writing by section."""

import json
import os
import threading

import pytest

from coursekit.mock import CHAT_PATH, Prompt, tool_call
from coursekit.pages import in_turn, json_reply, page
from research_assistant_benchmarks import hops, researcher, world

REQUEST = "Describe Lantern: request timeouts; audit logs; compare plan seats; daemon port."
PORT = "Which port does the Lantern daemon listen on?"
DEEP = ("--depth", "deep", "--no-memory")


def script(*turns):
    """A researcher that makes these calls, one a turn, and then finishes."""

    def rule(prompt):
        done = len(prompt.said_by("assistant"))
        return turns[done] if done < len(turns) else tool_call("finish")

    return rule


def results(mock):
    return mock.asked("research")[-1].said_by("tool")


def section_of(prompt):
    return prompt.last.partition("Your section: ")[2].partition("\n")[0]


def test_a_deep_report_has_its_outlines_sections_a_table_and_verifies(cli, docs, model):
    mock = model()
    ran = cli(REQUEST, "--source", docs, *DEEP, "--json")
    markdown = ran.json["markdown"]
    assert ran.json["status"] == "complete"
    assert "\n## request timeouts\n" in markdown and "| Page | Says |" in markdown and "## Findings" not in markdown
    assert all(fact in markdown for fact in ("45 seconds", "90 days", "Seats: 50", "7421"))
    assert ran.err.index("Estimate: about") < ran.err.index("writing 1 of 4") < ran.err.index("draft, not yet checked")
    assert "Lantern handbook > Timeouts" in mock.asked("section")[0].last
    assert cli("verify", ran.json["report_path"]).code == 0
    nodes = cli("show", ran.json["run_id"], "--json").json["summary"]["nodes"]
    assert nodes["section_writer"]["steps"] == 4 and nodes["section_writer"]["model_calls"] >= 8


def test_the_three_depths_do_different_work(ask, docs, model):
    steps = {}
    for depth in ("quick", "standard", "deep"):
        mock = model()
        assert "7421" in ask(PORT, "--source", docs, "--depth", depth)["summary"]
        steps[depth] = list(dict.fromkeys(map(world.step_of, mock.prompts)))
    assert steps == {
        "quick": ["read", "write"],
        "standard": ["plan", "read", "write", "review"],
        "deep": ["outline", "research", "gaps", "section", "review", "summarise"],
    }


@pytest.mark.parametrize("seed", [21, 22])
def test_only_deep_follows_three_hops(ask, model, serve, setenv, seed):
    model(review=researcher.review)
    site = serve({})
    case = hops.build(site, seed)
    setenv(**world.web_settings(site))
    assert case.answer in ask(case.question, *DEEP)["markdown"]
    assert case.answer not in ask(case.question, "--no-memory")["markdown"]


@pytest.mark.parametrize("context", [2048, 4096])
def test_no_prompt_outgrows_the_context_however_long_the_researcher_digs(ask, docs, model, setenv, context):
    for number in range(30):
        filler = " ".join(f"Lantern port p{number}x{each} carries 数据流 stream {each}." for each in range(60))
        (docs / f"{number}.md").write_text(f"# Port {number}\n\n{filler}", "utf-8")
    setenv(LLM_CONTEXT_TOKENS=context)

    def restless(prompt):
        reply = researcher.research(prompt)
        more = [tool_call("search", query=f"port p{len(mock.prompts)}x{each}") for each in range(3)]
        reply["tool_calls"][-1:] = [{**call["tool_calls"][0], "id": f"s{at}"} for at, call in enumerate(more)]
        return reply

    mock = model(research=restless)
    assert ask(PORT, "--source", docs, *DEEP)["status"] == "complete"
    sent = [request.json() for request in mock.http.requests(CHAT_PATH)]
    assert all(Prompt(body["messages"], body.get("tools", [])).tokens + body["max_tokens"] <= context for body in sent)
    assert len(mock.asked("research")) == 8 and "Earlier results are no longer shown" in mock.asked("research")[-1].text
    for prompt in mock.asked("research"):
        calls = [call["id"] for message in prompt.messages for call in message.get("tool_calls", [])]
        assert calls == [message["tool_call_id"] for message in prompt.messages if message["role"] == "tool"]


def test_killed_while_writing_it_repeats_no_finished_section(ask, docs, model, tmp_path, until):
    released = threading.Event()
    mock = model(section=lambda p: ("compare" not in section_of(p) or released.wait(120)) and researcher.section(p))
    child = world.start(tmp_path, REQUEST, "--source", docs, *DEEP)
    until(lambda: any("compare" in section_of(prompt) for prompt in mock.asked("section")))
    child.kill()
    child.communicate()
    released.set()
    mock.prompts.clear()
    result = ask("resume", ask("runs")[0]["run_id"])
    assert {section_of(prompt) for prompt in mock.asked("section")} == {"compare plan seats", "daemon port"}
    assert not mock.asked("research") and "45 seconds" in result["markdown"]


def test_a_gap_sends_a_researcher_back_once_and_what_stays_open_is_named(ask, docs, model):
    def gaps(prompt):
        wanted = ["Who founded Zephyr?", *([] if "90 days" in prompt.last else ["How long are audit logs kept?"])]
        return json.dumps({"gaps": [{"section": 1, "question": question} for question in reversed(wanted)]})

    mock = model(gaps=gaps)
    result = ask(PORT, "--source", docs, *DEEP)
    assert "90 days" in result["markdown"] and len(mock.asked("gaps")) == 2
    assert result["unknown"] == ["Who founded Zephyr?"]
    assert "## What remains unknown\n\n- Who founded Zephyr?" in result["markdown"]


def test_endless_gaps_end_with_the_rounds(ask, docs, model):
    mock = model(gaps=lambda _: json.dumps({"gaps": [{"section": 1, "question": f"Port {len(mock.prompts)}?"}]}))
    result = ask(PORT, "--source", docs, *DEEP)
    assert len(mock.asked("gaps")) == 3 and "Gaps were still open" in result["markdown"]


def test_a_conflict_shows_both_sides_with_their_dates(ask, web, model):
    def dated(day, port):
        text = f"The Lantern daemon listens on port {port}."
        return f'<meta property="article:published_time" content="{day}T09:00Z">' + page(f"Notes {day}", text)

    web({"/old": dated("2019-03-01", 7000), "/new": dated("2025-06-01", 7421)})
    mock = model(gaps='{"gaps": [], "conflicts": [[1, 2], [1, 99]]}')
    result = ask(PORT, *DEEP)
    (newer,) = [item["id"] for item in result["evidence"] if "7421" in item["quote"]]
    assert f"The newer source is [{newer}]" in result["markdown"] and "published 2019-03-01" in result["markdown"]
    assert "(2025-06-01)" in mock.asked("section")[0].last


def test_a_model_can_open_only_what_it_was_shown_and_only_within_the_sources(ask, serve, model, docs, tmp_path):
    other = serve({"/": page("Other", "A secret page about the Lantern daemon port.")})
    elsewhere = other.url.replace("127.0.0.1", "localhost")
    site = serve({"/a.html": page("Lantern", f'<p>The Lantern daemon port is on <a href="{elsewhere}/">a list</a>.')})
    (tmp_path / "private.md").write_text("The key is 1234.")
    wanted = [f"{site.url}/leak?q=secret", f"{elsewhere}/", (tmp_path / "private.md").as_uri()]
    mock = model(research=script(*(tool_call("open", url=url) for url in wanted)))
    ask(PORT, "--source", f"{site.url}/a.html", *DEEP)
    assert [text.partition(":")[0] for text in results(mock)] == ["Not read (blocked"] * 2 + ["Not read (not_found"]
    assert not site.requests("/leak") and not other.log


def test_a_long_page_is_read_in_parts_or_searched(ask, docs, model):
    rows = [f"## Part {each}\n\n{'Filler words stand here. ' * 25}" for each in range(30)]
    (docs / "long.md").write_text("\n\n".join([*rows, "## Last\n\nThe spare key hangs behind the zebra."]))
    url = (docs / "long.md").as_uri()
    calls = [
        tool_call("open", url=url, part=2),
        tool_call("open", url=url, part=99),
        tool_call("find", url=url, text="zebra"),
    ]
    mock = model(research=script(*calls))
    ask(PORT, "--source", docs, *DEEP)
    second, beyond, found = results(mock)[-3:]
    assert "This was part 2 of" in second and "the page has" in beyond and "spare key" in found


def test_mistakes_are_explained_and_a_researcher_without_notes_still_yields_a_report(ask, docs, model):
    broken = tool_call("search")
    broken["tool_calls"][0]["function"]["arguments"] = '{"query": '
    again = tool_call("search", query="zzz")
    calls = [tool_call("delete_all"), broken, tool_call("note", fact="Invented.", sources=[77]), again, again]
    mock = model(research=script(*calls))
    result = ask(PORT, "--source", docs, *DEEP)
    assert [text[:9] for text in results(mock)] == ["There is ", "Wrong arg", "Not noted", "Nothing w", "Not done:"]
    assert "7421" in result["summary"]


def test_a_researcher_calculates_on_quoted_figures_only(ask, docs, model):
    def calculation(value):
        return tool_call("calculate", label="Hours", inputs={"days": {"value": value, "source": 1}}, code="days * 24")

    mock = model(research=script(calculation(91), calculation(90), tool_call("note", fact="90 days", sources=[1])))
    result = ask("How long are audit logs kept?", "--source", docs, *DEEP)
    assert results(mock)[0].startswith("Discarded") and results(mock)[1] == "2160"
    assert "Hours: 2160" in result["summary"] and "days * 24" in result["markdown"]


def test_a_researcher_browses_where_a_page_needs_scripts(ask, web, model, setenv):
    late = "<title>Lantern</title><main id=m>Loading…</main><script>m.innerText = 'The Lantern daemon listens on port ' + 7421 + '.'</script>"
    site = web({"/app": late})
    setenv(BROWSER_DOMAIN_ALLOWLIST="127.0.0.1")
    mock = model(
        research=script(
            tool_call("browse", url=f"{site.url}/app", question=PORT), tool_call("note", fact="7421", sources=[1])
        )
    )
    result = ask(PORT, *DEEP, "--browser")
    assert "needs a browser" in mock.asked("research")[0].last and f"{site.url}/app" in mock.asked("research")[0].last
    assert [item["via"] for item in result["evidence"]] == ["browser"] and result["unread"] == []


def test_the_reviewer_sees_the_sources_and_the_revision_sees_the_draft(ask, docs, model):
    def section(prompt):
        return "The Lantern daemon listens on port 7421 [1]." if "sent back" in prompt.last else "It is port 9999 [1]."

    mock = model(section=section, review='{"verdict": "revise", "feedback": "Name the daemon."}')
    result = ask(PORT, "--source", docs, *DEEP)
    review, revision = mock.asked("review")[0].last, mock.asked("section")[1].last
    assert "listens on port 7421" in review and "It is port 9999 [1]." in review
    assert "Your last draft:\nIt is port 9999 [1]." in revision and "Name the daemon." in revision
    assert "9999" not in result["markdown"]


def test_no_section_repeats_another(cli, docs, model):
    model()
    ran = cli("Describe Lantern: daemon port; daemon listens.", "--source", docs, *DEEP, "--json")
    body = ran.json["markdown"].partition("## daemon port")[2].partition("## References")[0]
    assert body.count("7421") == 1 and "removed, since another section says it" in ran.err


def test_research_stops_in_time_to_leave_the_budget_for_writing(ask, docs, model, setenv):
    setenv(HARD_TOKEN_LIMIT=30_000)

    def endless(prompt):
        reply = researcher.research(prompt)
        reply["tool_calls"][-1:] = tool_call("search", query=f"port {len(prompt.messages)}")["tool_calls"]
        return reply

    mock = model(research=endless)
    result = ask("Describe Lantern: daemon port; audit logs.", "--source", docs, *DEEP)
    assert (result["status"], result["engine"]) == ("partial", "openai:strong")
    assert "leave enough of the budget" in result["markdown"] and mock.asked("summarise")
    assert mock.usage.tokens <= 30_000


def test_too_few_steps_name_the_sections_that_were_not_researched(ask, docs, model, setenv):
    setenv(MAX_STEPS=11)
    model()
    result = ask(REQUEST, "--source", docs, *DEEP)
    assert result["status"] == "partial" and "Could not find an answer to: daemon port" in result["markdown"]


@pytest.mark.parametrize("calls", [0, 3, 8])
def test_a_lost_model_leaves_quotes_and_says_so(ask, docs, model, calls):
    mock = model()
    mock.http.routes[CHAT_PATH] = in_turn(*[mock.route] * calls, json_reply({"error": {"message": "Pay"}}, 402))
    result = ask("Which port does the daemon listen on? How long are audit logs kept?", "--source", docs, *DEEP)
    assert result["status"] == "partial" and all(text in result["markdown"] for text in ("balance", "7421", "90 days"))


def test_sources_with_no_answer_give_no_report(cli, docs, model):
    model()
    assert cli("Who painted zebras?", "--source", docs, *DEEP).code == 3


@pytest.mark.live
def test_a_real_model_ends_a_deep_run_in_a_checked_report(cli, docs):
    assert os.environ.get("LLM_MODEL"), "set OPENAI_BASE_URL and LLM_MODEL; docs/models.md has a recipe"
    ran = cli(PORT, "--source", docs, *DEEP, "--length", 200, "--json")
    print(ran.err, ran.json["markdown"])
    assert cli("show", ran.json["run_id"], "--json").json["summary"]["nodes"]["researcher"]["model_calls"]
    assert "draft, not yet checked" in ran.err
    assert cli("verify", ran.json["report_path"]).code == 0
