"""The network's settings live in the environment, because that is where libraries and child processes look."""

import os
from collections.abc import Mapping
from urllib.parse import quote, unquote

PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy")
AUTHORITY_VARIABLES = ("ssl_cert_file", "requests_ca_bundle", "curl_ca_bundle")  # a company's set-up often sets one
NETWORK_VARIABLES = (*PROXY_VARIABLES, *AUTHORITY_VARIABLES, "no_proxy", "hf_endpoint", "contact_address")
_FOR_OTHER_PROGRAMS = ("hf_", "pip_")  # the hub's client, and pip when it fetches the model exporter
_NEAR = ("localhost", "127.0.0.1", "127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")


def proxy_address(written: str) -> str:
    """Return a proxy's address in the form that every library takes, and that has the proxy look names up."""
    whole = written.strip() if "://" in written else f"http://{written.strip()}"  # as curl reads it
    scheme, _, rest = whole.partition("://")
    scheme = scheme.lower()
    if scheme in ("socks", "socks5"):
        scheme = "socks5h"
    credentials, at, place = rest.rpartition("@")
    escaped = [quote(unquote(part), safe="", errors="replace") for part in credentials.split(":", 1)]  # DOMAIN\user
    return f"{scheme}://{':'.join(escaped)}{at}{place.rstrip('/')}"


def variable(name: str) -> str:
    """Return a variable that may be spelled in either case. Lower case wins, as it does in curl."""
    return os.environ.get(name.lower()) or os.environ.get(name.upper(), "")


def adopt_network_settings(from_file: Mapping[str, str]) -> None:
    """Add what `.env` says of the network to the environment, which wins, and put the proxies in one form."""
    for name, value in from_file.items():
        is_wanted = name in NETWORK_VARIABLES or name.startswith(_FOR_OTHER_PROGRAMS)
        if is_wanted and not variable(name):
            os.environ[name.upper()] = value
    given = [name for name in PROXY_VARIABLES if variable(name)]
    for name in given:
        _set_in_both_cases(name, proxy_address(variable(name)))
    if given and variable("no_proxy").strip() != "*":
        _set_in_both_cases("no_proxy", ",".join(dict.fromkeys([*unproxied_hosts(), *_NEAR])))


def unproxied_hosts() -> list[str]:
    """Return NO_PROXY's entries. Windows parts them with semicolons, and writes *.example.org."""
    entries = variable("no_proxy").replace(";", " ").replace(",", " ").split()
    return [entry.removeprefix("*.") for entry in entries]


def _set_in_both_cases(name: str, value: str) -> None:
    os.environ[name.lower()] = value
    os.environ[name.upper()] = value
