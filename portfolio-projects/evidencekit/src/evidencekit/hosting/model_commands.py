"""The `models` command, which both products have."""

from argparse import Namespace
from typing import Any

from evidencekit.core.settings import SharedSettings
from evidencekit.hosting.terminal import err, out_json, out_table
from evidencekit.models.local.models import LocalModels, local_models


def models_command(arguments: Namespace) -> int:
    """List the local models, or download them. Exit with 1 if a download fails."""
    models = local_models(SharedSettings.load(), err)
    if models is None:
        err("Local models are off (LOCAL_MODELS=off).")
    elif arguments.action == "download":
        download_all(models)
    rows = describe_models(models) if models else []
    if arguments.json:
        out_json(rows)
    elif rows:
        out_table(["Job", "Model", "Download, MB", "State"], [list(row.values()) for row in rows])
    return 1 if models and models.problems else 0


def download_all(models: LocalModels) -> None:
    """Fetch every model that is not ready, and say which of them could not be had."""
    models.cache.hub.try_again()
    for spec, job in models.wanted().items():
        if models.cache.state(spec) != "ready":
            models.for_job(job, english=models.spec_for(job, english=True) == spec)
    for problem in models.problems:
        err(f"Could not prepare {problem}")


def describe_models(models: LocalModels) -> list[dict[str, Any]]:
    """Return each model that the settings can call for, and whether it is here."""
    return [
        {"job": job, "model": spec.repository, "megabytes": spec.megabytes or "?", "state": models.cache.state(spec)}
        for spec, job in models.wanted().items()
    ]
