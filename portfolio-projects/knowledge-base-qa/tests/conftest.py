import json

import pytest

from coursekit.pages import PageServer
from coursekit.serving import Served
from kb_qa.cli import main

from .support import COMMAND, TABLE, embeddings, handbook


@pytest.fixture
def kb(capsys):
    def run(*arguments, code=0):
        capsys.readouterr()
        status = main([*map(str, arguments), "--json"])
        output, run.errors = capsys.readouterr()
        assert status == code, run.errors
        return json.loads(output) if output else None

    return run


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "文档 x").mkdir()
    handbook(path / "handbook.pdf")
    (path / "sales.csv").write_text("\n".join(map(",".join, TABLE)), "utf-8")
    return path


@pytest.fixture
def hosted(monkeypatch):
    with PageServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("LLM_MODEL", "m")
        yield server


@pytest.fixture
def server():
    served = Served([*COMMAND, "serve", "--port", "0"])
    yield served
    assert "Traceback" not in served.stop()


@pytest.fixture
def embedding_server(monkeypatch):
    with PageServer({"/embeddings": embeddings}) as server:
        for name, value in {
            "KB_EMBEDDINGS": "openai",
            "KB_EMBEDDING_MODEL": "one",
            "KB_EMBEDDING_URL": server.url,
        }.items():
            monkeypatch.setenv(name, value)
        yield server
