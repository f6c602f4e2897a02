"""The command line. Commands are imported only when run, so that --help is instant."""

import importlib
import sys
from collections.abc import Sequence

from evidencekit.hosting.terminal import run_command
from research_assistant.cli.parser import parse


def main(argv: Sequence[str] | None = None) -> int:
    def command() -> int:
        arguments = parse(list(sys.argv[1:] if argv is None else argv))
        module, _, name = arguments.handler.partition(":")
        return int(getattr(importlib.import_module(f"research_assistant.cli.{module}"), name)(arguments))

    return run_command("research-assistant", command)
