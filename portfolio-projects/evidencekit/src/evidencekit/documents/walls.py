"""Pages that answer 200 but are not the content: bot checks, login and cookie walls, soft 404s, shells.

A wall is short and speaks to the visitor; a page *about* captchas or 404s is neither.
"""

import re

from evidencekit.documents.model import Document
from evidencekit.outcomes import Failure
from evidencekit.text import estimate_tokens

_SHORT = 170  # tokens
_VISITOR = re.compile(
    r"\b(?:you|your|we|us|our|please|sorry|oops|this page)\b|[您你请請]|我们|我們|抱歉|本页|该页"
    r"|\b(?:Sie|bitte|wir|vous|votre|nous|veuillez|usted|sentimos|por favor|você|вы|ваш)\b|ください|あなた|お探し|주세요",
    re.I,
)
# A help page names its subject, or speaks of the visitor in the third person.
_HELP_TITLE = re.compile(
    r"\b(?:how (?:to|do)|what to do|settings|configur\w+|faq|troubleshoot\w*)\b|怎么|如何|常见问题", re.I
)
_EXPLAINS = re.compile(
    r"\b(?:ask|show|tell|require|redirect|prompt)\w* (?:the|a|each) (?:visitor|user|client)\b|(?:要求|提示)(?:用户|访客)",
    re.I,
)
_WALLS = {
    "challenge": (
        r"(?:verif|confirm|prov|check|mak\w+ sure|show|ensur)\w*.{0,40}(?:human|robot|\bbot\b|real person|a person"
        r"|your (?:browser|connection|device|request))|not a (?:ro)?bot|are you (?:a )?(?:human|robot)|just a moment"
        r"|(?:unusual|suspicious|automated) (?:traffic|activity|requests|access)|security check|press (?:and|&) hold"
        r"|(?:complete|solve).{0,20}(?:captcha|puzzle|challenge)|access (?:is |has been )?denied|been blocked"
        r"|attention required|人机|安全验证|安全检查|滑块|(?:输入|完成).{0,6}验证|异常(?:流量|访问|请求)|访问.{0,4}(?:频繁|异常|受限)"
        r"|不是[机機]器人|是真人|[人機安全]{2}驗證|kein Roboter|ein Mensch|pas un robot|êtes (?:un )?humain|no (?:eres|soy|es) un robot|eres (?:un )?humano"
        r"|não é um robô|не робот|ロボットでは|로봇이 아|\byou(?:'re| are| were| might be| may be) (?:an? )?(?:(?:ro)?bot|automated)\b|pardon (?:our|the) interruption"
        r"|requested url was rejected"
    ),
    "login": (
        r"(?:sign|log) ?(?:in|on|up)\b.{0,40}\bto (?:continue|view|read|see|access|keep)|(?:must|need to|please)"
        r" (?:be )?(?:sign|log)(?:ged|ed)? ?in|(?:members|subscribers)[ -]only|subscribe to (?:continue|read|keep)"
        r"|(?:reserved for|exclusive to|for paying) .{0,20}(?:readers|members|subscribers)|unlimited access|only (?:available |open )?(?:to|for) (?:members|subscribers)|请先?登[录陆]|登[录陆]后|仅限?会员|订阅后"
        r"|請先?登[入錄]|connectez-vous pour (?:lire|continuer|voir)|réservé aux abonnés|melden Sie sich an, um (?:weiter|fort|diese)|nur für Abonnenten"
        r"|(?:inici[ae] sesión|faça login) para (?:continuar|le?er|ver)|ログインして(?:続|ください)|войдите, чтобы (?:продолжить|прочитать)"
    ),
    "cookie_wall": (
        r"(?:accept|allow|agree|consent|enable).{0,60}(?:cookies|tracking)|we (?:and our partners )?use cookies"
        r"|cookies.{0,80}(?:accept|agree|consent)|value your privacy|partners.{0,60}(?:permission|consent)|information on (?:a|your) device|before you continue|(?:同意|接受|使用).{0,12}cookie"
        r"|(?:verwende|nutz|utilis|utiliz|usamos|использу)\w* .{0,20}cookie|cookie.{0,6}(?:を使用|を利用)"
    ),
    "soft_404": (
        r"(?:page|article|content|document|link|url).{0,50}(?:not (?:be )?found|(?:n[o'’]t|no longer) (?:exist|available|"
        r"here)|has (?:been )?(?:moved|removed|deleted))|(?:can|could)(?:no| no|n?['’])t (?:seem to )?(?:find|locate)"
        r"|(?:sorry|oops|whoops|uh.oh)\b.{0,120}\b(?:page|link|article)\b|nothing (?:to see |was found )?here|nothing (?:was |could be )?(?:found )?(?:at|on) this (?:address|location|url|page)|^nothing found|^\W*(?:error )?404\b(?! [a-z]{2,} [a-z])|^not found|no results"
        r"|(?:页面|文章|内容|网页|链接).{0,12}(?:不存在|未找到|删除|走丢|不见了|失效)|找不到.{0,10}(?:[页頁]|[内內]容|文章)"
        r"|[頁網]\w.{0,12}不存在|Seite .{0,30}(?:nicht gefunden|existiert nicht)|page .{0,30}(?:introuvable|n'existe (?:pas|plus))"
        r"|página .{0,30}n(?:o|ão) (?:se ha |foi )?(?:encontrad|exist)|ページ.{0,10}見つかりません|страница не найдена|페이지를 찾을 수 없"
    ),
    "unavailable": (
        r"(?:down|closed|offline) for maintenance|under maintenance|temporarily unavailable|be right back|be back (?:soon|shortly)|scheduled (?:work|maintenance)"
        r"|too many requests|维护中|正在维护|暂时无法访问"
    ),
}
_PATTERNS = {reason: re.compile(pattern, re.I | re.S) for reason, pattern in _WALLS.items()}
_DETAILS = {
    "challenge": "the site showed a bot check",
    "login": "the page asks for a login",
    "cookie_wall": "the page shows only a cookie notice",
    "soft_404": "the page says that it does not exist",
    "unavailable": "the site says that it is unavailable",
}
_PLACEHOLDER = re.compile(r"\bloading\b|(?:enable|requires?|need) javascript|加载中|正在加载|启用\s*javascript", re.I)


