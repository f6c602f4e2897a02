from evidencekit.documents.model import Block, Document
from evidencekit.retrieval.index import PassageIndex


def note(text):
    return Document("file:///note.md", "Note", [Block("text", text)])


def test_a_second_run_that_stores_the_same_file_leaves_the_first_its_passages(tmp_path):
    first, second = PassageIndex(tmp_path / "index.sqlite"), PassageIndex(tmp_path / "index.sqlite")
    first.put("note", note("The port is 7421."), "v1")
    first.put("later", note("The timeout is 45 seconds."), "v1")
    found = first.match(["7421"], 5)

    second.put("note", note("The port is 7421."), "v1")
    assert [hit.passage.text for hit in first.hits(found)] == ["The port is 7421."]

    second.put("note", note("The port is 80."), "v2")
    assert first.match(["7421"], 5) == []
    first.close()
    second.close()
