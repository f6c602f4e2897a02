"""Other platforms, as far as they can be simulated."""

import json
import os
import subprocess
import sys
import sysconfig
from urllib.request import urlopen

import pytest
from packaging.requirements import Requirement

from coursekit.needs import locked
from coursekit.serving import Served
from research_assistant.sources import knowledge

PROGRAM = [sys.executable, "-m", "research_assistant.cli"]
MODULES = {"pystemmer": "Stemmer", "pydantic-monty": "pydantic_monty", "sqlite-vec": "sqlite_vec"}
PLATFORMS = {
    "Windows on Arm": ("win32", "ARM64", "3.13"),
    "an Intel Mac, Python 3.14": ("darwin", "x86_64", "3.14"),
    "Python 3.15": ("linux", "x86_64", "3.15"),
}


def missing_on(system, machine, python):
    """The modules that the lock installs here and not there."""
    there = {"sys_platform": system, "platform_machine": machine, "python_full_version": f"{python}.0"}
    pins = [Requirement(pin) for pin, _ in locked()]
    kept = {pin.name for pin in pins if pin.marker is None or pin.marker.evaluate(there)}
    return {MODULES.get(pin.name, pin.name) for pin in pins if pin.name not in kept}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_only_a_missing_wheels_own_feature_is_missing(docs, platform):
    missing = missing_on(*PLATFORMS[platform])
    environment = {**os.environ, "HIDDEN_MODULES": ",".join(missing)}
    if "onnxruntime" in missing:
        environment["LOCAL_MODELS"] = "auto"
    (docs / "手册.md").write_text("# 手册\n\n灯塔服务的备份保留 30 天。\n", "utf-8")
    (docs / "table.csv").write_text("a;b\n1;2\n")

    def ask(question):
        command = [*PROGRAM, question, "--source", docs, "--json"]
        return json.loads(subprocess.run(command, env=environment, capture_output=True, encoding="utf-8").stdout)

    assert "30 天" in ask("灯塔服务的备份保留多少天？")["summary"]
    result = ask("How much more is the monthly price of Team than Starter?")
    assert "180 dollars" in result["markdown"]
    for package in missing & {"onnxruntime", "clevercsv"}:
        assert f"it needs {package}, which is not published" in json.dumps(result)


def test_scripts_are_scripts_whatever_the_registry_says():
    script = (
        "import mimetypes, sys; mimetypes.add_type('text/plain', '.js'); "
        "from research_assistant.cli import main; main(['serve', '--port', '0'])"
    )
    server = Served([sys.executable, "-c", script])
    try:
        assert urlopen(f"{server.url}/static/app.js").headers.get_content_type() == "text/javascript"
    finally:
        server.stop()


def test_kb_qa_is_found_beside_python_with_its_exe(monkeypatch, tmp_path):
    program = tmp_path / "kb-qa.exe"
    program.touch()
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path))
    assert knowledge._command_line("kb-qa mcp") == [str(program), "mcp"]
