"""The lowest layer: evidence, outcomes, time, files, settings, databases and registries."""
