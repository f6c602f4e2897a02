"""Public tables that the vega_datasets package ships, and saving them as people would."""

import csv
import html
import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import docx
import openpyxl
import pptx

from evidencekit.core.outcomes import UsageError
from evidencekit.documents.libreoffice import find_libreoffice
from research_assistant_benchmarks.peers import environment

Row = dict[str, Any]


@dataclass(frozen=True)
class Saved:
    """How one data set is saved. The Chinese names are model-translated."""

    source: str
    name: str
    columns: dict[str, str] = field(default_factory=dict)  # those that are kept, and their new names; none keeps all
    cells: dict[str, str] = field(default_factory=dict)
    totalled: tuple[str, ...] = ()  # columns that get a totals row, as a report would give them


SAVED = [
    Saved("cars.json", "cars.xlsx"),
    Saved("barley.json", "barley.docx", totalled=("yield",)),
    Saved("seattle-weather.csv", "seattle-weather.csv"),
    Saved("iowa-electricity.csv", "iowa-electricity.pdf", totalled=("net_generation",)),
    Saved("stocks.csv", "stocks.ods"),
    Saved("airports.csv", "airports.xls"),
    Saved("crimea.json", "crimea.pptx", totalled=("wounds", "other", "disease")),
    Saved("burtin.json", "burtin.html"),
    Saved(
        "iris.json",
        "鸢尾花.docx",
        {
            "species": "品种",
            "sepalLength": "花萼长度",
            "sepalWidth": "花萼宽度",
            "petalLength": "花瓣长度",
            "petalWidth": "花瓣宽度",
        },
        {"setosa": "山鸢尾", "versicolor": "变色鸢尾", "virginica": "维吉尼亚鸢尾"},
    ),
    Saved(
        "cars.json",
        "汽车.csv",
        {"Name": "车型", "Origin": "产地", "Cylinders": "气缸数", "Horsepower": "马力", "Weight_in_lbs": "重量（磅）"},
        {"USA": "美国", "Japan": "日本", "Europe": "欧洲"},
    ),
    Saved(
        "seattle-weather.csv",
        "西雅图天气.xlsx",
        {
            "date": "日期",
            "weather": "天气",
            "precipitation": "降水量",
            "temp_max": "最高气温",
            "temp_min": "最低气温",
            "wind": "风速",
        },
        {"sun": "晴", "rain": "雨", "fog": "雾", "snow": "雪", "drizzle": "毛毛雨"},
    ),
    Saved(
        "iowa-electricity.csv",
        "爱荷华州发电.pdf",
        {"source": "能源", "year": "日期", "net_generation": "发电量"},
        {"Fossil Fuels": "化石燃料", "Nuclear Energy": "核能", "Renewables": "可再生能源"},
        totalled=("net_generation",),
    ),
]


def fetch(folder: Path) -> dict[str, list[Row]]:
    """Each data set's rows, by its file's stem."""
    environment(folder, "--no-deps", "vega_datasets==0.9.0")
    data = next(folder.rglob("vega_datasets/_data"))
    tables = {}
    for path in {data / saved.source for saved in SAVED}:
        text = path.read_text("utf-8")
        rows = json.loads(text) if path.suffix == ".json" else list(csv.DictReader(text.splitlines()))
        tables[path.stem] = [{name: _typed(name, value) for name, value in row.items()} for row in rows]
    return tables


def _typed(name: str, value: Any) -> Any:
    try:
        return value if name == "iata" or not isinstance(value, str) else float(value)
    except ValueError:
        return value


def grid_of(saved: Saved, rows: list[Row]) -> list[list[Any]]:
    names = saved.columns or {name: name for name in rows[0]}
    grid: list[list[Any]] = [list(names.values())]
    grid += [[saved.cells.get(row[name], row[name]) for name in names] for row in rows]
    if saved.totalled:
        totals: list[Any] = [sum(row[name] for row in rows) if name in saved.totalled else None for name in names]
        totals[totals.index(None)] = "合计" if saved.columns else "Total"
        grid.append(totals)
    return grid


def _text(value: Any) -> str:
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def save(grid: list[list[Any]], path: Path) -> None:
    """Write a table in the format that its name asks for. LibreOffice writes PDF, ODS and XLS."""
    texts = [[_text(value) for value in row] for row in grid]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8" if path.name.isascii() else "gb18030", newline="") as stream:
            csv.writer(stream).writerows(texts)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in grid:
            book.worksheets[0].append(row)
        book.save(path)
    elif path.suffix == ".docx":
        document = docx.Document()
        _fill(document.add_table(len(texts), len(texts[0]), style="Table Grid"), texts)
        document.save(str(path))
    elif path.suffix == ".pptx":
        deck = pptx.Presentation()
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        _fill(shapes.add_table(len(texts), len(texts[0]), 0, 0, 8_000_000, 6_000_000).table, texts)
        deck.save(str(path))
    elif path.suffix == ".html":
        rows = ("".join(f"<td>{html.escape(text)}</td>" for text in row) for row in texts)
        path.write_text(f"<table><tr>{'<tr>'.join(rows)}</table>", "utf-8")
    else:
        _by_libreoffice(grid, path)


def _fill(table: Any, texts: list[list[str]]) -> None:
    for row, contents in zip(table.rows, texts, strict=True):
        for cell, text in zip(row.cells, contents, strict=True):
            cell.text = text


def _by_libreoffice(grid: list[list[Any]], path: Path) -> None:
    program = find_libreoffice()
    if program is None:
        raise UsageError("this benchmark needs LibreOffice, to write its files")
    source = path.with_suffix(".docx" if path.suffix == ".pdf" else ".xlsx")
    save(grid, source)
    profile = f"-env:UserInstallation={(path.parent.parent / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", path.suffix[1:], "--outdir", str(path.parent)]
    subprocess.run([*command, str(source)], check=True, capture_output=True)
    source.unlink()
