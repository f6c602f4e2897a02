"""How a deep run shares out its budget, and what it is expected to cost."""

import math

from evidencekit.models.client import ModelClient
from research_assistant.domain.outline import Estimate, PlannedSection
from research_assistant.domain.request import Request
from research_assistant.research.context import RunContext

_FOR_RESEARCH = 0.5  # of the budget. The rest is for each researcher's last turn, and for writing.
_LARGEST_RESULT = 3000  # tokens. Each result is sent again in every later turn.
_RESULTS_IN_A_CONTEXT = 4
_SECTION_WORDS = 350
_FEWEST_WORDS = 60

# What a section is assumed to take: a guess. How long a model digs is not known beforehand.
_TURNS = 4
_INSTRUCTIONS = 1000  # tokens of each prompt
_WRITING_CALLS = 3  # a draft, its review and its revision
_REPLY = 400  # tokens
_OTHER_CALLS = 3  # the outline, the search for gaps and the summary


def result_tokens(context: int) -> int:
    """Return how much one tool's result may take."""
    return min(context // _RESULTS_IN_A_CONTEXT, _LARGEST_RESULT)


def section_words(request: Request, sections: int) -> int:
    """Return how long one section should be. The summary counts as one."""
    return max(_FEWEST_WORDS, request.words // (sections + 1)) if request.words else _SECTION_WORDS


def is_research_spent(run: RunContext) -> bool:
    """Say whether what is left of the budget is needed for writing."""
    by_tokens = run.usage.tokens / run.budget.hard_tokens
    by_money = (run.usage.cost or 0) / run.budget.money
    return max(by_tokens, by_money) >= _FOR_RESEARCH


async def estimate(outline: list[PlannedSection], run: RunContext, client: ModelClient) -> Estimate:
    """Estimate a whole run from its outline, at the strong model's price."""
    context = await client.context_size(strong=True)
    result = result_tokens(context)
    turns = min(_TURNS, run.request.limits.turns) or 1
    research = [_INSTRUCTIONS + turn * result for turn in range(1, turns + 1)]
    writing = _INSTRUCTIONS + result
    sections = len([section for section in outline if section.form != "keep"])
    prompts = [*research, *[writing] * _WRITING_CALLS] * sections + [writing] * _OTHER_CALLS
    sent = sum(min(prompt, context - _REPLY) for prompt in prompts)
    written = _REPLY * len(prompts)
    budget = run.budget
    return Estimate(
        model_calls=len(prompts),
        tokens=int(round(sent + written, -3)),
        most_tokens=None if math.isinf(budget.hard_tokens) else int(budget.hard_tokens),
        cost=budget.cost(client.strong, sent, written) if client.strong in budget.prices else None,
    )
