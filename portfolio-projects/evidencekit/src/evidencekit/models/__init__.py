"""Language models behind one small protocol, and the small models that run locally."""

from evidencekit.models.chat import ChatModel, Provider, Reply

__all__ = ["ChatModel", "Provider", "Reply"]
