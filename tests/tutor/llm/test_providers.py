# ruff: noqa: F811
"""Stand-ins that answer as each hosted provider's documentation, or its users' reports, show."""

import inspect
import json
import re

import pytest
from openai.types.shared import chat_model
from pydantic import BaseModel

from tests.support.client_kit import (  # noqa: F401
    CHECK_CALL,
    MESSAGES,
    REPLY_CALL,
    VERDICT,
    VERDICT_JSON,
    client_for,
    model,
    server,
)
from tests.support.doctor_kit import doctor
from tests.support.fake_endpoint import (
    DONE,
    KEY,
    MODEL,
    REPLY,
    FakeEndpoint,
    Raw,
    chunk,
    error,
    name_of,
)
from tests.support.learner import Learner
from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.endpoint import OPENAI_MODEL, configured
from tutor.llm.faults import Busy, OutOfCredit
from tutor.pipeline.assess import Marking
from tutor.pipeline.terms import Profile


def test_openai_knows_the_default_model_and_has_not_announced_its_end():
    known, _, deprecated = inspect.getsource(chat_model).partition("Deprecated values")
    assert f'"{OPENAI_MODEL}"' in known and deprecated and f'"{OPENAI_MODEL}"' not in deprecated


async def test_only_the_default_model_has_its_reasoning_turned_down_and_the_operator_can_choose(
    server, model
):
    await model.for_model(OPENAI_MODEL).complete(REPLY_CALL)
    await model.for_model(f"{OPENAI_MODEL}-like").complete(REPLY_CALL)
    async with client_for(server, extra_body={"reasoning_effort": "high"}) as chosen:
        await chosen.for_model(OPENAI_MODEL).complete(REPLY_CALL)
    assert [body.get("reasoning_effort") for body in server.requests] == ["none", None, "high"]


async def test_a_gateway_that_refuses_the_reasoning_effort_is_not_sent_it(server, model):
    server.answers["reply"] = lambda body: (
        error(400, "Unknown: reasoning_effort") if "reasoning_effort" in body else "Hi"
    )
    assert (await model.for_model(OPENAI_MODEL).complete(REPLY_CALL)).text == "Hi"


class Azure(FakeEndpoint):
    async def _respond(self, start, headers, content, writer):
        wanted = "POST /openai/deployments/tutor/chat/completions?api-version=2024-10-21 "
        found = start.startswith(wanted) and headers.get("api-key") == KEY
        await super()._respond(
            "POST /v1/chat/completions " if found else start, headers, content, writer
        )


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
async def test_an_azure_address_keeps_its_query(monkeypatch, ending):
    with Azure() as azure:
        url = (
            f"http://127.0.0.1:{azure.port}/openai/deployments/tutor{ending}?api-version=2024-10-21"
        )
        for name, value in {
            "OPENAI_BASE_URL": url,
            "OPENAI_API_KEY": KEY,
            "TUTOR_MODEL": MODEL,
        }.items():
            monkeypatch.setenv(name, value)
        async with Client(configured()) as client:
            assert (await client.complete(REPLY_CALL)).text == REPLY


def gemini_thinking(body):
    """It thinks for 600 tokens, which count against the limit and show only in the total."""
    thought = min(600, body["max_tokens"])
    text, finish, written = (
        (VERDICT_JSON, "stop", {"completion_tokens": 12}) if thought == 600 else ("", "length", {})
    )
    usage = {"prompt_tokens": 30, **written, "total_tokens": 30 + thought + sum(written.values())}
    return Raw([chunk(text, finish) | {"usage": usage}, DONE])


async def test_geminis_hidden_thinking_gets_room_and_is_counted(server, model):
    server.answers["check"] = gemini_thinking
    first, second = await model.complete(CHECK_CALL), await model.complete(CHECK_CALL)
    assert (first.parsed, first.prompt_tokens, first.completion_tokens) == (VERDICT, 60, 50 + 612)
    assert (second.prompt_tokens, second.completion_tokens, len(server.requests)) == (30, 612, 3)


ANTHROPIC = (
    r'"(m..Items|minimum|maximum|m..Length)": ',
    "output_format.schema: For 'array' type, property 'maxItems' is not supported",
)
GEMINI = (
    r'"enum": \[""',
    "generation_config.response_schema.properties[level].enum[0]: cannot be empty",
)


def refuse_schemas(monkeypatch, fake, pattern, message):
    usual = fake._response

    def response(body):
        return (
            error(400, message)
            if re.search(pattern, json.dumps(body.get("response_format")))
            else usual(body)
        )

    monkeypatch.setattr(fake, "_response", response)


def formats(server):
    return [body.get("response_format", {}).get("type") for body in server.requests]


