"""Reference pages, generated from the code that they describe."""

import argparse
import importlib
import json
import re
import subprocess
import sys
import tempfile
from html import escape
from types import GenericAlias
from typing import Any

from coursekit.paths import RESULTS, ROOT
from coursekit.running import clean_environment
from coursekit.tables import markdown_table
from evidencekit.language.markup import code_block


def _fields(module: str) -> list[tuple[str, str, str]]:
    fields = importlib.import_module(module).Settings.model_fields
    return [(name.upper(), _default(field), field.description) for name, field in fields.items()]


def _default(field: Any) -> str:
    value = None if field.default_factory else field.default
    value = ",".join(value) if isinstance(value, list) else value
    return str(value).lower() if isinstance(value, bool) else "" if value in (None, [], {}) else str(value)


def _new_fields(module: str, known: str) -> list[tuple[str, str, str]]:
    seen = {name for name, _, _ in _fields(known)} if known else set()
    return [field for field in _fields(module) if field[0] not in seen]


def settings(module: str, known: str = "") -> None:
    rows = [[f"`{name}`", f"`{value}`" if value else "", text] for name, value, text in _new_fields(module, known)]
    markdown_table(["Setting", "Default", "Meaning"], rows)


def env_example(module: str, known: str = "") -> None:
    for name, value, text in _new_fields(module, known):
        print(f"\n# {text.replace('`', '')}\n# {name}={value}")


def commands(module: str) -> None:
    for parser in importlib.import_module(module).build()[1].values():
        _command(parser)


def _command(parser: argparse.ArgumentParser) -> None:
    rows = []
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                _command(child)
            return
        if action.dest not in ("help", "verbose"):
            value = action.metavar or ("|".join(action.choices) if action.choices else action.dest.upper())
            rows.append(
                [f"`{' '.join([*action.option_strings, *[str(value)] * (action.nargs != 0)])}`", action.help or ""]
            )
    summary = parser.description or ""
    print(f"\n### {parser.prog}\n\n{summary[:1].upper()}{summary[1:]}.\n")
    if rows:
        markdown_table(["Argument", "Meaning"], rows)


def offered(module: str) -> None:
    """Each name in a module's `__all__`, with the first sentence of its docstring."""
    names = importlib.import_module(module)
    rows = [[f"`{name}`", _opening(getattr(names, name))] for name in names.__all__]
    markdown_table([f"`from {module} import …`", "What it is"], rows)


def _opening(value: object) -> str:
    if isinstance(value, tuple):
        return ", ".join(f"`{item}`" for item in value)
    if isinstance(value, GenericAlias):
        return f"`{value}`"
    first_line = (value.__doc__ or "").strip().split("\n")[0]
    return first_line.partition(". ")[0].removesuffix(".")


def report(question: str, source: str) -> None:
    """The opening of a real report."""
    command = [sys.executable, "-P", "-m", "research_assistant.cli", question, "--source", str(ROOT / source), "--json"]
    with tempfile.TemporaryDirectory() as home:
        settings = {**clean_environment(), "RESEARCH_HOME": home, "LOCAL_MODELS": "off"}
        done = subprocess.run(command, cwd=home, env=settings, capture_output=True, encoding="utf-8", check=True)
    title, summary, *_ = json.loads(done.stdout)["markdown"].split("\n## ")
    print(code_block(f"{title}\n## {summary.rstrip()}\n\n…", "markdown"))


def chart(name: str) -> None:
    """Draw a benchmark's ratios as docs/results/NAME.svg, and print the line that shows it."""
    figures = json.loads((RESULTS / f"{name}.json").read_text("utf-8"))["figures"]
    bars = [(figure, float(found[1])) for figure in figures if (found := re.match(r"([\d.]+)× \(", figure["value"]))]
    unit, height = 320 / max(1.0, *(ratio for _, ratio in bars)), 30 * len(bars) + 34
    parts = [f'<rect width="680" height="{height}" fill="#fff"/>']
    for row, (figure, ratio) in enumerate(bars):
        y, colour = 12 + 30 * row, "#0b6e66" if figure["met"] else "#a5311f"
        parts.append(f'<text x="280" y="{y + 14}" text-anchor="end">{escape(figure["label"].replace("`", ""))}</text>')
        parts.append(f'<rect x="290" y="{y}" width="{ratio * unit:.0f}" height="20" fill="{colour}"/>')
        parts.append(f'<text x="{296 + ratio * unit:.0f}" y="{y + 14}">{ratio:.2f}×</text>')
    parts.append(f'<path d="M{290 + unit:.0f} 4V{height - 20}" stroke="#555" stroke-dasharray="3"/>')
    parts.append(f'<text x="{290 + unit:.0f}" y="{height - 6}" text-anchor="middle">the peer</text>')
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 680 {height}" font-family="sans-serif" font-size="13">'
    (RESULTS / f"{name}.svg").write_text("\n".join([svg, *parts, "</svg>\n"]), "utf-8", newline="\n")
    print(f"![Our cost as a share of the peer's; red misses its target](results/{name}.svg)")
