"""The knowledge base on a real Chinese PDF and its scans, and as it grows."""

import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pypdfium2

from coursekit.bench import Figure
from evidencekit.documents import Document, read_file
from evidencekit.language.sentences import sentences
from evidencekit.models.local.encoder import Vectors
from evidencekit.retrieval.dense import DenseIndex
from evidencekit.retrieval.ranking import rank
from kb_qa_benchmarks.bench_kb import open_kb
from research_assistant_benchmarks.world import fetch_models, site

# Model-written. The right page is whichever one PDFium itself finds the third string on.
_ASKED = (
    ("哪个命令可以刷新甚至已经冻结的邮件？", "-qff", "exim4 -qff"),  # a table row
    ("mDNS 查询会发送到哪个 IPv4 多播地址？", "224.0.0.251", "224.0.0.251"),
    ("哪个环境变量可以让 gdb 在 malloc 崩溃时给出更多信息？", "MALLOC_CHECK", "MALLOC_CHECK_"),
)


def _cited(pdf: Path, pages: list[int]) -> str:
    with tempfile.TemporaryDirectory() as home, open_kb(Path(home)) as kb:
        asyncio.run(kb.ingest([pdf]))
        right = 0
        for (question, fact, _), page in zip(_ASKED, pages, strict=True):
            answer = asyncio.run(kb.ask(question))
            print(question, answer.answer, [item.page for item in answer.evidence], page, sep="\n  ", flush=True)
            right += any(item.page == page and fact in "".join(item.text.split()) for item in answer.evidence)
    return f"{right} of {len(pages)}"


def _pdf_figures(scratch: Path) -> list[Figure]:
    path = site("debian-reference-zh-cn") / "debian-reference.zh-cn.pdf"
    pdf = pypdfium2.PdfDocument(path)
    texts = [page.get_textpage().get_text_range() for page in pdf]
    pages = [next(number for number, text in enumerate(texts, 1) if marker in text) for *_, marker in _ASKED]
    first, *rest = (pdf[number - 1].render(200 / 72).to_pil().convert("L") for number in pages)
    first.save(scratch / "scan.pdf", save_all=True, append_images=rest, resolution=200)
    real, scanned = _cited(path, pages), _cited(scratch / "scan.pdf", [1, 2, 3])
    return [
        Figure("pdf", "Answers with the fact and the right page, 1 of them a table row", real, "all", real == "3 of 3"),
        Figure("scan", "The same three pages as scans", scanned, "all", scanned == "3 of 3"),
    ]


def _again(scratch: Path) -> Figure:
    def ingest() -> float:
        started = time.perf_counter()
        command = [sys.executable, "-m", "kb_qa.cli", "ingest", str(site("python3.11-doc") / "library"), "--json"]
        assert json.loads(
            subprocess.check_output(command, cwd=scratch, env={**os.environ, "KB_HOME": str(scratch / "again")})
        )["passages"]
        return time.perf_counter() - started

    first, second = ingest(), ingest()
    return Figure(
        "again",
        "Ingesting the library reference again, whole command",
        f"{second / first:.1%} of {first:.0f} s",
        "5%",
        second < 0.05 * first,
    )


class _Hashed:
    """Stands in for the embedding model while the index is filled: a scan costs the same whatever the vectors hold."""

    name = "hashed"

    def speaks(self, text: str) -> bool:
        return True

    def embed(self, texts: list[str]) -> Vectors:
        return np.stack(
            [np.random.default_rng(zlib.crc32(text.encode())).standard_normal(384, np.float32) for text in texts]
        )


def _median_seconds(search: Callable[[str], object], questions: list[str]) -> float:
    timings = []
    for question in questions:
        started = time.perf_counter()
        search(question)
        timings.append(time.perf_counter() - started)
    return median(timings)


def _scaling(scratch: Path) -> list[Figure]:
    documents = [read_file(page) for page in sorted(site("python3.11-doc").glob("library/*.html"))]
    pool = [
        s
        for d in documents
        if isinstance(d, Document)
        for b in d.blocks
        if b.kind == "text"
        for s in sentences(b.text)
        if 40 < len(s) < 200
    ]
    chance, whole, scans = random.Random(1), [], []
    questions = chance.sample(pool, 30)
    (files := scratch / "many").mkdir()
    with open_kb(scratch) as kb:
        kb.dense = dense = DenseIndex(kb.index, _Hashed())
        for numbers in (range(100), range(100, 1000)):
            for number in numbers:
                (files / f"{number}.md").write_text(
                    "\n".join(f"- {' '.join(chance.sample(pool, 2))}" for _ in range(100)), "utf-8"
                )
            print(asyncio.run(kb.ingest([files])).passages, "passages", flush=True)
            whole.append(_median_seconds(lambda text: kb.search(text, 5, []), questions))
            scans.append(_median_seconds(lambda text: rank([kb.index], text, dense=dense.search(text)), questions))
    return [
        Figure(key, label, f"{after / before:.2f}× ({after:.2f} s)", "3×", after <= 3 * before)
        for key, label, (before, after) in (
            ("scale", "Median search at 100,000 passages against 10,000, reranking included", whole),
            ("scan", "The same for words and vectors alone", scans),
        )
    ]


def measure(data: Path | None) -> list[Figure]:
    fetch_models()
    with tempfile.TemporaryDirectory() as scratch:
        return [*_pdf_figures(Path(scratch)), _again(Path(scratch)), *_scaling(Path(scratch))]
