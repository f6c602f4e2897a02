from hypothesis import given
from hypothesis import strategies as st

from evidencekit.core.resilience import Breaker, retry_after


@given(st.lists(st.booleans()))
def test_a_breaker_is_open_exactly_after_three_failures_in_a_row(failures):
    breaker = Breaker(3, 30)
    for failed in failures:
        breaker.record(failed, 0)
    assert breaker.admits(1) == (failures[-3:] != [True] * 3)
    assert breaker.admits(31)


def test_retry_after_in_both_forms():
    assert [retry_after(value) for value in ("7", "Mon, 01 Jan 2001 00:00:00 GMT", "soon", None)] == [7, 0, None, None]
