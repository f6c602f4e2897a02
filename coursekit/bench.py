"""Find, run and record benchmarks. Each is a module with a docstring and `measure(data) -> list[Figure]`.

One that is to use the user's own model and keys has `measure_yours(data, options)` instead.
"""

import ast
import importlib
import json
import os
import platform
from argparse import Namespace
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from types import ModuleType

from coursekit.catalogue import package_roots
from coursekit.lesson import table
from coursekit.paths import RESULTS
from coursekit.running import clean_environment
from evidencekit.core.outcomes import UsageError


@dataclass(frozen=True)
class Figure:
    key: str
    label: str
    value: str
    target: str = ""
    met: bool | None = None
    output: str = ""  # of the run that it came from, for pages to quote


def benchmarks() -> dict[str, tuple[str, str]]:
    """Name -> (module, first line of its docstring)."""
    found = {}
    for package, folder in package_roots().items():
        for file in sorted(folder.glob("bench_*.py")) if package.endswith("_benchmarks") else []:
            summary = (ast.get_docstring(ast.parse(file.read_text("utf-8"))) or "").split("\n")[0]
            found[file.stem.removeprefix("bench_")] = (f"{package}.{file.stem}", summary)
    return found


def dataset(data: Path | None, name: str, where: str) -> Path:
    """`--data` may be the set itself, or the folder that holds it."""
    if data is not None and (data / name).exists():
        return data / name
    if data is not None and data.name == name and data.exists():
        return data
    raise UsageError(f"this benchmark needs --data DIR, where DIR holds {name}: {where}")


def _measured_alone(module: ModuleType, data: Path | None) -> list[Figure]:
    environment = clean_environment()
    os.environ.clear()
    os.environ.update(environment)
    return list(module.measure(data))


def _saved(figure: Figure) -> dict[str, object]:
    fields = asdict(figure)
    if not figure.output:
        del fields["output"]
    return fields


def run_benchmark(name: str | None, data: Path | None, save: bool, options: Namespace | None = None) -> int:
    """Print a benchmark's figures, and return 1 if any misses its target. With no name, list the benchmarks."""
    known = benchmarks()
    if name is None:
        table(["Benchmark", "Measures"], [[key, summary] for key, (_, summary) in known.items()])
        return 0
    if name not in known:
        raise UsageError(f"there is no benchmark {name!r}; choose from {', '.join(known)}")
    module = importlib.import_module(known[name][0])
    is_the_users_own = hasattr(module, "measure_yours")
    if is_the_users_own and save:
        raise UsageError(f"{name} measures your own model, so its figures are not recorded for the docs")
    figures = module.measure_yours(data, options) if is_the_users_own else _measured_alone(module, data)
    verdicts = {True: "met", False: "MISSED", None: ""}
    table(["Measure", "Result", "Target", ""], [[f.label, f.value, f.target, verdicts[f.met]] for f in figures])
    if save:
        machine = (
            f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"
        )
        record = {"date": str(date.today()), "machine": machine, "figures": [_saved(figure) for figure in figures]}
        RESULTS.mkdir(parents=True, exist_ok=True)
        (RESULTS / f"{name}.json").write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", "utf-8")
    missed = [figure for figure in figures if figure.met is False]
    return 1 if missed else 0
