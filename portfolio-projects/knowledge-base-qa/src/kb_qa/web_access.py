"""A route is given the knowledge base as its caller sees it. The parameter's type says which role it takes."""

from typing import Annotated

from fastapi import Depends, Request

from evidencekit.hosting.access import Member, Viewer
from kb_qa.service import KnowledgeBase


def _to_view(user: Viewer, request: Request) -> KnowledgeBase:
    everyones: KnowledgeBase = request.app.state.kb
    return everyones.acting_for(user)


def _to_work_in(user: Member, request: Request) -> KnowledgeBase:
    return _to_view(user, request)


Viewing = Annotated[KnowledgeBase, Depends(_to_view)]
Working = Annotated[KnowledgeBase, Depends(_to_work_in)]
