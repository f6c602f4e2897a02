"""What form a broad request has. Only its wording is looked at, so one in other words is taken as a question."""

from dataclasses import dataclass

from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern

_SAVE = pattern("requests.save")
_INSTRUCTION = pattern("requests.instruction")
_NEWS = pattern("requests.news")
_ONE_FACT = pattern("requests.one_fact")
_STEPS = pattern("requests.steps")
_COMPARE = pattern("requests.compare")
_LIST_BREAK = pattern("requests.list_break")
_LONGEST = 300  # characters: a longer request tells a story, and has no simple form
_MOST_ASPECTS = 6


@dataclass(frozen=True)
class Sides:
    """Two things to compare, and on what."""

    first: str
    second: str
    aspects: list[str]


def file_asked_for(request: str) -> str:
    """Return the file that a request wants its report in, or ""."""
    named = _SAVE.search(request)
    return named[1] if named else ""


def subject_of(request: str) -> str:
    """Return a request without what it says about citing and saving."""
    subject = _INSTRUCTION.sub("", _SAVE.sub("", request)).strip()
    return subject if words(subject) else request


def asks_for_news(request: str) -> bool:
    """Say whether it asks what a release brought."""
    is_one_request = len(request) <= _LONGEST and request.count("?") + request.count("？") <= 1
    return is_one_request and bool(_NEWS.search(request)) and not _ONE_FACT.search(request)


def asks_for_steps(request: str) -> bool:
    """Say whether it asks how to do something."""
    return _STEPS.search(request) is not None


def sides_of(request: str) -> Sides | None:
    """Return what it asks to have compared, if anything."""
    bare = request.rstrip(".?。？ ")
    asked = _COMPARE.fullmatch(bare) if len(bare) <= _LONGEST and "?" not in bare and "？" not in bare else None
    if asked is None:
        return None
    first, second, *on = [group for group in asked.groups() if group is not None]
    if not words(first) - words(second) and not words(second) - words(first):
        return None
    aspects = [aspect.strip() for aspect in _LIST_BREAK.split("".join(on)) if words(aspect)]
    return Sides(first.removeprefix("the "), second.removeprefix("the "), aspects[:_MOST_ASPECTS])
