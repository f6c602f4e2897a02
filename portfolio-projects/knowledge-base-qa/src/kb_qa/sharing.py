"""Collections and conversations as things to share."""

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.team.rights import Rights
from evidencekit.team.roles import User
from evidencekit.team.shares import Thing
from kb_qa.service import KnowledgeBase


def own_thing(kb: KnowledgeBase, user: User, kind: str, name: str) -> Thing:
    """Return a collection or a conversation of the user's own."""
    store = kb.acting_for(user).store
    if kind == "conversation":
        return Thing(kind, name, store.conversation(name, callers_of(user))[0].question)
    if kind != "collection":
        raise UsageError("a collection or a conversation can be shared, and nothing else")
    if name not in store.collections():
        raise NotFoundError(f"there is no collection named {name}")
    return Thing(kind, name, name)


def callers_of(user: User) -> list[str] | None:
    """Keys all act for the operator, but each has its own conversations. None stands for all of the owner's."""
    return [user.name] if user.name.startswith("key ") else None


def holding_conversation(kb: KnowledgeBase, conversation: str) -> KnowledgeBase | None:
    """Return the knowledge base of whoever has shared a conversation with this one's user, if anyone has."""
    shares = kb.team.shares.received(kb.user, "conversation", conversation)
    return kb.acting_for(shares[0].giver) if shares else None


def cited_source(kb: KnowledgeBase, answer_id: str, number: int) -> tuple[Evidence, str]:
    """Return a source of an answer, and its document's text. The answer may be in a conversation that was shared."""
    for share in kb.team.shares.received(kb.user, "conversation"):
        theirs = kb.acting_for(share.giver)
        if theirs.store.conversation_of(answer_id) == share.thing.name:
            item, _ = theirs.cited(answer_id, number)
            is_the_givers = kb.shelf.reach.owner_of(item.url) == share.giver.id  # or it was not theirs to pass on
            return item, (theirs if is_the_givers else kb).current_text(item.url, item.sha256)
    return kb.cited(answer_id, number)


def ingested_folders(kb: KnowledgeBase) -> Rights:
    """Return what an admin can open to a role: all that the operator has ingested, and the operator's uploads."""
    roots = [root for root in kb.store.roots() if not kb.files.is_upload(root)]
    return Rights(tuple(map(str, [*roots, kb.files.folder_of("")])))
