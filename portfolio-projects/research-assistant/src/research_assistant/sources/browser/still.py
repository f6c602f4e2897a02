"""Photograph markup with no script and no network, and say where each numbered part of it lies."""

import asyncio
from dataclasses import dataclass

from evidencekit.core.outcomes import Failure
from research_assistant.sources.browser.chromium import Chromium
from research_assistant.sources.browser.tab import first_line

WIDTH = 1100  # pixels
_TALLEST = 6000
_SECONDS = 20
_BOXES = """() => [...document.querySelectorAll("[data-part]")]
  .filter((element) => element.innerText?.trim())
  .map((element) => [Number(element.dataset.part), element.getBoundingClientRect()])
  .filter(([, box]) => box.width && box.height)
  .map(([part, box]) => [part, box.x, box.y, box.width, box.height].map(Math.round))"""


@dataclass(frozen=True)
class Still:
    """A picture, and for each part that shows text: its number, left, top, width and height."""

    png: bytes
    boxes: list[list[int]]


async def photograph(chromium: Chromium, markup: str) -> Still | Failure:
    """Draw markup in a context of its own."""
    from playwright.async_api import Error

    async def work() -> Still:
        browser = await chromium.browser()
        context = await browser.new_context(
            java_script_enabled=False, offline=True, viewport={"width": WIDTH, "height": 300}
        )
        try:
            await context.route("**/*", lambda route: route.abort())
            page = await context.new_page()
            async with asyncio.timeout(_SECONDS):
                await page.set_content(markup)
                height = min(_TALLEST, await page.evaluate("document.documentElement.scrollHeight"))
                png = await page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
                return Still(png, await page.evaluate(_BOXES))
        finally:
            await context.close()

    try:
        return await chromium.call(work())
    except (Error, OSError) as error:
        return Failure("crashed", f"the page could not be drawn ({first_line(str(error)) or 'it took too long'})")
