"""What exact comparison decides of a draft, with no model."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.citations.check import Claim
from evidencekit.citations.drafts import DraftCheck
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.evidence import Evidence

QUOTE = "Lantern 3.10.2 was released on October 7, 2024, costs 1,200 dollars, uses 5 MB and has three modes."
EVIDENCE = {1: Evidence("https://a.test/notes", "Notes", QUOTE, "", "", "http", 1)}


def checked(text, quote=QUOTE, question=""):
    evidence = {1: Evidence("https://a.test/notes", "Notes", quote, "", "", "http", 1)}
    return asyncio.run(DraftCheck(LocalVerifier(), evidence, question).claims([Claim(text, [1])]))[0]


def claims_of(draft):
    sections = asyncio.run(DraftCheck(LocalVerifier(), EVIDENCE).sections(draft))
    return [claim for section in sections for claim in section.claims]


@pytest.mark.parametrize(
    "text",
    [
        "Lantern 3.10 was released on 2024-10-07.",
        "Lantern costs 1200 dollars.",
        "Lantern costs $1200.",
        "Lantern costs 1.2k dollars.",
        "Lantern uses 5,000 kB.",
        "Lantern 售价 1200 美元。",
        "Lantern has 3 modes.",
        "Lantern 于 2024 年 10 月 7 日发布。",
        "Lantern was released in 2024 (https://a.test/notes).",
    ],
)
def test_another_spelling_of_the_same_fact_is_no_fault_and_no_proof(text):
    assert checked(text).verdict == "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        "Lantern 3.1 was released.",
        "Lantern was released on July 10, 2024.",
        "Lantern costs 200 dollars.",
        "Lantern uses 5 GB.",
        "Lantern has forty-two modes.",
        "Lantern 有二十种模式。",
        "Lantern costs 1,200 million dollars.",
        "Lantern has `turbo` modes.",
        "Lantern costs 1,200 euros.",
        "Lantern costs €1,200.",
        "Lantern costs 1,200%.",
        "Lantern costs -1,200 dollars.",
        "Lantern uses 5k.",
        "Lantern costs 1,200k dollars.",
        "Lantern has a dozen modes.",
        "Lantern 售价两元。",
        "Lantern 打八折。",
    ],
)
def test_a_figure_or_a_name_that_the_source_does_not_hold_is_a_fault(text):
    assert checked(text).is_faulty


@pytest.mark.parametrize("address", ["https://a.test/notes2", "_http://b.test", "//b.test/notes"])
def test_an_address_that_was_not_read_is_never_shown(address):
    assert not checked(f"Lantern was released at {address}.").is_shown


@pytest.mark.parametrize(
    "draft",
    [
        "It has three modes. [1] It has 9 modes.[1]",
        "- It has three modes【1】\n- It has 9 modes [^1]",
        "| A | B |\n|-|-|\n| Lantern | 5 MB [1] |\n| Lantern | 9 modes [1] |",
    ],
)
def test_each_sentence_is_judged_with_its_own_marker(draft):
    assert [(claim.evidence, claim.is_faulty) for claim in claims_of(draft)] == [([1], False), ([1], True)]


def test_a_figure_from_the_question_makes_a_sentence_the_writers_own():
    advice = "With your 20 writers, choose Lantern."
    assert checked(advice).is_faulty
    assert (
        checked(advice, question="We have 20 writers. What should we use?").mark("en")
        == "(the writer's own; no source)"
    )


@given(amount=st.integers(1, 999), other=st.integers(1, 999))
def test_an_amount_holds_in_any_scale_and_no_other_amount_does(amount, other):
    quote = f"The fund paid out {amount * 10_000:,} yuan."
    assert checked(f"基金支付了{other}万元。", quote).is_faulty == (amount != other and not same_rounded(amount, other))


def same_rounded(amount, other):
    return other >= 100 and other % 10 == 0 and abs(amount - other) <= 5


@pytest.mark.parametrize(
    ("source", "text", "reversed_"),
    [
        ("Lantern supports IPv6 on Linux.", "Lantern does not support IPv6 on Linux.", True),
        ("Lantern doesn't encrypt audit logs.", "Lantern encrypts audit logs.", True),
        ("The daemon listens on port 7421.", "The daemon no longer listens on port 7421.", True),
        ("该版本不支持离线模式。", "该版本支持离线模式。", True),
        ("员工可以报销交通费。", "员工不可以报销交通费。", True),
        ("Lantern does not support IPv6.", "IPv6 is unsupported in Lantern.", False),
        ("Lantern supports IPv4 but does not support IPv6.", "Lantern supports IPv4.", False),
        ("If the file is not found, Lantern creates a log.", "Lantern creates a log.", False),
        ("Lantern works without a licence key.", "Lantern does not need a licence key.", False),
        ("Logs are kept for 90 days.", "Logs are not kept for more than 90 days.", False),
        ("The library is closed on Sundays.", "No, the library is closed on Sundays.", False),
        ("试用期员工禁止远程办公。", "不可以，试用期员工禁止远程办公。", False),
        ("Remote work is not allowed without approval.", "Remote work is allowed with approval.", False),
        ("员工未经批准不可以远程办公。", "员工经批准可以远程办公。", False),
        ("报销不得超过 500 元。", "报销最多 500 元。", False),
    ],
)
def test_a_near_copy_may_not_add_or_drop_a_denial(source, text, reversed_):
    assert (checked(text, source).verdict == "contradicted") == reversed_


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("On failure it returns `-1`.", "It returns -1 on failure."),
        ("最低工作温度-20℃。", "最低工作温度为-20℃。"),
        ("免费额度为100万 tokens。", "免费额度为100万tokens。"),
        ("The buffer holds 64K.", "The buffer holds 64 KB."),
        ("Pro costs $20 month-to-month.", "Pro costs $20."),
    ],
)
def test_signs_units_and_scales_may_be_written_otherwise(source, text):
    assert not checked(text, source).is_faulty


MARKUP = st.lists(
    st.sampled_from([*"*_`[]()<>#!|\\&-+=~$.:'\"\n 1a中", "[1]", "1. ", "&amp;", "http://b.test", "77 "]), max_size=30
).map("".join)


@given(MARKUP)
def test_no_draft_gets_an_invented_number_or_link_through(draft):
    claims = claims_of(f"Lantern uses {draft}")
    assert not any(claim.supported and ("77" in claim.text or "://b.test" in claim.text) for claim in claims)


FIGURES = st.lists(
    st.sampled_from(
        [
            *"0179.,-/ %²٣①½一十百万亿月日年“”'`",
            "May ",
            "Sept. ",
            "ſ",
            "İ",
            "K",
            "six",
            "ſix",
            "fıve",
            " million",
            "MB",
            "not ",
            "不",
            "9" * 5000,
        ]
    ),
    max_size=12,
).map("".join)


@given(FIGURES | MARKUP | st.text())
def test_a_quote_always_supports_itself(text):
    assert checked(f"Lantern {text}", f"Lantern {text}").supported


@given(st.lists(FIGURES | MARKUP | st.text(max_size=5), max_size=4).map("".join))
def test_any_draft_is_checked_and_only_real_sources_support_it(draft):
    claims = claims_of(draft)
    assert all(claim.evidence == [1] for claim in claims if claim.supported)


@pytest.mark.parametrize(
    "draft",
    [
        "- **It costs 99 dollars [1].**",
        "1. **It costs 99 dollars [1].**\n2. More [1].",
        "> **It costs 99 dollars [1].**",
        "- # It costs 99 dollars [1].",
        "- Sources:\n- It costs 99 dollars [1].",
        "```markdown\n## Summary\nIt costs 99 dollars [1].\n```",
        "First [1].\n2. It costs 99 dollars [1].",
    ],
)
def test_no_markup_hides_a_sentence_from_the_check(draft):
    claims = claims_of(draft)
    assert ("It costs 99 dollars.", False) in [(claim.text, claim.supported) for claim in claims]
