"""The command line. The service is imported only when a command runs, so that --help is instant."""

import argparse
import sys
from collections.abc import Sequence

from evidencekit.hosting.terminal import run_command
from kb_qa import __version__


def build() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        "kb-qa",
        description="Answers from your own documents, with the page that they came from.",
        epilog="Exit codes: 0 done, 1 nothing could be read, 2 a wrong call or setting, 3 the documents do not say.",
    )
    parser.add_argument("--version", action="version", version=f"kb-qa {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, json: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        if json:
            added.add_argument("--json", action="store_true", help="print exactly one JSON value")
        return added

    add = command("ingest", "read new and changed files, and drop deleted ones").add_argument
    add("paths", nargs="*", metavar="PATH", help="default: everything ingested before")
    add("--reindex", action="store_true", help="embed everything again, after a change of model")
    add = command("ask", "a cited, checked answer").add_argument
    add("question")
    add("--follow-up", metavar="ID", help="the answer that this question follows")
    add = command("search", "the passages that match best").add_argument
    add("question", nargs="?")
    add("--batch", metavar="FILE", help="one question a line")
    add("--top", type=int, default=5, help="default: 5")
    command("documents", "list the files, with what could not be read")
    command("forget", "take a file or folder out of the knowledge base").add_argument("path")
    command("eval", "score your own questions").add_argument(
        "file", help="JSON lines, CSV or XLSX: question, answer, source, page"
    )
    add = command("keys", "manage the server's API keys").add_argument
    add("action", choices=["add", "list", "revoke"])
    add("name", nargs="?")
    add("--per-minute", type=int, help="this key's rate limit")
    command("feedback", "list what people said of answers")
    add = command("serve", "the page and its HTTP API", False).add_argument
    add("--host", default="127.0.0.1", help="any address but loopback needs an API key")
    add("--port", type=int, default=8001, help="default: 8001; 0 picks a free one")
    command("mcp", "an MCP server on standard input and output", False)
    return parser, dict(commands.choices)


def main(argv: Sequence[str] | None = None) -> int:
    def command() -> int:
        arguments = build()[0].parse_args(argv)
        from kb_qa.commands import run

        return run(arguments)

    return run_command("kb-qa", command)


if __name__ == "__main__":
    sys.exit(main())
