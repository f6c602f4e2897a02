"""Search terms: English stems, the parts of identifiers, and Chinese words."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from evidencekit.text import HAN

_STOP = """
a an the and or but if then than so as at by for from in into of on onto to with about is am are was were be been
being do does did done doing have has had having i me my we us our you your he him his she her it its they them their
this that these those there here what which who whom whose when where why how can could should would will shall may
might must s t d ll m re ve just also very please tell want like need some any such though still really
的 了 着 过 是 在 和 与 及 或 也 都 就 还 又 而 被 把 让 给 从 到 对 为 以 于 之 其 这 那 这个 那个 这种 那种 这些 那些 我 我们 你 您 他 她 它
他们 它们 吗 呢 吧 啊 呀 么 什么 哪 哪个 哪些 哪里 哪儿 哪种 哪款 怎么 怎样 怎么样 如何 为什么 为何 多少 几 谁 请 请问 想 想要 要 该 应该 能 能够 可以
会 有 有没有 是否 是不是 个 一个 一些 一下 里 上 中 时 的话 用 得 地 某个 另外 还有 以及 现在 一种 这样
"""
STOP_WORDS = frozenset(_STOP.split())
_TOKEN = re.compile(f"[{HAN}]+|\\d+(?:[.,]\\d+)+|[^\\W{HAN}]+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MONTH_OF_MAY = re.compile(
    r"\b(?:(?:in|of|for|about|since|until|from|during) may|May|MAY|^may)\b(?! (?i:I|we|you|he|she|they|it|an?|the|be|not)\b)"
)
_HAN = re.compile(f"[{HAN}]")
_STEMMER = Stemmer.Stemmer("english")
_STEMMER_LOCK = threading.Lock()


def terms(text: str) -> list[str]:
    found: list[str] = []
    if "may" in text.lower():  # the month is spelled like a stop word, so it gets a term of its own
        text = _MONTH_OF_MAY.sub("Maymonth", text)
    for token in _TOKEN.findall(text if text.isascii() else unicodedata.normalize("NFKC", text)):
        found += _chinese(token) if not token.isascii() and _HAN.match(token) else _word(token)
    return found


def _chinese(run: str) -> list[str]:
    import rjieba

    # Pairs and single characters catch words that a question and its answer segment, or phrase, differently.
    cut = [word for word in rjieba.cut(run, False) if word not in STOP_WORDS]
    inner = [word[at : at + 2] for word in cut if len(word) > 2 for at in range(len(word) - 1)]
    return cut + inner + ["_" + char for word in cut for char in word if char not in STOP_WORDS]


@lru_cache(maxsize=200_000)
def _word(token: str) -> tuple[str, ...]:
    if token[0].isdigit() and ("." in token or "," in token):
        number = token.replace(",", "")
        series = ".".join(number.split(".")[:2])
        return tuple(dict.fromkeys((number, series)))
    whole = token.lower().strip("_")
    parts = [part.lower() for part in _PART.findall(token)] if token.isascii() else []
    forms = [whole, *parts] if len(parts) > 1 else [whole]
    with _STEMMER_LOCK:
        return tuple(_STEMMER.stemWord(word) for word in forms if 0 < len(word) < 60 and word not in STOP_WORDS)


def is_fragment(term: str) -> bool:
    """One character of a Chinese word: a weak signal, and no word of its own."""
    return term.startswith("_")


def words(text: str) -> set[str]:
    return {term for term in terms(text) if not is_fragment(term)}
