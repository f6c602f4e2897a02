"""main.py and a lesson's --real, against what hosted providers do beside the protocol."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from coursekit.mock import CHAT_PATH, MockModel, tool_call
from coursekit.pages import PageServer, in_turn, json_reply

LESSON = Path(__file__).parent.parent / "03_agent_loop" / "code.py"


@pytest.fixture(params=["main.py", "lesson"])
def run(request, main):
    """Runs one of the two against a route, and gives the process and the bodies that it sent."""

    def against(route, **settings):
        with PageServer({CHAT_PATH: route}) as server:
            if request.param == "main.py":
                done = main("Say hello", model_url=server.url, **settings)
            else:
                environment = {**os.environ, "OPENAI_BASE_URL": f"{server.url}/v1", "LLM_MODEL": "m", **settings}
                command = [sys.executable, str(LESSON), "--real"]
                done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
        assert "Traceback" not in done.stderr
        return done, [sent.json() for sent in server.log]

    return against


def hello():
    return MockModel(lambda _: "Hello.")


def refusal(message, status=400, **fields):
    return json_reply({"error": {"message": message, **fields}}, status)


def test_openais_reasoning_models_are_sent_neither_field_that_they_refuse(run):
    model = hello()

    def route(request):
        if "max_tokens" in request.json():
            return refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        if "temperature" in request.json():
            return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
        return model.route(request)

    done, _ = run(route)
    assert model.prompts and "400" not in done.stderr


def test_a_model_that_thinks_its_limit_away_is_asked_without_one(run):
    model = hello()
    cut_off = json_reply({"choices": [{"message": {"reasoning_content": "Let me see"}, "finish_reason": "length"}]})
    _, sent = run(lambda request: cut_off if "max_tokens" in request.json() else model.route(request))
    assert model.prompts and sent[0]["messages"] == sent[1]["messages"]


def test_extra_fields_are_sent(run):
    _, sent = run(hello().route, LLM_EXTRA_BODY='{"enable_thinking": false}')
    assert {body["enable_thinking"] for body in sent} == {False}
    done, sent = run(hello().route, LLM_EXTRA_BODY="thinking=off")
    assert done.returncode and not sent and "LLM_EXTRA_BODY" in done.stderr


def test_an_error_inside_a_200_is_named(run):
    done, _ = run(refusal("Add credits", 200, code=402))
    assert done.returncode and "402" in done.stderr and "Add credits" in done.stderr


def test_reasoning_and_signatures_go_back_with_a_tool_call(run):
    asked = {**tool_call("no_such_tool"), "reasoning_content": "I should look."}
    signature = {"google": {"thought_signature": "c2ln"}}
    asked["tool_calls"][0]["extra_content"] = signature
    _, sent = run(MockModel(lambda prompt: "Done." if prompt.said_by("tool") else asked).route)
    returned = next(message for body in sent for message in body["messages"] if "tool_calls" in message)
    assert returned["reasoning_content"] == "I should look."
    assert returned["tool_calls"][0]["extra_content"] == signature


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (refusal("Flagged", 403, metadata={"flagged_input": "…"}), "moderation"),
        (refusal("No such model", code="1211"), "has no model"),
        (refusal("Used up", 429, code="1310"), "quota"),
    ],
)
def test_main_names_a_final_refusal_and_asks_no_more(main, reply, cause):
    with PageServer({CHAT_PATH: reply}) as server:
        done = main("Say hello", model_url=server.url)
    assert cause in done.stderr and len(server.log) == 1


def test_main_does_not_take_a_reply_that_broke_off_for_an_answer(main):
    broke_off = json_reply({"choices": [{"message": {"content": "Hel"}, "finish_reason": "error"}]})
    with PageServer({CHAT_PATH: in_turn(broke_off, hello().route)}) as server:
        done = main("Say hello", model_url=server.url)
    assert "Hello." in done.stdout and json.loads(server.log[0].body) == json.loads(server.log[1].body)
