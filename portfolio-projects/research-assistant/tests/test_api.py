import subprocess
import sys
from pathlib import Path

from coursekit.paths import ROOT

QUESTION = "Which port does the Lantern daemon listen on?"


def test_the_python_example_runs(docs):
    example = ROOT / "portfolio-projects/research-assistant/examples/first_report.py"
    assert "7421" in subprocess.check_output([sys.executable, example, docs, QUESTION], encoding="utf-8")
    assert "7421" in Path("report.html").read_text("utf-8")
