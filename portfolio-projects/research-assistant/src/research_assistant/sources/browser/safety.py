"""Where the browser may go, and what it may press. None of this can be switched off."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from evidencekit.core.outcomes import Failure
from evidencekit.language.wordlists import pattern
from evidencekit.net.addresses import host_of, in_domains, parse_url, port_of
from evidencekit.net.logins import Login
from evidencekit.net.policy import AddressPolicy

DEFAULT_ALLOWED_DOMAINS = (
    "python.org",
    "readthedocs.io",
    "github.com",
    "github.io",
    "githubassets.com",
    "gitlab.com",
    "gitee.com",
    "wikipedia.org",
    "wikimedia.org",
    "arxiv.org",
    "developer.mozilla.org",
    "w3.org",
    "ietf.org",
    "debian.org",
    "stackoverflow.com",
    "huggingface.co",
    "langchain.com",
    "playwright.dev",
    "endoflife.date",
)
_ACTS = pattern("browsing.acting_path")
_DOCUMENTATION = pattern("browsing.documentation_path")
_DOWNLOAD = pattern("browsing.download")
_ACTING_LABEL = pattern("browsing.acting_label")
_SUFFIX_OR_PARAMETERS = re.compile(r"\.\w+$|;.*")
_VERB_PARAMETERS = ("action", "do", "op", "cmd")


def check_url_allowed(url: str, allowlist: Iterable[str] | None = None) -> bool:
    """Say whether this is an http(s) URL, with no credentials, on a listed host or a subdomain of one."""
    parsed = parse_url(url)
    if parsed is None or parsed.raw_user or parsed.raw_password:
        return False
    return in_domains(host_of(url), list(allowlist or ()) or DEFAULT_ALLOWED_DOMAINS)


def is_sensitive_url(url: str) -> bool:
    """Say whether an address logs in, pays, deletes or downloads. Documentation about doing so does not."""
    parsed = parse_url(url)
    if parsed is None:
        return False
    path = unquote(parsed.path).lower()
    if _DOWNLOAD.search(path) or "download" in parsed.query:
        return True
    verbs = [value.lower() for name, value in parsed.query.items() if name.lower() in _VERB_PARAMETERS]
    if any(_ACTS.fullmatch(verb) for verb in verbs):
        return True
    subdomain = host_of(url).partition(".")[0]
    if _DOCUMENTATION.fullmatch(subdomain):
        return False
    for segment in path.split("/"):
        if _DOCUMENTATION.fullmatch(segment):
            return False
        if _ACTS.fullmatch(_SUFFIX_OR_PARAMETERS.sub("", segment)):
            return True
    return False


def is_sensitive_action(label: str) -> bool:
    """Say whether a control with this label would change something."""
    return _ACTING_LABEL.search(label) is not None


@dataclass(frozen=True)
class Scope:
    """Where one job may go."""

    allowlist: tuple[str, ...]
    policy: AddressPolicy
    cdn_hosts: tuple[str, ...] = ()

    @property
    def logins(self) -> list[Login]:
        """The user's logins that this job may use."""
        usable = [login for login in self.policy.logins if self.policy.login_for(login.origin)]
        return [login for login in usable if self.reaches(login.origin)]

    def leaks_cookies(self, url: str) -> bool:
        """Say whether an address is another port of a host that has a login. A browser's cookies know no ports."""
        ports = [port_of(login.origin) for login in self.logins if host_of(login.origin) == host_of(url)]
        return bool(ports) and port_of(url) not in ports

    def reaches(self, url: str) -> bool:
        """Say whether any connection may be made for this address."""
        return check_url_allowed(url, self.allowlist) and self.policy.check(url) is None

    def refusal(self, url: str) -> Failure | None:
        """Return why `url` may not be opened as a page, if so."""
        if refused := self.policy.check(url):
            return refused
        if not check_url_allowed(url, self.allowlist):
            return Failure("blocked", f"{host_of(url)} is not in BROWSER_DOMAIN_ALLOWLIST")
        if is_sensitive_url(url):
            return Failure("sensitive", "the address logs in, pays, deletes or downloads")
        return None
