"""Loaded into every test process: looking up or connecting to anything but loopback fails at once.

The modules that HIDDEN_MODULES names cannot be imported, as if they were not installed.
"""

import os
import socket
import sys
from typing import Any


def _guard(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    name = host.decode() if isinstance(host, bytes) else str(host or "localhost")
    if not (name.startswith(("127.", "::ffff:127.")) or name in ("localhost", "::1")):
        raise socket.gaierror(f"tests stay on loopback, so {name} is not reachable")


sys.addaudithook(_guard)
for _name in filter(None, os.environ.get("HIDDEN_MODULES", "").split(",")):
    sys.modules[_name] = None  # type: ignore[assignment]
