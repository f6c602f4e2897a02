import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.core.evidence import Evidence
from evidencekit.legacy.citations import check_claim, check_prose

QUOTE = "Lantern 3.10.2 was released on October 7, 2024, costs 1,200 dollars, uses 5 MB and has three modes."
EVIDENCE = {1: Evidence("https://a.test/notes", "Notes", QUOTE, "", "", "http", 1)}


@pytest.mark.parametrize(
    "text",
    [
        "Lantern 3.10 was released on 2024-10-07.",
        "Lantern costs 1200 dollars.",
        "Lantern costs $1200.",
        "Lantern 售价 1200 美元。",
        "Lantern has 3 modes.",
        "Lantern 于 2024 年 10 月 7 日发布。",
        "Lantern was released in 2024 (https://a.test/notes).",
    ],
)
def test_another_spelling_of_the_same_fact_is_supported(text):
    assert check_claim(text, [1], EVIDENCE).problems == []


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Lantern 3.1 was released.", "number"),
        ("Lantern was released on July 10, 2024.", "number"),
        ("Lantern costs 200 dollars.", "number"),
        ("Lantern uses 5 GB.", "number"),
        ("Lantern has forty-two modes.", "number"),
        ("Lantern 有二十种模式。", "number"),
        ("Lantern costs 1,200 million dollars.", "number"),
        ("Lantern has `turbo` modes.", "quote"),
        ("Lantern was released at https://a.test/notes2.", "link"),
        ("Lantern was released at _http://b.test.", "link"),
        ("Lantern was released at //b.test/notes.", "link"),
        ("Lantern costs 1,200 euros.", "number"),
        ("Lantern costs €1,200.", "number"),
        ("Lantern costs 1,200%.", "number"),
        ("Lantern costs -1,200 dollars.", "number"),
        ("Lantern uses 5k.", "number"),
        ("Lantern costs 1,200k dollars.", "number"),
        ("Lantern has a dozen modes.", "number"),
        ("Lantern 售价两元。", "number"),
        ("Lantern 打八折。", "number"),
        ("Whales sing at night.", "unrelated"),
    ],
)
def test_what_the_source_does_not_hold_is_not(text, kind):
    assert check_claim(text, [1], EVIDENCE).problems[0].startswith(kind)


@pytest.mark.parametrize(
    "draft",
    [
        "Lantern uses 5 MB. [1] It has 9 modes.[1]",
        "- Lantern uses 5 MB【1】\n- It has 9 modes [^1]",
        "| A | B |\n|-|-|\n| Lantern | 5 MB [1] |\n| Lantern | 9 modes [1] |",
    ],
)
def test_each_sentence_is_judged_with_its_own_marker(draft):
    (section,) = check_prose(draft, EVIDENCE)
    assert [(claim.evidence, claim.supported) for claim in section.claims] == [([1], True), ([1], False)]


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
    problems = check_claim(text, [1], {1: Evidence("", "", source, "", "", "http", 1)}).problems
    assert problems == ["reversed: the cited text says the opposite"] * reversed_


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
    assert check_claim(text, [1], {1: Evidence("", "", source, "", "", "http", 1)}).problems == []


MARKUP = st.lists(
    st.sampled_from([*"*_`[]()<>#!|\\&-+=~$.:'\"\n 1a中", "[1]", "1. ", "&amp;", "http://b.test", "77 "]), max_size=30
).map("".join)


@given(MARKUP)
def test_no_draft_gets_an_invented_number_or_link_through(draft):
    claims = [claim for section in check_prose(f"Lantern uses {draft}", EVIDENCE) for claim in section.claims]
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
    assert check_claim(text, [1], {1: Evidence("", "", text, "", "", "http", 1)}).problems == []


@given(st.lists(FIGURES | MARKUP | st.text(max_size=5), max_size=4).map("".join))
def test_any_draft_is_checked_and_only_real_sources_support_it(draft):
    claims = [claim for section in check_prose(draft, EVIDENCE) for claim in section.claims]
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
    claims = [claim for section in check_prose(draft, EVIDENCE) for claim in section.claims]
    assert ("It costs 99 dollars.", False) in [(claim.text, claim.supported) for claim in claims]
