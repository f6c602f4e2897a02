"""Write your first layer: a limit on spending. Check it with `python run.py check gui/04`."""

from coursekit.mock import Model
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Observation
from gui_lessons.l04.agent import Layer


class TokenBudget(Layer):
    """Raise `Stop("over_budget")` before the next model call, once this run has used `limit` tokens or more.

    `observe` is called before each model call; within the budget, it returns the observation unchanged.
    `model.usage.tokens` counts all tokens, in and out, since the model was made. Only those used since the latest
    `start` belong to this run: one agent may do many runs. `Stop` is in gui_lessons.l04.agent.
    """

    def __init__(self, model: Model, limit: int) -> None:
        self.model, self.limit = model, limit

    def start(self, session: BrowserSession) -> None:
        """Called at the beginning of each run."""

    def observe(self, obs: Observation) -> Observation:
        raise NotImplementedError("write observe(), and have start() remember what it needs")
