"""Tell the model what its last action changed. Check it with `python run.py check gui/02`."""

from gui_lessons.l02.observation import Element, Observation


def new_controls(before: Observation, after: Observation) -> list[Element]:
    """Return the elements of `after` that were not in `before`, in page order.

    Numbers are handed out afresh each time, so they say nothing about identity; use `Element.label`,
    which is the role and the name. `Observation.elements` maps each number to its Element, in page order.
    A control whose state changed is not new. If two had a label before and three have it now, the last is new.
    """
    raise NotImplementedError("write new_controls(): count the labels in `before`, then walk through `after`")
