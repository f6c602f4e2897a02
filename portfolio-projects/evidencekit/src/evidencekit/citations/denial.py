"""A sentence that repeats its source but for a "not". Paraphrase is left alone: only a near copy is judged."""

import re
from collections.abc import Iterable

from evidencekit.retrieval.terms import is_fragment, terms, words
from evidencekit.text import sentences

_NOT = re.compile(
    r"\b(?:not(?! (?:only|just)\b)|no longer|never|cannot|(?:wo|ca|\w+?)n['’]t|no(?![.-]))\b"
    r"|不再|不(?![同过仅但少断错久管论])|没有?|无法|未(?![来知])",
    re.I,
)
# Other ways to deny, which a faithful rewording may put in the place of "not".
_DENIES = re.compile(
    r"\b(?:without|only|none|nothing|neither|nor|except|instead|rather|false|off|free|optional|under|below|less|fewer"
    r"|within|before|missing|absent|most|least|max\w*|min\w*|limit\w*|until|lack\w*|fail\w*|refus\w*|reject\w*|den[iy]\w*|block\w*|prevent\w*"
    r"|forbid\w*|prohibit\w*|avoid\w*|ignor\w*|skip\w*|omit\w*|exclud\w*|remov\w*|drop\w*|stop\w*|deprecat\w*"
    r"|(?:un|non|dis)\w{3,}|impossible|invalid|incompatible)\b|[无非仅只免禁拒缺否停止]|最[多少]|以[内下]|移除|取消|忽略",
    re.I,
)
# The opening of an answer to a yes-or-no question denies nothing that follows it.
_ANSWER = re.compile(r"^(?:no|不\w{0,2}|没有)\s*[,，:：—]", re.I)
# With a second denial, or inside a condition, a "not" can be reworded away.
_HEDGED = re.compile(
    r"\b(?:without|unless|except|until)\b|\b(?:if|when)\b[^,;]{0,80}(?:\bnot?\b|n['’]t)|除非|[若果][^，；]{0,30}[不没未]",
    re.I,
)
_NEAR_COPY = 0.85


def _overturns(denying: str, other: str) -> bool:
    """`denying` has one plain "not", and `other` asserts the word that follows it."""
    denials = list(_NOT.finditer(denying))
    if len(denials) != 1 or _HEDGED.search(denying) or _NOT.search(other):
        return False
    if any(found.lower() not in denying.lower() for found in _DENIES.findall(other)):
        return False
    following = terms(_NOT.sub(" ", denying[denials[0].end() :][:60]))
    hinge = next((term for term in following if not is_fragment(term)), "")
    return hinge in words(other) and terms(_NOT.sub(" ", denying)).count(hinge) == 1


def reverses(claim: str, quotes: Iterable[str]) -> bool:
    claim = _ANSWER.sub("", claim)
    own = words(_NOT.sub(" ", claim))
    sources = [
        _ANSWER.sub("", sentence)
        for quote in quotes
        for sentence in sentences(quote)
        if len(own & words(_NOT.sub(" ", sentence))) >= max(2, _NEAR_COPY * len(own))
    ]
    return bool(sources) and all(_overturns(claim, source) or _overturns(source, claim) for source in sources)
