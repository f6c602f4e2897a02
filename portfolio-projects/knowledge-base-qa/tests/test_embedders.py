import subprocess
import threading

import pytest

from coursekit.pages import json_reply

from .support import COMMAND, LEAVE, embeddings


@pytest.mark.parametrize("provider", ["openai", "zhipu"])
def test_vectors_find_what_words_miss_and_a_new_model_is_noticed_before_writing(
    kb, folder, embedding_server, monkeypatch, provider
):
    for name, value in {
        "KB_EMBEDDINGS": provider,
        "ZHIPUAI_API_KEY": "k",
        "ZHIPUAI_BASE_URL": embedding_server.url,
    }.items():
        monkeypatch.setenv(name, value)
    kb("ingest", folder)
    assert "annual leave" in kb("search", "holiday")[0]["text"]
    monkeypatch.setenv("KB_EMBEDDING_MODEL", "two")
    (folder / "new.md").write_text("A new file.")
    kb("ingest", folder, code=2)
    assert "--reindex" in kb.errors and len(kb("documents")) == 2
    kb("ingest", "--reindex")
    assert "annual leave" in kb("search", "holiday")[0]["text"] and kb.errors == ""


def test_a_kill_during_ingest_leaves_a_usable_index_that_the_next_completes(kb, folder, embedding_server):
    for number in range(150):
        (folder / f"{number}.txt").write_text(f"Note {number}.")
    stuck = threading.Event()
    embedding_server.routes["/embeddings"] = lambda request: (
        embeddings(request)
        if sum(len(sent.json()["input"]) for sent in embedding_server.log) <= 64
        else stuck.set() or (embedding_server.stopping.wait() and "")
    )
    child = subprocess.Popen([*COMMAND, "ingest", folder])
    assert stuck.wait(200)
    child.kill()
    child.wait()
    embedding_server.routes["/embeddings"] = embeddings
    assert "25 days" in kb("ask", LEAVE)["answer"]
    sent = len(embedding_server.log)
    report = kb("ingest")
    assert sum(len(request.json()["input"]) for request in embedding_server.log[sent:]) == report["passages"] - 64


def test_a_server_that_takes_ten_texts_at_once_embeds_a_longer_folder(kb, folder, embedding_server):
    too_many = json_reply({"error": {"message": "batch size is invalid, it should not be larger than 10"}}, 400)
    embedding_server.routes["/embeddings"] = lambda request: (
        too_many if len(request.json()["input"]) > 10 else embeddings(request)
    )
    for number in range(25):
        (folder / f"{number}.md").write_text(f"Room {number} is on floor {number + 100}.")
    kb("ingest", folder)
    assert "annual leave" in kb("search", "holiday")[0]["text"] and kb.errors == ""
