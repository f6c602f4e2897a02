import pytest

from coursekit.pages import page

from .support import notes


@pytest.mark.parametrize(
    ("before", "after", "level"),
    [
        ("Lantern supports Windows.", "Lantern does not support Windows.", "major"),
        ("", "Lantern 2.4.1 fixes CVE-2026-1234.", "major"),
        ("", "Lantern 3 has a breaking change to the config format.", "major"),
        ("", "Lantern 2.4 已撤回，请勿使用。", "major"),
        ("Support plans must be renewed by 1 March.", "Support plans must be renewed by 9 March.", "major"),
        ("Support orders close at 18:00.", "Support orders close at 12:00.", "major"),
        ("Failover order: Oslo, Bergen, Bodo", "Failover order: Bodo, Oslo, Bergen", "minor"),
        ("Each file can be downloaded 5 times.", "Each file can be downloaded 2 times.", "minor"),
        ("Extra seats cost $5.", "Extra seats cost $8.", "major"),
        (
            "Lantern 1 will be shut down as of 1 March 2027.",
            "Lantern 1 will be shut down as of 1 January 2027.",
            "major",
        ),
        ("Lantern is safe for production.", "Lantern is unsafe for production.", "major"),
        ("The free tier includes 100 downloads.", "The free tier includes 10 downloads.", "minor"),
        ("Updated to 2.4.1", "Updated to 2.4.2", "minor"),
        ("Includes 1,000 views per month.", "Includes 500 views per month.", "minor"),
        ("", "Lantern 2.5 has no breaking changes.", "minor"),
        ("", "The office picnic is cancelled.", "minor"),
    ],
)
def test_the_rules_grade_against_the_topic(watched, before, after, level):
    shift = watched(notes(before))(notes(after))
    assert (shift["outcome"], shift["level"]) == ("researched", level) and shift["reason"]


def test_the_model_grades_with_earlier_conclusions_and_its_failure_goes_to_the_digest(ask, watched, model):
    mock = model(grade='{"level": "major", "reason": "It matters."}')
    becomes = watched(notes())
    assert becomes(notes("A new logo."))["reason"] == "It matters."
    assert "Earlier conclusions" in mock.asked("write")[-1].last
    for reply, end in (("nonsense", "2028-01-01"), ('{"level": "none"}', "2029-01-01")):
        model(grade=reply)
        assert becomes(notes(end=end))["channel"] == "digest"


@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("Export: supported", "Export: not_supported"),
        ("Export allowed: yes.", "Export allowed: no."),
        ("Export is open to all.", "Export isn't open to all."),
        ("Export is fine.", "Export has never patched vulnerabilities."),
    ],
)
def test_a_denial_is_seen_however_it_is_spelled(watched, was, now):
    becomes = watched(page("Lantern", was), topic="Lantern export")
    assert becomes(page("Lantern", now))["level"] == "major"
