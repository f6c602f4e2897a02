import ipaddress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from evidencekit.answering.conversation import follow_up
from evidencekit.answering.questions import SubQuestion, split_question
from evidencekit.core.resilience import Breaker, retry_after
from evidencekit.net.policy import AddressPolicy, host_of, is_public, literal_address, parse_url


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_make_it_public(address):
    assert (
        is_public(ipaddress.ip_address(f"::ffff:{address}"))
        == is_public(ipaddress.ip_address(f"64:ff9b::{address}"))
        == is_public(address)
    )
    assert not (is_public(address) and (address.is_private or address.is_link_local or address.is_loopback))


@given(st.lists(st.sampled_from([*"/\\@:#?.[]% \t0", "a.test", "b.test", "127.0.0.1", "中"]), max_size=10))
def test_a_url_that_passes_is_on_an_included_host(pieces):
    url = "http://" + "".join(pieces)
    if AddressPolicy(include=("a.test",)).check(url) is None:
        assert f".{host_of(url)}".endswith(".a.test")


HOSTILE = [
    *"/\\@:#?.[]%-_ \t\0。①ß",
    "127",
    "0x7f",
    "0",
    "1",
    "::1",
    "::ffff:",
    "xn--",
    "%2e",
    "a" * 64,
    "99999",
    "\udc80",
]


@given(st.lists(st.sampled_from(HOSTILE) | st.text(max_size=2), max_size=8))
@example([" ", "/"])
def test_any_url_is_refused_or_names_no_private_address(pieces):
    url = "http://" + "".join(pieces)
    if AddressPolicy().check(url) is None:
        assert (address := literal_address(host_of(url))) is None or is_public(address)
        assert host_of(str(parse_url(url).origin())) == host_of(url)


@given(st.lists(st.booleans()))
def test_a_breaker_is_open_exactly_after_three_failures_in_a_row(failures):
    breaker = Breaker(3, 30)
    for failed in failures:
        breaker.record(failed, 0)
    assert breaker.admits(1) == (failures[-3:] != [True] * 3)
    assert breaker.admits(31)


def test_retry_after_in_both_forms():
    assert [retry_after(value) for value in ("7", "Mon, 01 Jan 2001 00:00:00 GMT", "soon", None)] == [7, 0, None, None]


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("What are the pros and cons of tabs?", 1),
        ("What is X, and how is Y set?", 2),
        ("端口是多少？另外日志存在哪里？", 2),
        ("Compare Redis and Valkey", 2),
    ],
)
def test_questions_are_split_where_they_ask_several_things(question, count):
    assert len(split_question(question)) == count


def test_a_relative_that_does_not_tie_a_part_to_the_one_before():
    parts = split_question("How do I read a file, and how do I copy a folder tree to a place that is already there?")
    assert [part.context for part in parts] == ["", ""]


@given(st.text("ab ?？.。,;:什么哪") | st.text())
def test_any_text_splits_into_a_bounded_number_of_parts(text):
    assert 1 <= len(split_question(text, 3)) <= 3


@pytest.mark.parametrize(
    ("earlier", "later", "meant"),
    [
        ("What were sales in January?", "and in March?", "What were sales in March?"),
        ("一月的销售额是多少？", "那三月呢？", "三月的销售额是多少？"),
    ],
)
def test_a_follow_up_takes_the_place_of_what_it_replaces(earlier, later, meant):
    assert follow_up(SubQuestion(later), earlier).whole == meant
