"""Mend a history that was interrupted during a tool call. Check it with `python run.py check scratch/02`."""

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
    raise NotImplementedError("write repair(): walk the messages, and keep a list of the ids that still wait")
