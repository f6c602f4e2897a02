"""`login`: pages that the user must sign in to read. A secret is never an argument, which the shell would keep."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from evidencekit.hosting.terminal import ask, err, out_either, out_json, out_table
from evidencekit.net.logins import Login
from research_assistant.config import Settings
from research_assistant.services import logins
from research_assistant.services.wiring.network import login_file


def add(arguments: Namespace) -> int:
    """Keep a login for one site."""
    settings = Settings.load()
    origin = logins.site_of(arguments.site)
    parts = [logins.with_header(origin, name, ask("The header's value: ", secret=True)) for name in arguments.header]
    if arguments.state:
        parts.append(logins.from_state_file(origin, Path(arguments.state)))
    if not parts:
        parts.append(logins.from_browser(origin, settings, lambda: ask("Sign in, then press Enter here. ")))
    login = logins.joined(origin, parts, arguments.share)
    login_file(settings).put(login)
    if origin.startswith("http://"):
        err("! This site is plain http, so the login will travel unencrypted.")
    out_either(arguments.json, _described(login), f"Saved the login for {origin}.")
    return 0


def listing(arguments: Namespace) -> int:
    """List the sites, with the names of what is sent to each."""
    rows = [_described(login) for login in login_file(Settings.load()).all()]
    if arguments.json:
        out_json(rows)
        return 0
    cells = [[row["site"], ", ".join(row["headers"]), ", ".join(row["cookies"]), row["shared"]] for row in rows]
    out_table(["Site", "Headers", "Cookies", "Shared"], cells)
    return 0


def remove(arguments: Namespace) -> int:
    """Forget a site's login."""
    origin = logins.site_of(arguments.site)
    login_file(Settings.load()).remove(origin)
    out_either(arguments.json, {"removed": origin}, f"Removed the login for {origin}.")
    return 0


def _described(login: Login) -> dict[str, Any]:
    cookies = [cookie.name for cookie in login.cookies]
    return {"site": login.origin, "headers": list(login.headers), "cookies": cookies, "shared": login.is_shared}
