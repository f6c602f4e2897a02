"""Mend a history that was interrupted during a tool call. One answer to exercise.py."""

from coursekit.mock import Message

INTERRUPTED = "Error: interrupted. The call may or may not have run."


def repair(messages: list[Message]) -> list[Message]:
    """Give every tool call a result, so that a server will accept the history again.

    An assistant message may have `tool_calls`: a list of calls, each with an "id". The key may also be absent or
    None. The results follow it directly, in any order, as messages with the role "tool" and a "tool_call_id".
    For each call that has no result, add {"role": "tool", "tool_call_id": ITS_ID, "content": INTERRUPTED}.
    Add these in the order of the calls, after the results that do exist and before whatever comes next.
    Any assistant message may have been interrupted, and a later one may use an id again.
    Return a new list, and do not change the one that you are given.
    """
    repaired: list[Message] = []
    waiting: list[str] = []  # the ids of the latest calls that have no result yet
    for message in messages:
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
        else:
            repaired += interrupted(waiting)
            calls = message.get("tool_calls") or []
            waiting = [call["id"] for call in calls]
        repaired.append(message)
    return repaired + interrupted(waiting)


def interrupted(call_ids: list[str]) -> list[Message]:
    return [{"role": "tool", "tool_call_id": call_id, "content": INTERRUPTED} for call_id in call_ids]
