"""What changes on a page without the page changing: stamps, counters and relative times."""

import re
from collections.abc import Sequence

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_MOMENT = rf"(?:\d|{_MONTH}\b|today|yesterday|just now)(?:[\d\s,./:+年月日时分秒-]|(?<=\d)(?:T|Z|st|nd|rd|th|m?s\b)|\b(?:{_MONTH}|at|[ap]m|utc|gmt|[a-z]{{1,2}}[sd]t)\b){{0,45}}"
_VERSION = r"(?!\d{1,3}\.\d+(?:\.\d{1,3})?\b(?!\.\d{4}))"
_COUNTED = r"(?:page ?)?views?|visits?|visitors?|hits|likes?|comments?|replies|shares|stars|followers|reads|readers|downloads|(?:users? |people )?online"
_COUNT = r"\d[\d,.]{0,20}\s?[km万]?\+?"
_AGO = re.compile(
    r"\b(?:\d+|an?) (?:sec|min|hour|day|week|month|year)\w* ago\b|\d+\s*(?:秒|分钟|小时|天|周|个月)前|\bjust now\b|刚刚",
    re.I,
)
_COMMITS = re.compile(
    r"\b(?:will|shall|must|includes?|up to|limit|quota|plan|deadline|shut|ends?)\b|[每将]|上限|额度|套餐|截止", re.I
)
_RANKED = re.compile(
    r"order|rank|preced|priorit|prefer|sequence|steps|top|route|[顺次]序|排[名行]|优先|步骤|路线", re.I
)
_NOISE = re.compile(
    "|".join(
        (
            rf"{_COUNT} (?:people|users|others) (?:have|are) (?:read|view|watch|look)\w*(?: at)? this \w+|{_COUNT}\s*人[看读]过",
            rf"(?:^\W*|(?:this \w+ )?(?:has been|was) )(?:viewed|read|visited|accessed|downloaded|shared) {_COUNT} times\b|(?:已|被)+(?:阅读|浏览|访问|查看)\s*{_COUNT}\s*次",
            rf"(?:^\W*|zuletzt |dernière |última )(?:aktualisiert|geändert|mise? à jour|actualizad[oa]|actualización|atualizado|最終更新日?|最後更新|обновлено)(?: (?:am|le|el|em))?[\s:：]*{_VERSION}{_MOMENT}",
            r"^\w*(?:ts|time|epoch): 1\d{9}(?:\d{3}|\.\d+)?$",
            r"(?<!deadline )(?<!date )(?:\b(?:last[ _-]?)?(?:updated?|modified|generated|built|build date|refreshed|checked|edited|revised|reviewed|fetched|rendered|retrieved|synced)"
            rf"(?:[ _]?(?:on|at))?|\b(?:as of|timestamp|(?:current|server)[ _]time|today is)|(?:最后|最近|上次)?(?:更新|修改|生成|编辑)(?:时间|日期|于)?|当前时间|数据截至)[\s:：\"]*{_VERSION}{_MOMENT}",
            r"\b(?:generated|rendered|served) in [\d.]+ ?\w+",
            rf"(?<![\w.$]){_COUNT} ?(?:{_COUNTED})\b(?! ?(?:per|a |/|each))|\b(?:{_COUNTED}|viewed|view[ _]?count)(?: today| so far)?(?:\s?[:：#]\s?| ){_COUNT}",
            rf"(?:阅读|浏览|访问|点击|点赞|评论)(?:量|数|次数)?[\s:：(（]*{_COUNT}|{_COUNT}\s*(?:次|人)(?:阅读|浏览|访问|点击|在线)",
            r"\b(?:request|trace|session|ray)[ _-]?id\W{1,3}[\w-]+|\b(?:nonce|csrf\w*)\W{1,3}\S+|(?:©|copyright)\s*[\d –-]+",
            r"^\W*(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d[\d.]*\s?(?:Z|UTC|[+-][\d:]+)?\W*$",
        )
    ),
    re.I,
)


def _without_stamps(segment: str) -> str:
    """A stamp or a counter stands nearly alone. Inside a sentence, the same words are a date or a quota."""
    rest = _NOISE.sub(" ", segment)
    return rest if rest != segment and len(re.findall(r"[A-Za-z]{2,}|[\u4e00-\u9fff]{1,2}", rest)) <= 4 else segment


def denoise(text: str, ignore: Sequence[re.Pattern[str]] = ()) -> str:
    for pattern in ignore:
        text = pattern.sub(" ", text)
    text = _AGO.sub(" ", text)
    return text if _COMMITS.search(text) else "".join(map(_without_stamps, re.split(r"([·|•—()（）]| - )", text)))


def unordered(text: str) -> str:
    """A labelled list on one line, in a fixed order."""
    label, colon, rest = text.replace("：", ": ").partition(": ")
    members = [member.strip() for member in re.split(r", (?:and )?| and |[、，]", rest.rstrip(".。"))]
    is_list = len(members) > 2 and all(
        len(member.split()) <= 3 and len(member) < 30 and not member[:1].isdigit() for member in members
    )
    return f"{label}{colon}{', '.join(sorted(members))}" if is_list and not _RANKED.search(label) else text


def essence(text: str) -> str:
    """Without case, links, markup, punctuation and leading zeros: two texts with one essence say the same."""
    text = re.sub(r"https?://\S+|^\s*(?:\[[^\]]*\]|link|url):|:[a-z]+:(?=`)", " ", text.lower())
    return " ".join(
        re.findall(
            r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[<>≤≥$€£¥%✓✔✗✘✅❌]", re.sub(r"(?<![\w.,])0+(?=\d)", "", text)
        )
    )