def prose_of(document: Document) -> str:
    return "\n".join(block.text for block in document.blocks if block.kind not in ("links", "heading"))


def is_short(document: Document) -> bool:
    prose = prose_of(document)
    structured = any(block.kind in ("row", "code") for block in document.blocks)
    return not structured and len(prose) < 1000 and estimate_tokens(prose) < _SHORT


def may_be_wall(document: Document) -> bool:
    """Worth comparing with what the site serves for an address that cannot exist."""
    prose = prose_of(document)
    return is_short(document) and bool(prose) and bool(_VISITOR.search(prose) or not re.search(r"\d", prose))


def wall(document: Document, *, rendered: bool = False) -> Failure | None:
    """Why this page is not content, if it is not. A `rendered` page has already run its scripts."""
    if not is_short(document):
        return None
    prose, traits = prose_of(document), document.traits
    speaks = bool(_VISITOR.search(document.text))
    explains = (
        len(prose) > 25
        and re.search(r"\d", prose)
        and not traits & {"form", "refresh", "captcha"}
        and (_HELP_TITLE.search(document.title) or _EXPLAINS.search(prose))
    )
    for reason, pattern in _PATTERNS.items():
        if explains and reason in ("challenge", "login"):
            continue
        headline = len(document.title) < 40 and pattern.match(document.title) and len(prose) < 200
        # A cookie notice usually lies over the content, not in place of it.
        beside = [
            b.text
            for b in document.blocks
            if b.kind == "text" and not re.search("cookie|privacy|partners|隐私", b.text, re.I)
        ]
        if reason == "cookie_wall" and re.search(r"\d", " ".join(beside)):
            continue
        if headline or (
            (speaks or (reason == "login" and len(prose) < 200) or len(prose) < 60) and pattern.search(document.text)
        ):
            return Failure(reason, _DETAILS[reason])
    for trait, reason in (("captcha", "challenge"), ("password", "login")):
        if trait in traits and len(prose) < 300:
            return Failure(reason, _DETAILS[reason])
    bare = not any(block.kind == "links" for block in document.blocks) and len(prose) < 25
    if not rendered and "script" in traits and (_PLACEHOLDER.search(prose) or (bare and not re.search(r"\d", prose))):
        return Failure("needs_browser", "its text is drawn by scripts")
    if speaks and len(document.links) < 3 and not re.search(r"\d\.\d", prose):
        asks = "form" in traits and re.search(r"continue|proceed|carry on|go on|继续", prose, re.I)
        if "refresh" in traits or asks:
            return Failure("challenge", "the page is a gate with no content")
    return None if document.blocks else Failure("empty", "it holds no text")
