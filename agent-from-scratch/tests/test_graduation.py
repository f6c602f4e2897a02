"""Lesson 06's citation check and research-assistant's must agree, except where this file says that they differ."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.citations.drafts import DraftCheck
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.settings import SharedSettings
from evidencekit.models.local.models import LocalModels
from scratch_lessons.l06.citations import Page, check_draft

pytestmark = pytest.mark.usefixtures("with_models")

VERIFIER = LocalVerifier(LocalModels(SharedSettings().model_cache, on_demand=True))
PAGES = {
    1: Page("https://lantern.test/v2/port", "The default port is 7421. Clients can use a socket instead."),
    2: Page(
        "https://lantern.test/timeout", "The query timeout is 45 seconds in version 3.13. A batch holds 1,000 rows."
    ),
    3: Page("https://lantern.test/zh", "查询超时默认是45秒。"),
}


def kinds(problems):
    kind = problems[0].partition(":")[0] if problems else "ok"
    return "number" if kind == "differs" else kind  # the product also says which number the source has


def lesson(draft):
    return [kinds(problems) for _, problems in check_draft(draft, PAGES)]


def product(draft):
    evidence = {
        number: Evidence(page.url, "", page.text, "2026-01-01T00:00:00Z", digest(page.text), "http", number)
        for number, page in PAGES.items()
    }
    sections = asyncio.run(DraftCheck(VERIFIER, evidence).sections(draft))
    return [kinds(claim.problems) for section in sections for claim in section.claims]


BOTH = pytest.mark.parametrize("check", [lesson, product])

# A draft, and the verdict on each of its sentences.
SHARED = {
    "a faithful sentence": ("The default port is 7421 [1].", ["ok"]),
    "a marker after the full stop": ("The port is 7421. [1] The timeout is 45 seconds. [2]", ["ok", "ok"]),
    "two sources for one sentence": ("The port is 7421 and the timeout is 45 seconds [1][2].", ["ok"]),
    "a link that was read": ("The default port is 7421 (https://lantern.test/v2/port#top) [1].", ["ok"]),
    "a real quote": ('Clients can "use a socket" [1].', ["ok"]),
    "no citation": ("Most teams like it.", ["uncited"]),
    "a source that does not exist": ("The default port is 7421 [4].", ["marker"]),
    "an invented link": ("The default port is in [the guide](https://lantern.test/guide) [1].", ["link"]),
    "a changed number": ("The query timeout is 90 seconds [2].", ["number"]),
    "part of a number": ("The default port is 742 [1].", ["number"]),
    "another version": ("The timeout is 45 seconds in version 3.1 [2].", ["number"]),
    "a number from a page that is not cited": ("The default port is 7421 [2].", ["number"]),
    "an invented quote": ('The default port is "very safe" [1].', ["quote"]),
    "Chinese": ("查询超时默认是45秒[3]。查询超时默认是60秒[3]。", ["ok", "number"]),
    "headings and the model's own references": ("# T\n\n- The port is 7421 [1].\n\n## References\n\n- [9] x", ["ok"]),
}

# A draft, the lesson's verdicts, and the product's.
DIFFERENT = {
    "the product sees a near copy that is negated": ("The default port is not 7421 [1].", ["ok"], ["reversed"]),
    "the product finds the source of an uncited copy": ("The default port is 7421.", ["uncited"], ["ok"]),
    "the product reads units": ("The query timeout is 45 minutes [2].", ["ok"], ["number"]),
    "the product reads numbers in words": ("The query timeout is ninety seconds [2].", ["ok"], ["number"]),
    "the product knows that 1000 is 1,000": ("A batch holds 1000 rows [2].", ["number"], ["ok"]),
    "the product judges meaning": ("Penguins adore winter [1].", ["ok"], ["unrelated"]),
    "the product sees links with no scheme": ("The default port is on other.com [1].", ["ok"], ["link"]),
    "the product reads lists of markers": ("The port is 7421 and the timeout 45 seconds [1, 2].", ["uncited"], ["ok"]),
    "the product lets a marker cover the sentence before": (
        "The default port is 7421. Clients can use a socket [1].",
        ["uncited", "ok"],
        ["ok", "ok"],
    ),
}


@BOTH
@pytest.mark.parametrize("case", SHARED)
def test_shared_behaviour(check, case):
    draft, verdicts = SHARED[case]
    assert check(draft) == verdicts


@BOTH
@given(port=st.integers(0, 99999) | st.just(7421), source=st.integers(0, 5))
def test_only_the_right_number_with_the_right_source_passes(check, port, source):
    assert (check(f"The default port is {port} [{source}].") == ["ok"]) == ((port, source) == (7421, 1))


@BOTH
@given(draft=st.lists(st.sampled_from([" ", ". ", "。", "\n", "- ", "[9]", '"', "7422", "https://"])).map("".join))
def test_nothing_passes_without_a_real_source(check, draft):
    assert "ok" not in check(draft)


@pytest.mark.parametrize("case", DIFFERENT)
def test_intended_difference(case):
    draft, in_the_lesson, in_the_product = DIFFERENT[case]
    assert (lesson(draft), product(draft)) == (in_the_lesson, in_the_product)
