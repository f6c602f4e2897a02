"""What a lesson's `check_exercise` is written with: steps, seeded cases, and failures that show the case.

with step("Add up the lengths of the contents."):
    for dice in cases(30):
        words = random_words(dice)
        expect(module.size, words, gives=len("".join(words)))
"""

import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_LONGEST_SHOWN = 1500  # characters of one value


@dataclass
class WrongAnswerError(AssertionError):
    """One case that the learner's code got wrong."""

    given: str
    expected: str
    came: str
    hint: str = ""

    def __str__(self) -> str:
        parts = {"Input": self.given, "Expected": self.expected, "Got": self.came}
        return "\n".join(f"{name + ':':<10}{_shown(value)}" for name, value in parts.items())


def _shown(value: str) -> str:
    if len(value) > _LONGEST_SHOWN:
        value = value[:_LONGEST_SHOWN] + " ..."
    return value.replace("\n", "\n" + " " * 10)


@contextmanager
def step(hint: str) -> Iterator[None]:
    """One rule of the exercise. `--hint` shows the hint of the first step that fails, so put the easiest first."""
    try:
        yield
    except WrongAnswerError as wrong:
        wrong.hint = wrong.hint or hint
        raise


def cases(count: int) -> Iterator[random.Random]:
    """Yield one seeded generator for each case, so that a failure can be repeated."""
    for seed in range(count):
        yield random.Random(seed)


@dataclass
class Comparison:
    """Call it with what the learner's code gave. Where `==` is not the test, say whether that is `accepted`."""

    given: str
    expected: object
    was_made: bool = False

    def __call__(self, came: object, accepted: bool | None = None) -> None:
        self.was_made = True
        if accepted is None and came != self.expected:
            raise WrongAnswerError(self.given, repr(self.expected), repr(came))
        if accepted is not None and not accepted:
            raise WrongAnswerError(self.given, str(self.expected), repr(came))


@contextmanager
def case(given: str, expected: object) -> Iterator[Comparison]:
    """One case that takes more than a call. Whatever the learner's code raises inside it is what came."""
    comparison = Comparison(given, expected)
    try:
        yield comparison
    except WrongAnswerError:
        raise
    except Exception as error:  # a boundary: the learner's code may do anything
        raise WrongAnswerError(given, repr(expected), describe(error)) from error
    if not comparison.was_made:
        raise RuntimeError(f"this case compared nothing: {given}")


def expect(function: Callable[..., Any], /, *arguments: object, gives: object, **named: object) -> None:
    """Call a function, which must return `gives` and leave its arguments as they were."""
    call = _as_call(function, arguments, named)
    with case(call, gives) as compare:
        compare(function(*arguments, **named))
    afterwards = _as_call(function, arguments, named)
    if afterwards != call:
        hint = "The caller still needs what it passed in. Work on a copy."
        raise WrongAnswerError(call, "the arguments as they were", afterwards, hint)


def _as_call(function: Callable[..., Any], arguments: tuple[object, ...], named: dict[str, object]) -> str:
    shown = [getattr(argument, "__name__", None) or repr(argument) for argument in arguments]
    shown += [f"{name}={value!r}" for name, value in named.items()]
    return f"{function.__name__}({', '.join(shown)})"


def describe(error: BaseException) -> str:
    """Name an error, with the line of exercise.py that it came from."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename.endswith("exercise.py")]
    where = f" (line {lines[-1]})" if lines else ""
    return f"{type(error).__name__}: {error}{where}"
