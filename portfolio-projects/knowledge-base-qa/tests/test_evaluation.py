import json
from pathlib import Path

import pytest

from .support import LEAVE


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_eval_scores_your_own_questions(kb, folder, name):
    cases = [
        [LEAVE, "25 days", "handbook.pdf", 2],
        [LEAVE, "25 days", "handbook.pdf", 1],
        ["Who founded Zephyr?", "", "", None],
    ]
    keys = ["question", "answer", "source", "page"]
    lines = (
        [json.dumps(dict(zip(keys, case, strict=True))) for case in cases]
        if "json" in name
        else [";".join(str(cell or "") for cell in row) for row in [keys, *cases]]
    )
    Path(name).write_bytes("\r\n".join(lines).encode("utf-16"))
    kb("ingest", folder)
    assert [row["correct"] for row in kb("eval", name)["results"]] == [True, False, True]
