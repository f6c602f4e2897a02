"""How much a change matters to a topic, by rule. In doubt it is minor, which reaches the digest."""

import re
from difflib import SequenceMatcher

from evidencekit.core.text import clip
from evidencekit.language.figures import figures_in
from evidencekit.language.scripts import language_of
from evidencekit.language.terms import words
from research_assistant.ambient.model import Change, Grade
from research_assistant.ambient.noise import denoise, essence

_SIGNS = {
    "security": r"\bcve \d|vulnerab\w+|security (?:fix|patch|advisory|issue|flaw|release|hole|bug)\w*|exploit\w*|data breach"
    r"|remote code execution|漏洞|安全(?:修复|补丁|公告|更新)|泄露",
    "breaking": r"\bbreaking\b|(?:backwards? )?incompatib\w+|(?:be|been|was|were|is|are) (?:removed|dropped)|drops? support"
    r"|must (?:migrate|upgrade)|不兼容|破坏性|将?移除|必须(?:迁移|升级)",
    "withdrawal": r"\b(?:withdr[ae]wn?|retract\w+|supersed\w+|obsolet\w+|deprecated|cancell?ed|rejected|revert\w+|revers(?:ed|al)"
    r"|rolled back|recalled|revoked|yanked|discontinu\w+|abandon\w+|postponed (?:to|until|indefinitely)|delayed|suspended"
    r"|no longer|shut(?:ting|s)? down|correction|will not|won t)\b|撤[回销]|取消|[废弃]用|废[弃止]|作废|不再|下线|停[用产售服]|回滚|召回|推迟|延期|更正",
}
_DEADLINE = re.compile(
    r"\b(?:eol|eos|end of (?:\w+ )?(?:life|support|sale)|deadline|due|until|expir\w+|ends?|clos(?:es?|ing)|sunset|retire\w*|cut ?off"
    r"|scheduled|planned|launch(?:es)?|shut(?:s|ting)? ?down|will|becomes?|effective|no later than|must|before)\b|^support\b|截止|到期|截至|停止|终止|结束|将[于在]|计划|生效|有效期"
)
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|\w+n t|unsupported|unavailable|disabled|false)\b|不|无法|未|没有|禁止")
_STATUS = re.compile(r"^\W*(?:status|state|decision|状态)\s*[:：]", re.I)
_PRICE = re.compile(r"pric|cost|\bfees?\b|[$€£¥]|价|费|元", re.I)
_WHEN = re.compile(r"\b(?:19|20)\d\d\b|\d\.\d|\bq ?[1-4]\b")
_MONTHS = re.compile(r"\b(?:January|February|March|April|May|June|July|August|September|October|November|December)\b")
_CLOCK = re.compile(r"\d:\d\d")
_REASONS = {
    "security": ("a security fix", "安全修复"),
    "breaking": ("a breaking change", "破坏性变更"),
    "withdrawal": ("a withdrawal", "撤回或废止"),
    "reversal": ("a reversal", "结论反转"),
    "deadline": ("a moved deadline", "期限变动"),
    "price": ("a changed price", "价格变动"),
    "aside": ("it looks serious, but not about the topic", "看起来重要，但与主题无关"),
    "minor": ("new or corrected detail; no earlier statement is overturned", "有新增或修订，但没有推翻此前的说法"),
    "typo": ("spelling only", "只改了拼写"),
}


def _plain(text: str) -> str:
    return essence(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", denoise(text)))


def is_typo(change: Change) -> bool:
    """Word for word the same, but for a letter or two inside a long word."""
    was, now = essence(change.was).split(), essence(change.now).split()
    return len(was) == len(now) and all(
        a == b
        or (
            a.isascii()
            and a.isalpha()
            and len(a) > 5
            and a[:2] == b[:2]
            and SequenceMatcher(None, a, b).ratio() >= 0.87
            and a[-1] == b[-1]
        )
        for a, b in zip(was, now, strict=True)
    )


def _kind(change: Change, topic: str, removed: str) -> str | None:
    was, now = _plain(change.was), _plain(change.now)
    for kind, pattern in _SIGNS.items():
        for sign in re.finditer(pattern, now):
            denied = re.search(r"(?:\bno|\bnot|\bnon|without|没有|无|不含)\W*(?:\w+ )?$", now[: sign.start()])
            if sign.group() not in (was or removed) and not denied:
                return kind
    if not (was and now):
        return None
    old, new = figures_in(denoise(change.was)), figures_in(denoise(change.now))
    lost = old.missing_from(new)
    if _STATUS.match(change.now):
        return "reversal"
    dated = any(written in lost for written in old.dates.values()) or any(_WHEN.search(figure) for figure in lost)
    dated = dated or bool(set(_MONTHS.findall(change.was)) - set(_MONTHS.findall(change.now)))
    dated = dated or bool(set(_CLOCK.findall(change.was)) - set(_CLOCK.findall(change.now)))
    if dated and _DEADLINE.search(f"{was} {_plain(change.context)}"):
        return "deadline"
    if lost and _PRICE.search(topic) and _PRICE.search(f"{change.now} {change.context}"):
        return "price"
    dropped, added = set(was.split()) - set(now.split()), set(now.split()) - set(was.split())
    if any(a == prefix + b or b == prefix + a for a in dropped for b in added for prefix in ("un", "in", "dis", "non")):
        return "reversal"
    alike = SequenceMatcher(None, was, now).quick_ratio() > 0.7
    return "reversal" if alike and bool(_DENIAL.search(was)) != bool(_DENIAL.search(now)) else None


def assess(changes: list[Change], topic: str, title: str, page: str) -> tuple[Grade, list[Change]]:
    """The grade, and the changes that matter, the weightiest first. `page` is the source's whole text."""
    asked, titled = words(topic), words(title)
    foreign = not asked & words(f"{title} {page[:200_000]}")  # the topic is in other words, or another language
    removed = " ".join(_plain(change.was) for change in changes[:2000])
    scored = []
    for change in (change for change in changes if not is_typo(change)):
        shared = len(asked & (words(f"{change.was} {change.now}") | (words(change.context) - titled)))
        kind = _kind(change, topic, removed)
        # A page that is about the topic need not repeat the topic's words in each sentence.
        implied = bool(asked & titled or not titled) and (
            kind != "withdrawal" or bool(change.was) or ": " in change.now[:30]
        )
        on_topic = shared or foreign or implied or kind == "price" or 2 * len(asked & titled) > len(asked)
        scored.append((kind if on_topic or not kind else "aside", shared, change))
    scored.sort(
        key=lambda entry: (
            entry[0] in (None, "aside"),
            entry[0] is None,
            -entry[1],
            not entry[2].was or not entry[2].now,
        )
    )
    chinese = language_of(topic) == "zh"
    if not scored:
        return Grade("none", _REASONS["typo"][chinese]), []
    kind, _, first = scored[0]
    reason = _REASONS[kind or "minor"][chinese] + (f": {clip(first.now, 160)}" if kind else "")
    return Grade("minor" if kind in (None, "aside") else "major", reason), [change for _, _, change in scored]
