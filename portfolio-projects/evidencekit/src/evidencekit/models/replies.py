"""Getting the answer out of what a model really writes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel

M = TypeVar("M", bound=BaseModel)
_THINKING = re.compile(r"\A(?:.*</(?:think|thinking|reasoning)>|\s*<(?:think|thinking|reasoning)>.*)", re.S | re.I)
_MOST_OPENINGS = 50
_FENCED = re.compile(r"\A```(?:markdown|md)?\n(.*)\n```\Z", re.S)


def answer_of(reply: str) -> str:
    """Return the reply without its reasoning block, or a fence around all of it."""
    text = _THINKING.sub("", reply).strip()
    fenced = _FENCED.match(text)
    return fenced[1] if fenced else text


def has_thinking(reply: str) -> bool:
    """Say whether a reply opens with a reasoning block, finished or not."""
    return _THINKING.match(reply) is not None


def first_json(reply: str, shape: type[M]) -> M | None:
    """Return the first object of the right shape. Whatever follows it, such as an imagined result, is discarded."""
    return next(json_objects(reply, shape), None)


def json_objects(reply: str, shape: type[M]) -> Iterator[M]:
    """Yield each object of the right shape that stands in a reply."""
    text = answer_of(reply)
    decoder = json.JSONDecoder(strict=False)
    openings = [at for at, character in enumerate(text) if character == "{"]
    read_to = 0
    for start in openings[:_MOST_OPENINGS]:
        if start < read_to:
            continue
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, start)
            yield shape.model_validate(value)
            read_to = end
