"""What the two command lines' parsers have in common."""

import argparse
from argparse import ArgumentParser
from typing import Any


def add_verbose(parser: ArgumentParser, default: object = False) -> None:
    """Let a parser take --verbose."""
    parser.add_argument("--verbose", action="store_true", default=default, help="log each step, with tracebacks")


def add_command(commands: Any, name: str, summary: str, *, json: bool = True) -> ArgumentParser:
    """Add a command to the result of `add_subparsers`. It takes --verbose and, unless told not to, --json."""
    parser: ArgumentParser = commands.add_parser(name, help=summary, description=summary)
    if json:
        parser.add_argument("--json", action="store_true", help="print exactly one JSON value")
    add_verbose(parser, argparse.SUPPRESS)  # it may also have been given before the command
    return parser


def add_mcp_options(parser: ArgumentParser) -> None:
    """Add what both `mcp` commands take."""
    parser.add_argument("--print-config", action="store_true", help="print what to paste into an MCP host, and stop")
    parser.add_argument("--directory", metavar="FOLDER", help="work here, and read the .env that is here")


def add_models_command(commands: Any) -> ArgumentParser:
    """Add the `models` command."""
    parser = add_command(commands, "models", "list the local models, or download them ahead of need")
    parser.add_argument("action", nargs="?", choices=["list", "download"], default="list")
    return parser
