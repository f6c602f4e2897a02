"""What signs the user in to one site."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote, urlsplit

from evidencekit.core.text import has_digit
from evidencekit.language.wordlists import pattern

_HARMFUL = pattern("browsing.harmful_path")
_SHORTEST_SECRET = 10  # characters
_LONGEST_WORD = 15  # a cookie such as team=engineering is no secret, and pages may say "engineering"


@dataclass(frozen=True)
class Cookie:
    """One cookie of a site."""

    name: str
    value: str = field(repr=False)
    path: str = "/"
    expires: float = -1  # seconds since 1970, or -1 for no set time

    def goes_to(self, path: str) -> bool:
        """Say whether a browser would send it with a request for this path."""
        folder = self.path.rstrip("/") + "/"
        is_current = self.expires < 0 or self.expires > time.time()
        return is_current and f"{path}/".startswith(folder)


@dataclass(frozen=True)
class Login:
    """Headers, cookies and a page's own storage, for one scheme, host and port."""

    origin: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cookies: tuple[Cookie, ...] = ()
    storage: Mapping[str, str] = field(default_factory=dict, repr=False)  # localStorage, which only a browser uses
    is_shared: bool = False  # with callers of the web app, the API and MCP

    def headers_for(self, url: str) -> dict[str, str]:
        """Return what to add to a plain request."""
        path = urlsplit(url).path or "/"
        pairs = [f"{cookie.name}={cookie.value}" for cookie in self.cookies if cookie.goes_to(path)]
        return {**self.headers, "Cookie": "; ".join(pairs)} if pairs else dict(self.headers)

    def hidden_in(self, text: str) -> str:
        """Return a text with stars in place of the secrets, which some pages echo."""
        for secret in self._secrets():
            text = text.replace(secret, "*" * len(secret))
        return text

    def hidden_in_bytes(self, body: bytes) -> bytes:
        """Do the same for a response's body."""
        for secret in self._secrets():
            body = body.replace(secret.encode(), b"*" * len(secret.encode()))
        return body

    def _secrets(self) -> list[str]:
        tokens = [value.rpartition(" ")[2] for value in self.headers.values()]  # without a scheme such as "Bearer"
        stored = [*(cookie.value for cookie in self.cookies), *self.storage.values()]
        values = [*tokens, *(value for value in stored if has_digit(value) or len(value) > _LONGEST_WORD)]
        return [value for value in values if len(value) >= _SHORTEST_SECRET]

    def browser_state(self) -> dict[str, Any]:
        """Return it as Playwright's `storage_state`. The cookies are for this host alone, and for its own pages."""
        parts = urlsplit(self.origin)
        rules = {"domain": parts.hostname, "secure": parts.scheme == "https", "sameSite": "Strict", "httpOnly": False}
        cookies = [{**vars(cookie), **rules} for cookie in self.cookies]
        stored = [{"name": name, "value": value} for name, value in self.storage.items()]
        return {"cookies": cookies, "origins": [{"origin": self.origin, "localStorage": stored}] if stored else []}


def does_harm(url: str) -> bool:
    """Say whether opening an address, when signed in, would sign out or delete. A crawl meets such links."""
    parts = urlsplit(url)
    values = [pair.partition("=")[2] for pair in parts.query.split("&")]
    names = [segment.partition(".")[0] for segment in unquote(parts.path).split("/")]
    return any(_HARMFUL.fullmatch(word) for word in [*names, *values])
