import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import delete, exists, func, inspect, select, update

from evidencekit.core.ownership import OwnedTable
from evidencekit.team.tables import TEAM_TABLES
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService
from research_assistant.store.run_search import search_words
from research_assistant.store.tables import marks
from research_assistant.store.unit_of_work import UnitOfWork

PORT = "Which port does the Lantern daemon listen on?"


@pytest.fixture
def used(ask, cli, docs, tmp_path):
    """A home with an account, a report, a run that waits for approval, and a watch with a message."""
    ask("users", "add", "ana")
    ask(PORT, "--source", docs, "--out", "report.md")
    waiting = ask("How long are audit logs kept?", "--source", docs, "--publish", tmp_path / "out", "--approval")
    ask("watch", "add", docs / "handbook.md", "--name", "手册", "--topic", "ports")
    ask("watch", "check")
    return waiting["run_id"]


def everything(ask):
    return [
        ask(*command.split()) for command in ("runs", "memory", "inbox", "watch list", "watch history", "users list")
    ]


def test_a_backup_goes_from_sqlite_to_postgres_and_back(used, ask, cli, setenv, postgres_url, tmp_path):
    before = everything(ask)
    counts = ask("backup", "one.zip")
    setenv(DATABASE_URL=postgres_url, RESEARCH_HOME=tmp_path / "second")
    assert ask("restore", "one.zip") == counts and counts["checkpoints"] == 1
    assert everything(ask) == before
    assert "already holds" in cli("restore", "one.zip").err
    assert ask(PORT, "--source", "report.md")["run_id"] == ask("runs")[0]["run_id"]  # numbering goes on
    before = everything(ask)
    ask("backup", "two.zip")
    setenv(DATABASE_URL="", RESEARCH_HOME=tmp_path / "third")
    ask("restore", "two.zip")
    assert everything(ask) == before and cli("verify", "report.md").code == 0
    assert ask("approve", used)["publication"]["status"] == "published"


@pytest.mark.usefixtures("each_database")
def test_a_backup_has_every_table_and_every_table_with_content_has_an_owner():
    with ResearchService() as service:
        database = service.uow.database
        stored = set(inspect(database.engine).get_table_names(database.schema))
    not_ours = ("alembic_", "procrastinate_", "checkpoint", "run_words_search")
    tables = (*TEAM_TABLES, *UnitOfWork.TABLES)
    assert {name for name in stored if not name.startswith(not_ours)} == {table.name for table in tables}
    assert all(isinstance(table, OwnedTable) for table in UnitOfWork.TABLES)


@pytest.mark.usefixtures("each_database")
def test_no_shape_of_statement_reaches_another_owners_rows():
    with ResearchService() as service:
        ana, bo = (service.uow.database.acting_for(name) for name in ("ana", "bo"))
        with ana.write():  # one transaction, two owners
            UnitOfWork(ana).watches.set_mark("ana's", "1")
            UnitOfWork(bo).watches.set_mark("bo's", "1")
            UnitOfWork(ana).watches.set_mark("ana's too", "1")
        again = marks.alias()
        count = select(func.count()).select_from(marks)
        shapes = [
            count,
            select(func.count()).select_from(again),
            select(func.count()).select_from(marks.join(again, again.c.value == marks.c.value)),
            select(count.scalar_subquery()),
            select(func.count()).select_from(select(marks).cte()),
        ]
        assert [bo.rows(query)[0][0] for query in shapes] == [1] * len(shapes)
        assert (
            bo.change(update(marks).where(exists(select(again).where(again.c.name == "ana's"))).values(value="2")) == 0
        )
        assert (bo.change(update(marks).values(value="2")), bo.change(delete(marks))) == (1, 1)
        assert ana.rows(select(marks.c.value)) == [("1",), ("1",)]


@pytest.mark.usefixtures("each_database")
def test_old_runs_are_found_by_the_index_in_both_languages_and_only_by_their_owner():
    with ResearchService() as service:
        others = UnitOfWork(service.uow.database.acting_for("bo"))
        others.runs.create("theirs", Request(question="数据库的端口 zebrafish"), "2026-01-01T00:00:00Z")
        with service.uow:
            for number in range(250):
                question = "数据库的端口是多少 Zebrafish v1.2?" if number < 2 else f"Question {number}"
                service.runs.create(str(number), Request(question=question), "2026-01-01T00:00:00Z")
        found = {
            text: [run.run_id for run in service.history.recent(50, text)] for text in ("端口", "库", "ZEBRA v1.2")
        }
        assert all(ids == ["1", "0"] for ids in found.values()), found
        assert service.history.recent(50, "zebrafish question") == service.history.recent(50, "' & % \\") == []


@given(st.text("数据库端口 ab1-_'", max_size=20), st.integers(0, 20), st.integers(0, 20))
def test_any_piece_of_a_text_that_starts_a_word_is_found_by_beginnings(text, start, length):
    if text[start - 1 : start] in ("a", "b", "1"):
        start = 0
    words = search_words(text)
    for beginning in search_words(text[start : start + length]):
        assert beginning.isalnum() and any(word.startswith(beginning) for word in words)


def rewritten(source, target, name, edit):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for each in old.namelist():
            new.writestr(each, edit(old.read(each)) if each == name else old.read(each))


@pytest.mark.usefixtures("each_database")
def test_a_backup_that_is_damaged_or_edited_restores_nothing(ask, cli, docs, setenv, tmp_path):
    target = os.environ.get("DATABASE_URL", "")
    setenv(DATABASE_URL="")
    ask(PORT, "--source", docs)
    ask("backup", "good.zip")
    assert "not overwritten" in cli("backup", "good.zip").err
    Path("short.zip").write_bytes(Path("good.zip").read_bytes()[:-300])
    rewritten("good.zip", "edited.zip", "tables/memory.jsonl", lambda data: data.replace(b"7421", b"1234"))
    rewritten("good.zip", "newer.zip", "manifest.json", lambda data: data.replace(b'"000', b'"999'))
    setenv(DATABASE_URL=target, RESEARCH_HOME=tmp_path / "second")
    causes = {"short.zip": "damaged", "edited.zip": "do not match", "newer.zip": "newer release", "no.zip": "no such"}
    for file, cause in causes.items():
        ran = cli("restore", file)
        assert ran.code == 2 and cause in ran.err and ask("runs") == []
    assert ask("restore", "good.zip")["runs"] == 1


@pytest.mark.sqlite_only("it damages the file")
def test_a_database_that_is_cut_short_is_named_and_restored_and_doctor_still_runs(used, ask, cli):
    before = everything(ask)
    ask("backup", "one.zip")
    file = Settings.load().research_home / "research.sqlite"
    os.truncate(file, file.stat().st_size // 2)
    ran = cli("runs")
    assert ran.code == 2 and str(file) in ran.err and "restore BACKUP" in ran.err
    assert "damaged" in ask("doctor", "--offline")["database"]
    assert "is kept as" in cli("restore", "one.zip").err and len(list(file.parent.glob("*.damaged-*.sqlite"))) == 1
    assert everything(ask) == before


@pytest.mark.sqlite_only("it damages the file")
@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_bytes(b"")], ids=["deleted", "emptied"])
def test_a_server_whose_accounts_are_lost_refuses_to_start_open(ask, cli, lose):
    ask("users", "add", "ana")
    lose(Settings.load().research_home / "research.sqlite")
    ran = cli("serve", "--port", "0")
    assert ran.code == 2 and "refusing to start open" in ran.err and "restore" in ran.err
