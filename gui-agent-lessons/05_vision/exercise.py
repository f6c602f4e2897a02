"""Pay for a screenshot only where the text is not enough. Check it with `python run.py check gui/05`."""

from gui_lessons.l02.observation import Observation


def needs_picture(obs: Observation) -> bool:
    """Say whether this page has a canvas, a control with no name, or two controls that the text cannot tell apart.

    Two controls are alike when they have the same role and name, unless both are links to the same address:
    then it does not matter which is clicked. A disabled control cannot be chosen, and does not count at all.
    A canvas has the role "canvas", and a disabled control has `state["disabled"]` set to True.
    """
    raise NotImplementedError("write needs_picture(): look at the role, name, href and state of obs.elements.values()")
