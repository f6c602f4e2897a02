"""Where the browser may go, and what it may press. None of this can be switched off."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from evidencekit.core.outcomes import Failure
from evidencekit.net.policy import AddressPolicy, host_of, in_domains, parse_url

DEFAULT_ALLOWED_DOMAINS = (
    *("python.org", "readthedocs.io", "github.com", "github.io", "githubassets.com", "gitlab.com", "gitee.com"),
    *("wikipedia.org", "wikimedia.org", "arxiv.org", "developer.mozilla.org", "w3.org", "ietf.org", "debian.org"),
    *("stackoverflow.com", "huggingface.co", "langchain.com", "playwright.dev", "endoflife.date"),
)
_ACTS = re.compile(
    r"(?:log|sign)[-_]?(?:in|on|out|off|up)|register|oauth2?|authorize|checkout|pay|payments?|purchase|buy|cart"
    r"|transfer|(?:delete|remove|destroy|cancel|reset)(?:[-_]\w+)?|(?:un)?subscribe|admin|wp-(?:admin|login)|登录|支付|删除"
)
_ABOUT = re.compile(
    r"docs?|documentation|guides?|help|manual|reference|library|tutorials?|how-?to|blog|wiki|articles?|faq|learn|questions"
    r"|topics|issues|blob|tree"
)
_FILE = re.compile(r"\.(?:exe|msi|dmg|pkg|apk|deb|rpm|zip|tar|t?gz|bz2|xz|7z|rar|iso|bin|whl|jar|sh|bat)$")
_PRESSES = re.compile(
    r"\b(?:(?:log|sign) ?(?:in|on|out|up)|register|pay|buy|purchase|order|check ?out|donate|delete|remove|erase|destroy"
    r"|download|install|submit|send|post|publish|save|confirm|approve|(?:un)?subscribe|transfer|upgrade|cancel|reset"
    r"|add to (?:cart|basket)|accept|agree|vote|deactivate)\b"
    r"|登[录陆出]|注册|注销|支付|付款|购买|下单|删除|移除|清空|下载|安装|提交|发送|发布(?![说日历记])|保存|确认|订阅|转账|购物车|同意",
    re.I,
)


def check_url_allowed(url: str, allowlist: Iterable[str] | None = None) -> bool:
    """An http(s) URL, with no credentials, on a listed host or a subdomain of one."""
    parsed = parse_url(url)
    if parsed is None or parsed.raw_user or parsed.raw_password:
        return False
    return in_domains(host_of(url), list(allowlist or ()) or DEFAULT_ALLOWED_DOMAINS)


def is_sensitive_url(url: str) -> bool:
    """An address that logs in, pays, deletes or downloads; not documentation about doing so."""
    parsed = parse_url(url)
    if parsed is None:
        return False
    path = unquote(parsed.path).lower()
    verbs = (value.lower() for name, value in parsed.query.items() if name.lower() in ("action", "do", "op", "cmd"))
    if _FILE.search(path) or "download" in parsed.query or any(_ACTS.fullmatch(verb) for verb in verbs):
        return True
    if _ABOUT.fullmatch(host_of(url).partition(".")[0]):
        return False
    for segment in path.split("/"):
        if _ABOUT.fullmatch(segment):
            return False
        if _ACTS.fullmatch(re.sub(r"\.\w+$|;.*", "", segment)):
            return True
    return False


def is_sensitive_action(label: str) -> bool:
    return bool(_PRESSES.search(label))


@dataclass(frozen=True)
class Scope:
    allowlist: tuple[str, ...]
    policy: AddressPolicy
    cdn_hosts: tuple[str, ...] = ()

    def reaches(self, url: str) -> bool:
        return check_url_allowed(url, self.allowlist) and self.policy.check(url) is None

    def refusal(self, url: str) -> Failure | None:
        """Why `url` may not be opened as a page."""
        if refused := self.policy.check(url):
            return refused
        if not check_url_allowed(url, self.allowlist):
            return Failure("blocked", f"{host_of(url)} is not in BROWSER_DOMAIN_ALLOWLIST")
        return (
            Failure("sensitive", "the address logs in, pays, deletes or downloads") if is_sensitive_url(url) else None
        )
