import json
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from coursekit.pages import json_reply, page
from evidencekit.core.outcomes import UsageError
from research_assistant.report.bundle import unpack

QUESTION = "After how many seconds does a Lantern request time out?"


@pytest.fixture
def send(ask, setenv, tmp_path):
    """Exports a run's bundle, and moves to a home that has never seen the run."""

    def exported(*arguments):
        run = ask(QUESTION, *arguments)["run_id"]
        path = ask("export", run, "--format", "zip")["path"]
        setenv(RESEARCH_HOME=tmp_path / "colleague")
        return Path(path)

    return exported


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def repacked(files):
    with zipfile.ZipFile("repacked.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return "repacked.zip"


@pytest.mark.parametrize("name", ["报告 1.md", "a.html", "a.docx", "a.pdf"])
def test_a_finished_run_is_written_in_any_format(cli, ask, docs, name):
    result = ask(QUESTION, "--source", docs)
    assert cli("export", result["run_id"], "--out", name).code == 0
    assert "45 seconds" in cli("read", name).out
    assert ask("show", result["run_id"])["result"]["report_path"].endswith(Path(result["report_path"]).name)


def test_export_names_what_it_cannot_do_and_overwrites_no_source(cli, ask, docs):
    run = ask(QUESTION, "--source", docs)["run_id"]
    handbook = (docs / "handbook.md").read_bytes()
    for arguments, cause in [
        (["nothing"], "nothing"),
        ([run, "--out", docs], "folder"),
        ([run, "--out", docs / "handbook.md"], "one of the sources"),
        ([run, "--out", docs / "handbook.md" / "below.zip"], "could not write"),
    ]:
        ran = cli("export", *arguments)
        assert ran.code == 2 and cause in ran.err
    assert (docs / "handbook.md").read_bytes() == handbook


@pytest.mark.parametrize("by_a_model", [False, True])
@pytest.mark.sqlite_only("two homes would share the one database")
def test_a_colleague_can_verify_the_bundle_and_not_the_report_alone(cli, docs, send, model, by_a_model):
    if by_a_model:
        model()
    bundle = send("--source", docs)
    shutil.rmtree(docs)
    ran = cli("verify", bundle, "--json")
    assert ran.code == 0 and ran.json["quotes"] >= 1 and "sender's" in ran.err
    Path("alone.md").write_text(members(bundle)["report.md"], "utf-8")
    ran = cli("verify", "alone.md")
    assert ran.code == 1 and "needs its bundle" in ran.out


@pytest.mark.parametrize("edited", ["report.md", "snapshots/"])
def test_an_edit_inside_a_bundle_is_caught(cli, docs, send, edited):
    files = members(send("--source", docs))
    assert cli("verify", repacked(files)).code == 0
    changed = {name: text.replace("45 sec", "54 sec", 1) for name, text in files.items() if name.startswith(edited)}
    ran = cli("verify", repacked(files | changed))
    assert ran.code == 1 and "MISMATCH" in ran.out


def test_a_bundle_leaves_out_the_webhook_and_what_was_not_cited(docs, send, serve):
    (docs / "salaries.md").write_text("Ada earns 123456 a year.")
    hook = serve({"/secret-hook": json_reply({})})
    files = members(send("--source", docs, "--publish", f"{hook.url}/secret-hook"))
    assert hook.log and not any(word in "".join(files.values()) for word in ("secret-hook", "123456"))


def test_a_bundle_cannot_send_its_reader_to_a_private_host_or_a_file(cli, docs, send, serve, setenv):
    site = serve({"/a.html": page("Lantern", "A Lantern request times out after 45 seconds, on every plan.")})
    bundle = send("--source", f"{site.url}/a.html", "--source", docs)
    site.log.clear()
    ran = cli("verify", bundle, "--live")
    assert ran.code == 1 and site.log == [] and "blocked" in ran.out
    setenv(ALLOW_PRIVATE_HOSTS=site.host, ALLOWED_FOLDERS=docs)
    assert cli("verify", bundle, "--live").code == 0 and site.requests("/a.html")


def test_live_opens_neither_a_bundles_files_nor_its_browser_steps(cli, docs, send):
    files = members(send("--source", docs))
    assert "ALLOWED_FOLDERS" in cli("verify", repacked(files), "--live").out
    result = json.loads(files["result.json"])
    result["evidence"][0]["via"] = "browser"
    assert "not replayed" in cli("verify", repacked(files | {"result.json": json.dumps(result)}), "--live").out


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"word/document.xml": ""}, "not a bundle"),
        ({"report.md": "", "result.json": "[" * 5000}, "damaged"),
        ({"report.md": "", "result.json": "{}", "snapshots/a.txt": "0" * 2000}, "unpacks to over"),
    ],
)
def test_another_zip_file_is_refused_with_its_cause(cli, monkeypatch, files, cause):
    monkeypatch.setattr("research_assistant.report.bundle.MAX_UNPACKED", 6000 if cause == "damaged" else 1000)
    ran = cli("verify", repacked(files))
    assert ran.code == 2 and cause in ran.err


def test_a_damaged_bundle_is_refused_or_reads_as_it_was(docs, send):
    path = send("--source", docs)
    data, whole = path.read_bytes(), unpack(path)

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.integers(0, len(data) - 1), st.binary(max_size=3))
    def damaged(at, replacement):
        path.write_bytes(data[:at] + replacement + data[at + 1 :])
        with suppress(UsageError):
            bundle = unpack(path)
            assert (bundle.markdown, bundle.result) == (whole.markdown, whole.result)

    damaged()
