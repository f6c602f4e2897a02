"""The offered names."""

from evidencekit.core.outcomes import UsageError
from kb_qa.config import Settings
from kb_qa.records import Answer, Calculation, Ingested, Scope, Sentence
from kb_qa.service import KnowledgeBase

__all__ = ["Answer", "Calculation", "Ingested", "KnowledgeBase", "Scope", "Sentence", "Settings", "UsageError"]
