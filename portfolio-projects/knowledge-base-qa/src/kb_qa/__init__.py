"""Answers from your own documents, with the page that they came from."""

from evidencekit.core.forwarding import forward_released_names

__version__ = "1.0.0"

forward_released_names(__name__)
