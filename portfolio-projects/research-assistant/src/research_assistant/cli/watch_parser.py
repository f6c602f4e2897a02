"""The commands and flags of `watch`, `inbox` and `daemon`."""

import argparse
from argparse import ArgumentParser
from typing import Any

from evidencekit.hosting.arguments import add_command

OPINIONS = ("not-important", "should-have-told", "undo")
_TARGET_HELP = "a page, feed, API, file or folder; or github:OWNER/NAME, pypi:NAME, npm:NAME, cargo:NAME, arxiv:QUERY"
_WHEN_HELP = 'what to be told of, in plain words or as a rule: "the price falls below 200", "back in stock"'


def handled_by(commands: Any, name: str, handler: str, summary: str, *, json: bool = True) -> ArgumentParser:
    """Add a command whose handler is named as "module:function", inside this package."""
    parser = add_command(commands, name, summary, json=json)
    parser.set_defaults(handler=handler)
    return parser


def _source_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--when", metavar="CONDITION", help=_WHEN_HELP)
    add("--kind", choices=["auto", "page", "feed", "json", "search"], help="with search, the target is a query")
    add("--selector", metavar="CSS", help="watch only this part of a page")
    add("--browser", action=argparse.BooleanOptionalAction, help="render the page in a browser")


def _watch_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    every = 'an interval such as 30m or 1d, or a cron expression such as "0 9 * * 1-5" (default: 6h)'
    add("--topic", help="what you care about; changes are graded against it. A preset or --when can stand in")
    add("--every", "--cron", help=every)
    _source_options(parser)
    add("--ignore", action="append", metavar="REGEX", help="text that is noise; repeatable")
    add("--tag", action="append", dest="tags", metavar="TAG", help="repeatable")
    add("--agency", choices=["tell", "propose", "act"], help="on a major change: only tell, propose the action, or act")
    add("--action", metavar="FOLDER_OR_URL", help="where the action publishes the report")


def _setting_up(verbs: Any) -> None:
    add = handled_by(verbs, "add", "watch_setup:add", "watch a page, feed, API, file, folder or search")
    add.add_argument("target", metavar="URL_OR_PATH", help=_TARGET_HELP)
    add.add_argument("--name", help="needed unless the target is a preset")
    add.add_argument("--feed", action="store_true", help="find the page's feed, and watch that")
    _watch_options(add)

    edit = handled_by(verbs, "edit", "watch_setup:edit", "change a watch")
    edit.add_argument("name")
    edit.add_argument("--target", metavar="URL_OR_PATH")
    _watch_options(edit)

    preview = handled_by(verbs, "preview", "watch_setup:preview", "show what a watch would compare, and add nothing")
    preview.add_argument("target", metavar="URL_OR_PATH")
    _source_options(preview)

    keep = handled_by(verbs, "keep", "watch_setup:keep_report", "keep a finished report up to date")
    keep.add_argument("run")
    keep.add_argument("--every", default="1d", help="how often its sources are looked at (default: 1d)")

    summary = "add the watches of an OPML file, changedetection.io's backup or data folder, or urlwatch's urls.yaml"
    handled_by(verbs, "import", "watch_setup:import_watches", summary).add_argument("file")
    export = handled_by(verbs, "export", "watch_setup:export", "write the watches as OPML", json=False)
    export.add_argument("file", nargs="?")


def _managing(verbs: Any) -> None:
    listing = handled_by(verbs, "list", "watching:listing", "list watches, with their health")
    for verb in ("pause", "resume", "remove"):
        handled_by(verbs, verb, "watching:manage", f"{verb} a watch").add_argument("name")
    summary = "take what the source shows next as its baseline, even if it looks like an error"
    handled_by(verbs, "reset", "watching:manage", summary).add_argument("name")
    check = handled_by(verbs, "check", "watching:check", "run a shift now, due or not")
    check.add_argument("name", nargs="?")
    for parser in (listing, check):
        parser.add_argument("--tag", help="only the watches with this tag")


def _looking_back(verbs: Any) -> None:
    history = handled_by(verbs, "history", "watch_review:history", "the last 100 shifts")
    history.add_argument("name", nargs="?")
    history.add_argument("--shift", type=int, metavar="N", help="list this shift's changes, each with its verdict")
    handled_by(verbs, "report", "watching:report", "the living report of a watch's topic").add_argument("name")
    handled_by(verbs, "values", "watch_review:values", "prices and other values over time").add_argument("name")
    handled_by(verbs, "versions", "watch_review:versions", "the versions that are kept").add_argument("name")

    diff = handled_by(verbs, "diff", "watch_review:diff", "any two versions side by side")
    diff.add_argument("name")
    diff.add_argument("old", nargs="?", type=int, help="default: the one before")
    diff.add_argument("new", nargs="?", type=int, help="default: the latest")
    diff.add_argument("--whole", action="store_true", help="show what is unchanged too")

    feedback = handled_by(verbs, "feedback", "watch_review:feedback", "list your opinions, or give one of a shift")
    feedback.add_argument("name")
    feedback.add_argument("opinion", nargs="?", choices=OPINIONS)
    feedback.add_argument("shift", nargs="?", type=int, help="its number in `watch history`")
    feedback.add_argument("--change", type=int, metavar="N", help="only this one of its changes")


def add_watches(commands: Any) -> None:
    """Add `watch` and its verbs."""
    watch = commands.add_parser("watch", help="add, check and manage watches")
    verbs = watch.add_subparsers(dest="verb", required=True)
    for add_group in (_setting_up, _managing, _looking_back):
        add_group(verbs)


def add_resident(commands: Any) -> None:
    """Add `inbox` and `daemon`."""
    inbox = handled_by(
        commands, "inbox", "watching:inbox", "list messages, mark them read, give an opinion of one, or send a test"
    )
    inbox.add_argument("action", nargs="?", choices=["list", "read", "test", *OPINIONS], default="list")
    inbox.add_argument("ids", nargs="*", type=int, metavar="ID", help="of the items (for read, the default is all)")
    inbox.add_argument("--channel", choices=["notify", "digest", "alert", "approval", "proposal"])
    inbox.add_argument("--unread", action="store_true")

    daemon = handled_by(commands, "daemon", "watching:daemon", "run the resident loop")
    daemon.add_argument(
        "action", nargs="?", choices=["run", "status"], default="run", help="status exits 1 unless it is healthy"
    )
