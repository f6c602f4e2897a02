"""The value of a number, however it is spelled."""

from decimal import Decimal

_DOZEN = 12


def english_value(words: str) -> Decimal | None:
    """Read "two hundred and five"; None if the words make no one number, as in "two three"."""
    from text_to_num import text2num

    count, dozen, _ = words.lower().partition("dozen")
    try:
        value = text2num(count.strip(" -") or "one", "en")
    except ValueError:
        return None
    return Decimal(value * _DOZEN if dozen else value)


def chinese_value(numeral: str) -> Decimal | None:
    """Read "两万五千" or "1亿2000万"; None if it is no number."""
    import cn2an

    try:
        return Decimal(str(cn2an.cn2an(numeral, "smart")))
    except (ValueError, LookupError):
        return None
