import asyncio
from pathlib import Path

from coursekit.pages import Reply, json_reply, page
from evidencekit.core.evidence import Evidence, digest
from research_assistant.domain.request import Request, Supplied
from research_assistant.services.research import ResearchService

QUESTION = "After how many seconds does a Lantern request time out?"
TRUE = "A Lantern request times out after 45 seconds."


def fates(result):
    return {(change["fate"], change["text"]) for change in result["changes"]["quotes"]}


def test_with_nothing_changed_it_says_so_and_publishes_nothing(cli, ask, docs, serve):
    hook = serve({"/hook": json_reply({})})
    first = ask(QUESTION, "--source", docs, "--publish", f"{hook.url}/hook")
    again = ask("rerun", first["run_id"])
    assert again["run_id"] != first["run_id"] and Path(again["report_path"]).is_file()
    assert fates(again) == set() and again["changes"]["unchanged"] == len(first["evidence"])
    assert "The answer is the same" in cli("rerun", first["run_id"]).out and len(hook.log) == 1


def test_an_edited_source_shows_what_went_and_what_came(cli, ask, docs):
    first = ask(QUESTION, "--source", docs)
    handbook = docs / "handbook.md"
    handbook.write_text(handbook.read_text("utf-8").replace("45 seconds", "60 seconds"), "utf-8")
    assert fates(ask("rerun", first["run_id"])) == {("gone", TRUE), ("written", TRUE.replace("45", "60"))}
    was, now = [line for line in cli("rerun", first["run_id"]).out.splitlines() if "seconds." in line][:2]
    assert "was:" in was and "45" in was and "now:" in now and "60" in now


def test_a_source_that_cannot_be_read_is_not_called_unchanged_or_gone(cli, ask, web):
    site = web({"/a": page("Lantern", TRUE)})
    first = ask(QUESTION)
    site.routes["/a"] = Reply(status=403)
    ran = cli("rerun", first["run_id"], "--json")
    (change,) = ran.json["changes"]["quotes"]
    assert ran.code != 0 and change["fate"] == "unseen" and "403" in change["reason"]
    assert ran.json["changes"]["unchanged"] == 0


def test_other_search_results_are_no_change_in_a_source(ask, web):
    other = "Every Lantern request times out after 45 seconds, whatever the plan."
    site = web({"/a": page("Lantern", TRUE)})
    first = ask(QUESTION)
    site.routes["/b"] = page("Lantern guide", other)
    site.routes["/search"] = json_reply({"results": [{"url": f"{site.url}/b", "title": "b", "content": ""}]})
    assert fates(ask("rerun", first["run_id"])) == {("dropped", TRUE), ("found", other)}


def test_a_question_that_had_no_answer_may_have_one_now(cli, ask, docs):
    first = ask("Who founded the Zebra company?", "--source", docs)
    (docs / "zebra.md").write_text("Ada Quill founded the Zebra company.")
    ran = cli("rerun", first["run_id"])
    assert ran.code == 0 and "was no_evidence, and is now complete" in ran.out and "Ada Quill" in ran.out


async def test_a_run_that_was_handed_its_material_cannot_look_again(cli):
    item = Evidence("file:///a", "A", TRUE, "2026-01-01T00:00:00Z", digest(TRUE), "file", snapshot=TRUE)
    with ResearchService() as service:
        result = await service.research(Request(question=QUESTION, supplied=[Supplied(question="?", evidence=[item])]))
    ran = await asyncio.to_thread(cli, "rerun", result.run_id)
    assert ran.code == 2 and "watch check" in ran.err
