"""The network that pip and Playwright's installer are given. Standard library only: nothing is installed yet."""

import os
import re
import ssl
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from coursekit.paths import ROOT
from coursekit.socks_bridge import http_proxies

_NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "PIP_CERT", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL")
_AUTHORITIES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def setting(name: str) -> str:
    """A value from the environment, or else from .env, which python-dotenv is not yet here to read."""
    if value := os.environ.get(name.lower()) or os.environ.get(name):
        return value
    with suppress(OSError):
        text = Path(".env").read_bytes().replace(b"\0", b"").decode("utf-8", "ignore").lstrip("\ufeff")
        line = rf"""^\s*(?:export )?{name}[ \t]*=[ \t]*(?:'([^']*)'|"([^"]*)"|([^\s#]\S*)?)"""
        if found := re.findall(line, text, re.M | re.I):
            return "".join(found[-1])
    return ""


@contextmanager
def installers_environment() -> Iterator[dict[str, str]]:
    """The environment, with the proxy, the certificates and the index that it or .env names."""
    given = {name: setting(name) for name in _NETWORK if setting(name)}
    own = Path(os.path.expanduser(next(filter(None, map(setting, _AUTHORITIES)), "")))  # noqa: PTH111
    with tempfile.TemporaryDirectory() as folder:
        if own.is_file():
            bundle = Path(folder, "authorities.pem")
            bundle.write_text(_with_public_authorities(own), "utf-8")
            given = {"PIP_CERT": str(bundle), "NODE_EXTRA_CA_CERTS": str(bundle), **given}
        yield {**os.environ, **given, **http_proxies(given)}


def _with_public_authorities(own: Path) -> str:
    """pip takes one PEM file, and then trusts nothing else."""
    data = own.read_bytes()
    certificates = _PEM.findall(data.replace(b"\0", b"").decode("latin-1")) or [ssl.DER_cert_to_PEM_cert(data)]
    packages = sysconfig.get_path("purelib", "venv", {"base": str(ROOT / ".venv")})
    with suppress(OSError):  # before .venv has its pip, nothing is fetched
        certificates += _PEM.findall(Path(packages, "pip/_vendor/certifi/cacert.pem").read_text("utf-8"))
    return "\n".join(certificates)
