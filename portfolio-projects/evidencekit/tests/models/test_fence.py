from evidencekit.core.evidence import Evidence
from evidencekit.models.fence import fence_evidence


def quotes_from(*titles):
    return [Evidence("file:///a", title, "Some words.", "", "", "file", id=n) for n, title in enumerate(titles, 1)]


def test_a_title_is_given_in_full_once():
    title = "json — JSON encoder and decoder"
    fenced = fence_evidence(quotes_from(title, title), 1000)
    assert f'"1">\n{title}\n' in fenced and '"2">\njson\n' in fenced


def test_titles_that_differ_only_after_the_dash_stay_whole():
    old, new = "Limits — Lantern 1", "Limits — Lantern 2"
    fenced = fence_evidence(quotes_from(old, new, old, new), 1000)
    assert fenced.count(old) == fenced.count(new) == 2


def test_a_site_that_all_titles_name_is_named_once():
    fenced = fence_evidence(quotes_from("Limits — Lantern manual", "Ports — Lantern manual"), 1000)
    assert fenced.count("Lantern manual") == 1 and '"2">\nPorts\n' in fenced
