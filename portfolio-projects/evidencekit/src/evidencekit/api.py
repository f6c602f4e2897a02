"""The offered names: what a reader, a provider or a source is written against."""

from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.verdicts import Case, Judgement, Verifier
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, NotFoundError, UnreadableError, UsageError
from evidencekit.core.settings import SharedSettings
from evidencekit.documents import read_file
from evidencekit.documents.formats import RawFile, Reader
from evidencekit.documents.model import Block, Document
from evidencekit.models.chat import ChatModel, Message, Provider, Reply

__all__ = [
    "Block",
    "Case",
    "ChatModel",
    "Document",
    "Evidence",
    "Failure",
    "Judgement",
    "Message",
    "NotFoundError",
    "Provider",
    "RawFile",
    "Reader",
    "Reply",
    "SharedSettings",
    "SubQuestion",
    "UnreadableError",
    "UsageError",
    "Verifier",
    "read_file",
]
