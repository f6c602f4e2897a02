import ipaddress

from hypothesis import example, given
from hypothesis import strategies as st

from evidencekit.net.addresses import host_of, is_public, literal_address, parse_url
from evidencekit.net.policy import AddressPolicy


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
