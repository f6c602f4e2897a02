"""`doctor` and `models`."""

from argparse import Namespace

from evidencekit.hosting.model_commands import models_command
from evidencekit.hosting.terminal import out_json, out_table
from research_assistant.services.doctor import diagnose
from research_assistant.services.research import ResearchService


def doctor(arguments: Namespace) -> int:
    """Show what is configured, and what is missing."""
    with ResearchService() as service:
        found = diagnose(service.settings, service.history.orphans())
    if arguments.json:
        out_json(found)
    else:
        out_table(["Part", "State"], found.items())
    return 0


def models(arguments: Namespace) -> int:
    """List or download the local models."""
    return models_command(arguments)
