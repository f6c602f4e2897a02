"""Cited research whose every claim can be checked."""

from evidencekit.core.forwarding import forward_released_names

__version__ = "1.0.0"

forward_released_names(__name__)
