"""The offered names."""

from evidencekit.core.outcomes import UsageError
from kb_qa.config import Settings
from kb_qa.records import Answer, Ingested, Sentence
from kb_qa.service import KnowledgeBase

__all__ = ["Answer", "Ingested", "KnowledgeBase", "Sentence", "Settings", "UsageError"]
