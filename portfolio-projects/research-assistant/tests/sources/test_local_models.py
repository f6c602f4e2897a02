from pathlib import Path

import pytest

from evidencekit.models.local.catalogue import EMBEDDER, JUDGE
from evidencekit.models.local.models import LocalModels
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService

TIMEOUT = "After how many seconds does a Lantern request time out?"


def test_without_the_local_model_ranking_is_lexical_and_says_so(ask, docs, setenv, tmp_path):
    setenv(LOCAL_MODELS="english", MODEL_CACHE=tmp_path / "empty")
    result = ask(TIMEOUT, "--source", docs)
    assert result["status"] == "complete" and "lexical only" in result["warnings"][0]


def test_the_local_models_find_a_paraphrase(ask, docs, setenv):
    if not all(LocalModels(Settings().model_cache).path(spec).is_dir() for spec in (EMBEDDER, JUDGE)):
        pytest.skip("the local models are not downloaded; run `python run.py setup`")
    (docs / "staff.md").write_text(
        "# A\nStaff may buy a car from the fleet.\n# B\nStaff get 25 days of paid vacation a year.\n# C\nStaff get a laptop."
    )
    question = "What holiday do staff get?"
    assert "vacation" not in ask(question, "--source", docs, "--no-memory")["summary"]
    setenv(LOCAL_MODELS="english")
    assert "vacation" in ask(question, "--source", docs, "--no-memory")["summary"]


def test_only_chinese_in_a_large_source_wants_the_multilingual_model(ask, tmp_path, setenv):
    rows = [f"# 第{number}号仓库\n\n存放第{number}批零件。" for number in range(1001)]
    setenv(MODEL_CACHE=tmp_path / "empty")
    for mode, count, wanted in (("auto", 1001, True), ("auto", 100, False), ("english", 1001, False)):
        setenv(LOCAL_MODELS=mode)
        (tmp_path / "stock.md").write_text("\n\n".join(rows[:count]), "utf-8")
        result = ask("第7批零件存放在哪个仓库？", "--source", "stock.md", "--no-memory")
        assert "第7批" in result["summary"] and ("multilingual" in str(result["warnings"])) == wanted


async def test_one_runs_missing_model_is_not_held_against_the_next(tmp_path, setenv):
    setenv(LOCAL_MODELS="auto", MODEL_CACHE=tmp_path / "empty")
    Path("large.md").write_text(
        "\n\n".join(f"# 第{number}号仓库\n\n存放第{number}批零件。" for number in range(1001)), "utf-8"
    )
    Path("small.md").write_text("# 仓库\n\n第7批零件存放在东库。", "utf-8")
    with ResearchService() as service:
        for source, warnings in (("large.md", 1), ("small.md", 0)):
            result = await service.research(
                Request(question="第7批零件存放在哪个仓库？", sources=[source], memory=False)
            )
            assert len([warning for warning in result.warnings if "multilingual" in warning]) == warnings
