"""Knowledge-base retrieval on XQuAD: in English, in Chinese, and across the two."""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Any

from coursekit.bench import Figure, dataset
from kb_qa.config import Settings
from kb_qa.service import KnowledgeBase
from research_assistant_benchmarks.world import fetch_models


def open_kb(home: Path, **settings: Any) -> KnowledgeBase:
    return KnowledgeBase(Settings.load(home / ".env", kb_home=home / "kb", **settings))


def _paragraphs(folder: Path, language: str) -> list[dict[str, Any]]:
    articles = json.loads((folder / f"xquad.{language}.json").read_text("utf-8"))["data"]
    return [paragraph for article in articles for paragraph in article["paragraphs"]]


def _recall(folder: Path, asked: str, written: str, models: str, top: int) -> float:
    """Each paragraph is a file with a meaningless name. A hit is a passage of the question's own paragraph."""
    with tempfile.TemporaryDirectory() as scratch, open_kb(Path(scratch), local_models=models) as kb:
        (files := Path(scratch, "files")).mkdir()
        for number, paragraph in enumerate(_paragraphs(folder, written)):
            (files / f"p{number}p.txt").write_text(paragraph["context"], "utf-8")
        if warnings := asyncio.run(kb.ingest([files])).warnings:
            raise RuntimeError(warnings[0])
        found = [
            any(Path(hit["source"]).stem == f"p{number}p" for hit in kb.search(item["question"], top, []))
            for number, paragraph in enumerate(_paragraphs(folder, asked))
            for item in paragraph["qas"]
        ]
    print(f"{asked} on {written}, {models}: {sum(found)} of {len(found)}", flush=True)
    return sum(found) / len(found)


def measure(data: Path | None) -> list[Figure]:
    folder = dataset(data, "xquad", "xquad.en.json and xquad.zh.json from google-deepmind/xquad")
    fetch_models()
    cases = [
        ("zh", "Recall@1, Chinese, default models", ("zh", "zh", "auto", 1), 0.95),
        ("zh_multi", "Recall@1, Chinese, multilingual model", ("zh", "zh", "multilingual", 1), 0.95),
        (
            "cross",
            "Recall@5, Chinese questions on English text, multilingual model",
            ("zh", "en", "multilingual", 5),
            0.90,
        ),
        ("en", "Recall@1, English, default models", ("en", "en", "auto", 1), 0.95),
    ]
    return [
        Figure(key, label, f"{(value := _recall(folder, *case)):.3f}", f"{target:.2f}", value >= target)
        for key, label, case, target in cases
    ]
