import itertools

QUESTION = "Which port does the Lantern daemon listen on?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"
NEVER = '{"verdict": "revise", "feedback": "Again."}'


def test_a_reviewer_that_never_passes_is_a_loop(ask, docs, model, setenv):
    setenv(MAX_REVIEWS=20)
    mock = model(review=NEVER)
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and "loop" in result["markdown"] and len(mock.asked("review")) == 2


def test_the_step_budget_stops_a_run_that_never_repeats_itself(ask, docs, model, setenv):
    setenv(MAX_REVIEWS=20, MAX_STEPS=10)
    drafts = itertools.count(1)
    model(review=NEVER, write=lambda _: f"The {'Lantern ' * next(drafts)}daemon listens on port 7421 [1].")
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and "step budget" in result["markdown"] and 2 < next(drafts) <= 5


def test_the_soft_limit_switches_to_the_fast_model(ask, docs, model, setenv):
    setenv(SOFT_TOKEN_LIMIT=50)
    mock = model()
    assert ask(QUESTION, "--source", docs)["status"] == "complete"
    assert {prompt.model for prompt in mock.prompts} == {"fast"}


def test_parallel_branches_cannot_overshoot_the_hard_limit(ask, docs, model, setenv):
    setenv(HARD_TOKEN_LIMIT=2500)
    mock = model(read='{"relevant": [1]}' + " " * 3400)  # each reading uses nearly all the tokens that it may
    result = ask(THREE, "--source", docs)
    assert 1000 < mock.usage.tokens <= 2500
    assert result["status"] == "partial" and "budget" in result["markdown"] and "7421" in result["markdown"]


def test_money_is_counted_and_limited(ask, docs, model, setenv):
    mock = model()
    setenv(MODEL_PRICES="strong=1000/1000,fast=1000/1000")
    assert round(ask(QUESTION, "--source", docs)["usage"]["cost"] * 1000) == mock.usage.tokens
    setenv(MAX_RUN_COST=1.4)
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and 0 < result["usage"]["cost"] <= 1.4


def test_show_adds_the_trace_up_by_node(ask, docs, model):
    mock = model()
    summary = ask("show", ask(THREE, "--source", docs)["run_id"])["summary"]
    assert summary["tokens"] == mock.usage.tokens and summary["nodes"]["researcher"]["model_calls"] == 3
