"""Reading real PDFs beside markitdown, against the HTML of the same manuals."""

import gzip
import re
import sys
import tempfile
import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import lxml.html

from coursekit.bench import Figure
from evidencekit.core.outcomes import UsageError
from evidencekit.language.scripts import HAN
from research_assistant_benchmarks.peers import cost_of, environment

PEER = "markitdown[pdf]==0.1.10"
# A Debian package, and under /usr/share its PDF and the same text as HTML.
MANUALS = {
    "debian-reference-en": ("debian-reference/debian-reference.en.pdf", "debian-reference/ch*.en.html"),
    "debian-reference-zh-cn": ("debian-reference/debian-reference.zh-cn.pdf", "debian-reference/ch*.zh-cn.html"),
    "developers-reference": (
        "developers-reference/developers-reference.pdf",
        "developers-reference/developers-reference.html",
    ),
    "debmake-doc": ("doc/debmake-doc/debmake-doc.en.pdf", "doc/debmake-doc/html/ch*.en.html"),
    "debian-faq": ("doc/debian/FAQ/debian-faq.en.pdf.gz", "doc/debian/FAQ/*.en.html"),
    "debian-policy": ("doc/debian-policy/policy.pdf.gz", "doc/debian-policy/policy.html/ch-*.html"),
    "maint-guide": ("doc/maint-guide/maint-guide.en.pdf", "doc/maint-guide/html/*.en.html"),
}
_OURS = "import sys, pathlib, evidencekit.documents as d; print(d.read_file(pathlib.Path(sys.argv[1])).text)"
_THEIRS = "import sys, markitdown; print(markitdown.MarkItDown().convert(sys.argv[1]).text_content)"
_WORD = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")
_SHORTEST_SENTENCE = 8  # words, or Chinese characters


def _plain(text: str) -> str:
    """Only the words count, so that neither side gains or loses by its markup or its line breaks."""
    return f" {' '.join(_WORD.findall(unicodedata.normalize('NFKC', text)))} "


@dataclass
class Truth:
    pages: list[list[str]] = field(default_factory=list)  # the sentences of each HTML file
    rows: list[str] = field(default_factory=list)


def truth_of(pattern: str) -> Truth:
    truth = Truth()
    for path in sorted(Path("/usr/share").glob(pattern)):
        page = lxml.html.fromstring(path.read_bytes())
        prose = page.xpath("//p[not(ancestor::table or ancestor::*[contains(@class, 'footnote')])]")
        sentences = [_plain(part) for p in prose for part in _SENTENCE_END.split(p.text_content())]
        truth.pages.append([sentence for sentence in sentences if len(sentence.split()) >= _SHORTEST_SENTENCE])
        for row in page.xpath("//table[thead]/tbody/tr[td[2]]"):
            truth.rows.append(_plain(" ".join(cell.text_content() for cell in row)))
    counts = Counter(sentence for page in truth.pages for sentence in page)
    truth.pages = [[sentence for sentence in page if counts[sentence] == 1] for page in truth.pages]
    return truth


def sentences_kept(truth: Truth, text: str, space: str = " ") -> int:
    """The most sentences that are whole and in their order: the longest rising run of their positions."""
    plain = _plain(text).replace(" ", space)
    kept = 0
    for page in truth.pages:
        rising: list[int] = []
        for position in (plain.find(sentence.replace(" ", space)) for sentence in page):
            if position >= 0:
                at = bisect_left(rising, position)
                rising[at : at + 1] = [position]
        kept += len(rising)
    return kept


def rows_kept(truth: Truth, text: str) -> int:
    """The rows that are one line of the text, with nothing else on it."""
    lines = set(map(_plain, text.split("\n")))
    return len([row for row in truth.rows if row in lines])


def measure(data: Path | None) -> list[Figure]:
    missing = [package for package, (pdf, _) in MANUALS.items() if not Path("/usr/share", pdf).exists()]
    if missing:
        raise UsageError(f"this benchmark reads Debian packages: run  sudo apt-get install {' '.join(missing)}")
    totals: Counter[str] = Counter()
    seconds = {"ours": 0.0, "theirs": 0.0}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        readers = {"ours": (sys.executable, _OURS), "theirs": (environment(folder / "peer", PEER), _THEIRS)}
        for package, (pdf, pattern) in MANUALS.items():
            content = Path("/usr/share", pdf).read_bytes()
            (folder / "manual.pdf").write_bytes(gzip.decompress(content) if pdf.endswith(".gz") else content)
            truth = truth_of(pattern)
            sentences = sum(map(len, truth.pages))
            counts = Counter(sentences=sentences, letters=sentences, rows=len(truth.rows))
            for side, (python, script) in readers.items():
                cost = cost_of([python, "-c", script, "manual.pdf"], folder)
                counts[f"{side} sentences"] = sentences_kept(truth, cost.output)
                counts[f"{side} letters"] = sentences_kept(truth, cost.output, space="")
                counts[f"{side} rows"] = rows_kept(truth, cost.output)
                seconds[side] += cost.cpu
            print(package, dict(counts), flush=True)
            totals += counts
    ratio = seconds["ours"] / seconds["theirs"]
    return [
        _beside("sentences", f"Sentences whole and in order, in {len(MANUALS)} manuals", totals),
        _beside("letters", "The same, even if spaces are lost or added", totals),
        _beside("rows", "Table rows whole, each on a line of its own", totals),
        Figure("cpu", "CPU time against markitdown's", f"{ratio:.2f}× ({seconds['ours']:.0f} s)", "1×", ratio <= 1),
    ]


def _beside(key: str, label: str, totals: Counter[str]) -> Figure:
    ours, theirs = totals[f"ours {key}"], totals[f"theirs {key}"]
    return Figure(key, label, f"{ours:,} of {totals[key]:,}", f"over markitdown's {theirs:,}", ours > theirs)
