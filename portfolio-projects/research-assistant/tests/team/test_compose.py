"""The images are never started by the tests. These hold the files to what the programs really take."""

import re

import yaml

from coursekit.needs import locked
from coursekit.paths import ROOT
from kb_qa import cli as kb_cli
from kb_qa.config import Settings as KbSettings
from research_assistant.cli import parser
from research_assistant.config import Settings


def test_the_compose_file_uses_real_commands_and_settings_and_outwaits_a_drain():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text("utf-8"))["services"]
    parsers = {"research-assistant": parser.build()[0], "kb-qa": kb_cli.build()[0]}
    settings = {*Settings.model_fields, *KbSettings.model_fields}
    ours = [service for service in services.values() if "build" in service]
    assert len(ours) == 3
    for service in ours:
        program, *arguments = service["command"]
        assert parsers[program].parse_args(arguments).command in ("serve", "worker")
        assert {name.lower() for name in service["environment"]} <= settings
        assert int(service["stop_grace_period"].removesuffix("s")) > Settings().drain_seconds


def test_the_image_installs_every_locked_package_that_a_server_needs():
    (pattern,) = re.findall(r"grep -E '(.*)' requirements.lock", (ROOT / "Dockerfile").read_text("utf-8"))
    lines = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
    chosen = {line.partition("  #")[0] for line in lines if re.search(pattern, line)}
    assert {pin for pin, groups in locked() if groups & {"base", "web", "postgres", "mcp"}} <= chosen
    assert not any(pin.startswith("pytest") or pin.startswith("#") for pin in chosen)
