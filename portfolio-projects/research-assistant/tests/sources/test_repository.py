import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.documents.source_code import read_source_code

QUESTION = "What is the default lantern retry delay?"
CODE = "\n\n\n".join(
    [
        *(f"def helper_{each}(value):\n" + "    value = value + 1\n" * 9 + "    return value" for each in range(4)),
        'def lantern_retry_delay():\n    """The default retry delay, in seconds."""\n    return 17\n',
    ]
)


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "my repo"
    (root / "src").mkdir(parents=True)
    (root / "src" / "retry.py").write_bytes(CODE.replace("\n", "\r\n").encode())
    (root / ".gitignore").write_text("built.py\n")
    for name in (".env", "built.py", "../outside.py"):
        (root / name).write_text("lantern_retry_delay = 99  # the default retry delay\n")
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    (root / "logo.bin").write_bytes(bytes(range(256)))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    return root


def test_code_is_cited_by_file_and_line(cli, repository, each_ranking):
    result = cli(QUESTION, "--source", f"repo://{repository}", "--json").json
    assert [(item["title"], item["location"]) for item in result["evidence"]] == [("src/retry.py", "lines 53-55")]
    assert CODE.split("\n")[52].startswith("def lantern") and "retry.py#L53-L55>" in result["markdown"]
    assert "return 17" in result["markdown"] and result["unread"] == []
    assert cli("verify", result["report_path"], "--live").code == 0
    (repository / "src" / "retry.py").write_text(CODE.replace("17", "18"))
    assert cli("verify", result["report_path"], "--live").code == 1


@pytest.mark.parametrize(("place", "cause"), [("https://example.test/x.git", "clone"), ("nowhere", "no such")])
def test_only_a_folder_is_a_repository(cli, place, cause):
    ran = cli(QUESTION, "--source", f"repo://{place}")
    assert ran.code == 2 and cause in ran.err


@given(lines=st.lists(st.sampled_from(["", "  ", "def f():", "    x = 1" * 9, "\tend", "\x0c"]), max_size=80))
def test_every_run_is_the_lines_that_it_names(tmp_path, lines):
    (tmp_path / "a.py").write_text("\n".join(["start", *lines]))
    lines = [line.strip("\x0c") for line in ["start", *lines]]
    document = read_source_code(tmp_path / "a.py", "a.py")
    for block in document.blocks:
        first, last = map(int, block.location.split()[1].split("-"))
        assert block.text.split() == " ".join(lines[first - 1 : last]).split()
    assert document.text.split() == " ".join(lines).split()
