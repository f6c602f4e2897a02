"""Currencies, by their signs, codes and names."""

from functools import cache

from evidencekit.language.wordlists import table

_LONGEST_NAME = 24
_NO_CURRENCY = "XXX"


@cache
def _by_spelling() -> dict[str, str]:
    from babel import Locale

    english, chinese = Locale("en"), Locale("zh")
    everyday = {name: currency for currency, names in table("quantities")["currencies"].items() for name in names}
    spellings = {}
    for code, sign in english.currency_symbols.items():
        currency = everyday.get(code.lower(), code)
        name = english.currencies.get(code, code).lower()
        for spelling in (code, sign, name, f"{name}s", chinese.currencies.get(code, code)):
            spellings[spelling] = currency
    del spellings["¥"]  # it is the yen and the yuan alike
    return {spelling: currency for spelling, currency in (spellings | everyday).items() if currency != _NO_CURRENCY}


def _currency(spelling: str) -> str | None:
    """A code counts only in capitals, or "5 all" and "3 cup" would be money."""
    known = _by_spelling()
    return known.get(spelling) or known.get(spelling.lower())


def currency_before(text: str, position: int) -> str | None:
    """Return the currency whose sign or code stands just before `position`."""
    before = text[max(0, position - len("US$ ") - 1) : position].removesuffix(" ")
    for start in range(len(before)):
        spelling = before[start:]
        starts_inside_word = _is_latin(before[start - 1 : start]) and _is_latin(spelling[0])
        is_sign_or_code = not spelling.isalpha() or spelling.isupper()
        if is_sign_or_code and not starts_inside_word and (currency := _currency(spelling)):
            return currency
    return None


def currency_after(text: str, position: int) -> str | None:
    """Return the currency that is named just after `position`."""
    after = text[position : position + _LONGEST_NAME].removeprefix(" ")
    for end in range(len(after), 0, -1):
        following = after[end : end + 1]
        goes_on = _is_latin(following) or following.isdigit() or following in tuple("素组件")  # 元素 is no money
        if not goes_on and (currency := _currency(after[:end])):
            return currency
    return None


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalpha()
