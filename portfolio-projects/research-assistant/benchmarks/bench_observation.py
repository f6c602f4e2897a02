"""The GUI course's `page_to_obs` on eight pages of the Python documentation: size, CPU, and what stays reachable.

CPU is that of this process, Playwright's driver and all of Chromium, with the page already loaded. What should be
reachable is listed by a script that shares no code with the observation, and looked for in the text that a model
would get while scrolling with the DSL.
"""

import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from coursekit.bench import Figure
from coursekit.pages import PageServer
from evidencekit.core.outcomes import UsageError
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation, page_to_obs
from gui_lessons.l03.actions import Action, execute

PAGES = """library/asyncio-task library/json library/functions library/stdtypes tutorial/errors whatsnew/3.11
faq/programming index""".split()
DEBIAN = Path("/usr/share/doc/python3.11/html")
LIMIT, ROUNDS = 45_000, 3
EXPECTED = """() => {
  const shown = selector => [...document.querySelectorAll(selector)]
    .filter(node => node.checkVisibility({visibilityProperty: true}) && node.innerText.trim());
  return {links: shown('a[href]').map(a => [a.href, a.innerText]), paragraphs: shown('p').map(p => p.innerText)};
}"""


def _folder(data: Path | None) -> Path:
    for folder in [data, data / "html", DEBIAN] if data else [DEBIAN]:
        if all((folder / f"{name}.html").is_file() for name in PAGES):
            return folder
    raise UsageError(
        "this benchmark needs the Python 3.11 documentation as HTML: on Debian 12, `apt-get install python3.11-doc`; "
        "elsewhere, unpack the HTML archive from docs.python.org/3.11/download.html and pass --data DIR"
    )


def _cpu() -> dict[int, float]:
    used = {}
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            used[process.pid] = sum(process.cpu_times()[:2])
    return used


def _timed(read: Callable[[], str]) -> tuple[int, float]:
    """Characters, and the median CPU seconds."""
    seconds = []
    for _ in range(ROUNDS):
        before, text = _cpu(), read()
        seconds.append(sum(used - before.get(pid, 0) for pid, used in _cpu().items()))
    return len(text), statistics.median(seconds)


def _scroll_through(session: BrowserSession) -> Iterator[Observation]:
    """Down the page, and down any pane on the way, by what the observation itself says is left."""
    while True:
        yield (obs := page_to_obs(session.page))
        panes = [element.id for element in obs.elements.values() if "down" in str(element.state.get("more"))]
        if not (panes or "down" in obs.more) or not execute(session, Action("scroll", ("down", *panes[:1])), obs).ok:
            return


def _bare(text: str) -> str:
    return re.sub(r"\s+", "", text)


def _reachable(session: BrowserSession) -> Counter[str]:
    expected = session.page.evaluate(EXPECTED)
    screens = list(_scroll_through(session))
    links = {(e.href, _bare(e.name)) for obs in screens for e in obs.elements.values()}
    texts = [_bare("".join(p.name if isinstance(p, Element) else p for p in obs.parts)) for obs in screens]
    return Counter(
        screens=len(screens),
        links=len(expected["links"]),
        links_seen=sum((href, _bare(text)) in links for href, text in expected["links"]),
        paragraphs=len(expected["paragraphs"]),
        paragraphs_seen=sum(any(whole in text for text in texts) for whole in map(_bare, expected["paragraphs"])),
        everything=sum(len(obs.text) for obs in screens),
    )


def measure(data: Path | None) -> list[Figure]:
    size: Counter[str] = Counter()
    cpu = {"ours": 0.0, "wide": 0.0, "aria": 0.0}
    with PageServer(folder=_folder(data)) as server, BrowserSession() as session:
        if server.folder == DEBIAN.resolve():  # Debian links these two to other packages, outside the folder
            server.routes = {
                f"/_static/{n}": (DEBIAN / "_static" / n).read_bytes() for n in ("jquery.js", "underscore.js")
            }
        readers: dict[str, Callable[[], str]] = {
            "ours": lambda: page_to_obs(session.page).text,
            "wide": lambda: page_to_obs(session.page, margin=1000).text,
            "aria": lambda: session.page.locator("body").aria_snapshot(),
        }
        for name in PAGES:
            session.open(f"{server.url}/{name}.html")
            for method, read in readers.items():
                length, seconds = _timed(read)
                size[method] += length
                cpu[method] += seconds
            size["html"] += len(session.page.content())
            size.update(_reachable(session))

    def characters(key: str, label: str) -> Figure:
        return Figure(key, label, f"{size[key]:,}", f"under {LIMIT:,}", size[key] < LIMIT)

    def share(key: str, label: str) -> Figure:
        seen = size[f"{key}_seen"]
        return Figure(key, label, f"{seen:,}/{size[key]:,}", "all", seen == size[key])

    return [
        characters("ours", "Characters, first screen of the eight pages"),
        characters("wide", "Characters, with 1,000 px beyond the viewport"),
        Figure("aria", "Characters, Playwright's aria_snapshot() (whole pages)", f"{size['aria']:,}"),
        Figure("html", "Characters, HTML (whole pages)", f"{size['html']:,}"),
        Figure(
            "cpu", "CPU seconds, page_to_obs", f"{cpu['ours']:.2f}", "under aria_snapshot()", cpu["ours"] < cpu["aria"]
        ),
        Figure("cpu_aria", "CPU seconds, aria_snapshot()", f"{cpu['aria']:.2f}"),
        share("links", "Visible links reached by scrolling"),
        share("paragraphs", "Visible paragraphs read whole in one observation"),
        Figure("screens", "Observations needed to scroll through everything", f"{size['screens']:,}"),
        Figure("everything", "Characters in all of those observations", f"{size['everything']:,}"),
    ]