@pytest.mark.parametrize(("provider", "schema"), [(ANTHROPIC, Marking), (GEMINI, Profile)])
async def test_a_refused_schema_keeps_its_shape_and_the_others_their_limits(
    server, model, monkeypatch, provider, schema
):
    refuse_schemas(monkeypatch, server, *provider)
    server.answers["odd"] = {
        "evidence": [],
        "strength": "Clear.",
        "weakness": "Short.",
        "score": 3,
        "level": "B1",
    }
    for _ in range(2):
        completion = await model.complete(Call("odd", MESSAGES, 50, schema))
        assert (
            isinstance(completion.parsed, schema)
            and completion.loosened == "the schema without its limits"
        )
    assert formats(server) == ["json_schema"] * 3
    monkeypatch.undo()
    assert (await model.complete(CHECK_CALL)).loosened == ""
    assert (
        server.requests[-1]["response_format"]["json_schema"]["schema"]["properties"]["why"][
            "maxLength"
        ]
        == 40
    )


async def test_a_limit_that_the_server_refuses_is_told_to_the_model_and_still_holds(
    server, model, monkeypatch
):
    refuse_schemas(monkeypatch, server, *ANTHROPIC)
    server.queue(
        "assess",
        *({"evidence": [], "strength": "", "weakness": "", "score": score} for score in (9, 4)),
    )
    assert (await model.complete(Call("assess", MESSAGES, 50, Marking))).parsed.score == 4
    score = server.requests[-1]["response_format"]["json_schema"]["schema"]["properties"]["score"]
    assert json.loads(score["description"]) == {"minimum": 0, "maximum": 5}


async def test_a_schema_that_is_refused_whole_does_not_turn_off_the_others(server, model):
    class Other(BaseModel):
        word: str

    server.answers |= {"check": error(400, "The schema is too complex."), "reply": VERDICT_JSON}
    assert (await model.complete(CHECK_CALL)).loosened == "any JSON object"
    await model.complete(Call("other", MESSAGES, 50, Other))
    assert name_of(server.requests[-1]) == "other"


def test_a_loosened_schema_is_recorded_in_its_step(site, fake, monkeypatch):
    refuse_schemas(monkeypatch, fake, r'(?s)"name": "assess".*"maxItems": ', ANTHROPIC[1])
    fake.answers["assess"] = {
        "evidence": [],
        "strength": "Clear.",
        "weakness": "Short.",
        "score": 3,
    }
    learner = Learner(site)
    turn = learner.send()
    assert learner.result()["status"] == "done"
    rows = [
        {key: step[key] for key in ("name", "loosened")}
        for step in learner.steps(turn)
        if step["loosened"]
    ]
    assert rows == [{"name": "assess", "loosened": "the schema without its limits"}]


@pytest.mark.parametrize("provider", [ANTHROPIC, GEMINI])
def test_doctor_tries_the_kinds_of_limit_that_the_tutor_uses(db, fake, monkeypatch, provider):
    refuse_schemas(monkeypatch, fake, *provider)
    fake.answers["colour"] = {"colour": "green"}
    assert "refuses limits in JSON schemas" in doctor("model", "warning")


def groq_failure(failed_generation):
    message = "Failed to generate JSON. Please adjust your prompt."
    return error(400, message, code="json_validate_failed", failed_generation=failed_generation)


@pytest.mark.parametrize("in_stream", [False, True])
async def test_groqs_failure_at_the_token_limit_gets_more_room_and_the_same_schema(
    server, model, in_stream
):
    failure = groq_failure("max completion tokens reached before generating a valid document")
    failure = Raw([json.loads(failure.parts[0])]) if in_stream else failure
    server.answers["check"] = lambda body: failure if body["max_tokens"] < 600 else VERDICT_JSON
    for _ in range(2):
        completion = await model.complete(CHECK_CALL)
        assert (completion.parsed, completion.loosened) == (VERDICT, "")
    assert formats(server) == ["json_schema"] * 3


async def test_an_answer_that_groq_rejects_loosens_that_call_only_whatever_it_quotes(server, model):
    server.queue(
        "check",
        *[groq_failure('{"why": "Moderation, and a spending limit, in the context window')] * 3,
    )
    server.answers["reply"] = VERDICT_JSON
    assert (await model.complete(CHECK_CALL)).loosened == "any JSON object"
    assert (await model.complete(CHECK_CALL)).loosened == ""


@pytest.mark.parametrize(
    "refusal",
    [
        error(
            429,
            "Limit reached.",
            type="rate_limit_error",
            details={"error_code": "enforced_spend_limit_reached"},
        ),
        error(
            429,
            "You have reached your API usage limits: your organization has crossed its monthly "
            "threshold.",
        ),
        error(
            400,
            "You have reached your specified API usage limits. You will regain access on "
            "2027-01-01.",
        ),
        error(400, "You have reached your specified workspace API usage limits."),
    ],
)
async def test_anthropics_spend_limits_are_spent_credit(server, model, refusal):
    server.answers["check"] = refusal
    with pytest.raises(OutOfCredit):
        await model.complete(CHECK_CALL)
    assert len(server.requests) == 1


async def test_anthropics_rate_limit_is_not(server, model):
    server.answers["check"] = error(
        429, "This request would exceed your organization's rate limit."
    )
    with pytest.raises(Busy):
        await model.complete(CHECK_CALL)
