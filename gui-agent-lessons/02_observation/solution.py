"""Tell the model what its last action changed. One answer to exercise.py."""

from collections import Counter

from gui_lessons.l02.observation import Element, Observation


def new_controls(before: Observation, after: Observation) -> list[Element]:
    """Return the elements of `after` that were not in `before`, in page order.

    Numbers are handed out afresh each time, so they say nothing about identity; use `Element.label`,
    which is the role and the name. `Observation.elements` maps each number to its Element, in page order.
    A control whose state changed is not new. If two had a label before and three have it now, the last is new.
    """
    unmatched = Counter(element.label for element in before.elements.values())
    new = []
    for element in after.elements.values():
        if unmatched[element.label] > 0:
            unmatched[element.label] -= 1
        else:
            new.append(element)
    return new
