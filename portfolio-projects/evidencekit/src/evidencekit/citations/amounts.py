"""Compare the quantities and dates of a claim with those of its evidence. A model is poor at this, so code does it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from typing import Any

from evidencekit.language.dates import Date, agrees_with, is_year
from evidencekit.language.figures import Figures, Number, figures_in

_FEWEST_DIGITS = 2  # of a rounded figure: "1.3 million" may stand for 1,313,851, and "1 million" may not
_LONGEST = 30  # digits of an amount
_BINARY = {"kB": "KiB", "MB": "MiB", "GB": "GiB", "TB": "TiB"}  # people write either for either


@dataclass(frozen=True)
class Mismatch:
    """A figure of the claim that the evidence does not give."""

    written: str
    rival: str = ""  # a figure of the same kind that the evidence gives, and the claim does not


def mismatches(claim: str, evidence: str) -> list[Mismatch]:
    """Return each figure of the claim that the evidence gives in no spelling and no unit."""
    claimed, quoted = figures_in(claim), figures_in(evidence)
    spare_numbers = [number for number in quoted.numbers if not number.casual and not _gives(claimed, number)]
    spare_dates = [written for date, written in quoted.dates.items() if not _gives_date(claimed, date)]
    found = []
    for number in claimed.numbers:
        if not number.casual and not _gives(quoted, number):
            rivals = [other.written for other in spare_numbers if _are_alike(number, other)]
            rivals += spare_dates if is_year(number.written) else []
            found.append(Mismatch(number.written, *rivals[:1]))
    for date, written in claimed.dates.items():
        if not _gives_date(quoted, date):
            found.append(Mismatch(written, *spare_dates[:1]))
    return list(dict.fromkeys(found))


def respelled(claim: str, evidence: str) -> str:
    """Write a claim's amounts as its evidence does. A model takes "1.5 million" and "150万" for a contradiction."""
    quoted = [number for number in figures_in(evidence).numbers if not number.casual]
    for number in figures_in(claim).numbers:
        if number.casual or number.written in evidence or claim.count(number.written) != 1:
            continue
        same = [other for other in quoted if _gives(Figures([other], {}), number)]
        if same and bool(same[0].unit) == bool(number.unit):
            claim = claim.replace(number.written, same[0].written)
    return claim


def _gives_date(source: Figures, date: Date) -> bool:
    """A page often gives its year once, and "May 7" further down."""
    year, month, day = date
    if any(agrees_with(date, other) for other in source.dates):
        return True
    return (None, month, day) in source.dates and source.holds(Number(str(year), None, "", casual=False))


def _gives(source: Figures, number: Number) -> bool:
    if source.holds(number):
        return True
    if not _is_amount(number):
        return False
    wanted = _without_k(number)
    return any(_amounts_to(_without_k(own), wanted) for own in source.numbers if _is_amount(own) and not own.casual)


def _is_amount(number: Number) -> bool:
    return not number.is_version and len(number.value) < _LONGEST


def _without_k(number: Number) -> Number:
    if number.unit != "k":
        return number
    return replace(number, value=str(Decimal(number.value) * 1000), unit=None, scaled=True)


def _amounts_to(quoted: Number, claimed: Number) -> bool:
    """Say whether the quoted figure is the claimed one, once it is converted and rounded as the claim is."""
    value = Decimal(claimed.value)
    if quoted.unit and claimed.unit and quoted.unit != claimed.unit:
        return any(_rounds_to(converted, value) for converted in _converted(quoted, claimed.unit))
    if not claimed.fits(quoted):
        return False
    if claimed.scaled:
        return _rounds_to(Decimal(quoted.value), value)
    return quoted.scaled and Decimal(quoted.value) == value


def _rounds_to(exact: Decimal, rounded: Decimal) -> bool:
    digits = max(_FEWEST_DIGITS, len(rounded.normalize().as_tuple().digits))
    last_place = Decimal(10) ** (rounded.adjusted() - digits + 1)
    return abs(exact - rounded) <= last_place / 2


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry()


def _converted(number: Number, unit: str) -> Iterator[Decimal]:
    if not _measure_the_same(number.unit, unit):
        return
    own = number.unit or ""
    for source, target in ((own, unit), (_BINARY.get(own, own), _BINARY.get(unit, unit))):
        yield Decimal(_units().Quantity(float(number.value), source).to(target).magnitude)


def _measure_the_same(one: str | None, other: str | None) -> bool:
    if one == other:
        return True
    if not one or not other or {one, other} & {"%", "k", "折"}:
        return False
    return bool(_units().Unit(one).is_compatible_with(other))


def _are_alike(one: Number, other: Number) -> bool:
    """Say whether two figures could stand in the same place: two prices, two lengths, two years."""
    if one.currency or other.currency:
        return bool(one.currency and other.currency)
    same_unit = _measure_the_same(one.unit, other.unit)
    return same_unit and is_year(one.written) == is_year(other.written)
