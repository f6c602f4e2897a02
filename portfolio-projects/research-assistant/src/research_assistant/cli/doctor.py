"""`doctor` and `models`."""

import asyncio
from argparse import Namespace

from evidencekit.hosting.model_commands import models_command
from evidencekit.hosting.terminal import err, out_json, out_table
from research_assistant.config import Settings
from research_assistant.services.doctor import diagnose, examine_database
from research_assistant.services.trials import run_trials, trials_for


def doctor(arguments: Namespace) -> int:
    """Show what is configured, and try each part."""
    settings = Settings.load()
    database = examine_database(settings)
    found = {**diagnose(settings, database.orphans), "database": database.state}
    trials = {} if getattr(arguments, "offline", False) else trials_for(settings)
    if trials:
        err(f"Trying: {', '.join(trials)}")
    outcomes = asyncio.run(run_trials(trials, settings))
    for outcome in outcomes:
        found[f"tried {outcome.part}"] = str(outcome)
    if arguments.json:
        out_json(found)
    else:
        out_table(["Part", "State"], found.items())
    has_failed = not database.works or not all(outcome.works for outcome in outcomes)
    return 1 if has_failed and getattr(arguments, "strict", False) else 0


def models(arguments: Namespace) -> int:
    """List or download the local models."""
    return models_command(arguments)
