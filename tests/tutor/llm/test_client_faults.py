# ruff: noqa: F811
import json
import logging
import time
import traceback
from email.utils import formatdate

import pytest

from tests.support.client_kit import (  # noqa: F401
    CHECK_CALL,
    REPLY_CALL,
    VERDICT,
    VERDICT_JSON,
    Screen,
    client_for,
    model,
    server,
    stream,
    until,
)
from tests.support.fake_endpoint import DONE, KEY, REPLY, FakeEndpoint, Raw, chunk, error
from tutor.llm import faults
from tutor.llm.calls import ModelError, PromptTooLong

PASSING = {
    "no finish reason": Raw([chunk("Half a"), DONE]),
    "a clean close": Raw([chunk("Half a")]),
    "a broken connection": Raw([chunk("Half a")], drop=True),
    "a malformed event": Raw([chunk("Half a"), 'data: {"choi\n\n']),
    "an error event": Raw([chunk("Half a"), {"error": {"message": "The engine died."}}]),
    "an error as finish reason": stream("Half a", finish="error"),
    "an empty answer": stream(""),
    "500": error(500),
    "408": error(408),
    "a gateway's page": Raw(["<html>Bad gateway</html>"], 502, {"content-type": "text/html"}),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
async def test_a_passing_fault_is_retried_from_the_start(server, model, fault):
    server.queue("reply", fault)
    screen = Screen()
    assert (await model.complete(REPLY_CALL, screen)).text == screen[-1] == REPLY
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
async def test_a_fault_that_stays_fails_after_three_tries_in_all(server, model, fault):
    server.answers["reply"] = fault
    with pytest.raises(faults.Unavailable):
        await model.complete(REPLY_CALL)
    assert len(server.requests) == 3


async def test_a_server_that_has_stopped_is_named(server):
    with FakeEndpoint() as stopped:
        pass
    async with client_for(stopped) as model:
        with pytest.raises(faults.Unreachable, match=stopped.url):
            await model.complete(REPLY_CALL)


async def test_keep_alive_comments_do_not_outlast_the_deadline(server):
    server.answers["reply"] = Raw([": still here\n\n", 0.02] * 2000)
    async with client_for(server, deadline_s=1) as model:
        with pytest.raises(faults.TooSlow, match="TUTOR_CALL_DEADLINE"):
            await model.complete(REPLY_CALL)
        await until(lambda: server.abandoned)


@pytest.mark.parametrize("header", [{"retry-after": "0.2"}, {"retry-after-ms": "200"}])
async def test_retry_after_is_obeyed(server, model, header):
    arrived = []

    def answer(body):
        arrived.append(time.monotonic())
        return error(429, headers=header) if len(arrived) == 1 else "Hello"

    server.answers["reply"] = answer
    assert (await model.complete(REPLY_CALL)).text == "Hello"
    assert arrived[1] - arrived[0] >= 0.19


@pytest.mark.parametrize(
    "wait", ["86400", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"]
)
async def test_a_wait_longer_than_the_deadline_fails_at_once(server, model, wait):
    server.answers["reply"] = error(429, headers={"retry-after": wait})
    with pytest.raises(faults.Busy):
        await model.complete(REPLY_CALL)
    assert len(server.requests) == 1


async def test_a_model_that_is_loading_is_waited_for(server, model, monkeypatch):
    monkeypatch.setattr("tutor.llm.client.LONGEST_WAIT_S", 0.001)
    server.queue("reply", *[error(503, "Loading model", {"retry-after": "soon"})] * 12)
    assert (await model.complete(REPLY_CALL)).text == REPLY


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), faults.BadKey),
        (error(403, "x" * 580 + KEY), faults.BadKey),
        (error(400, "API key not valid."), faults.BadKey),
        (error(402), faults.OutOfCredit),
        (
            error(429, "You exceeded your current quota.", code="insufficient_quota"),
            faults.OutOfCredit,
        ),
        (error(400, "Your credit balance is too low."), faults.OutOfCredit),
        (error(404, "model 'x' not found"), faults.NotFound),
        (Raw(["<html>Welcome</html>"], headers={"content-type": "text/html"}), faults.NotFound),
        (error(400, "The prompt was blocked.", code="content_filter"), faults.Filtered),
        (stream("Your", finish="content_filter"), faults.Filtered),
        (Raw([chunk(refusal="I can't."), chunk(finish="stop")]), faults.Filtered),
        (error(400, "Too much.", code="context_length_exceeded"), PromptTooLong),
        (
            error(400, "'max_tokens' is too large. This model's maximum context length is 4096."),
            PromptTooLong,
        ),
        (error(400, "Too much.", type="exceed_context_size_error"), PromptTooLong),
        (Raw([{"error": {"message": f"{KEY}: Context size has been exceeded."}}]), PromptTooLong),
        (error(413), PromptTooLong),
        (error(400, "Roles must alternate."), faults.BadRequest),
    ],
)
async def test_a_lasting_refusal_is_not_retried_and_nobody_gets_the_key(
    server, model, answer, kind
):
    server.answers["reply"] = answer
    with pytest.raises(kind) as raised:
        await model.complete(REPLY_CALL)
    assert len(server.requests) == 1
    assert KEY[:7] not in "".join(traceback.format_exception(raised.value)) + repr(model.endpoint)
    assert "OPENAI" not in raised.value.learner_message


async def test_the_log_of_a_retry_holds_the_cause_but_not_the_key(server, model, caplog):
    server.queue("reply", error(500, f"No route for {KEY}"))
    logger = logging.getLogger("tutor.llm.client")
    logger.addHandler(caplog.handler)
    with caplog.at_level(logging.INFO, logger.name):
        await model.complete(REPLY_CALL)
    logger.removeHandler(caplog.handler)
    assert "No route for [key]" in caplog.text and KEY not in caplog.text


def refusing(*parameters, status=400):
    def answer(body):
        for name in parameters:
            if name in body or name == body.get("response_format", {}).get("type"):
                return error(
                    status, f"Unsupported: '{name}'. Did you mean 'max_completion_tokens'?"
                )
        return VERDICT_JSON

    return answer


@pytest.mark.parametrize("status", [400, 422])
@pytest.mark.parametrize(
    ("refused", "left"),
    [
        (["max_tokens"], "max_completion_tokens temperature stream_options response_format"),
        (["max_tokens", "max_completion_tokens"], "temperature stream_options response_format"),
        (["temperature", "max_tokens"], "max_completion_tokens stream_options response_format"),
        (["stream_options"], "max_tokens temperature response_format"),
        (["json_schema"], "max_tokens temperature stream_options response_format"),
        (["response_format"], "max_tokens temperature stream_options"),
    ],
)
async def test_a_refused_parameter_is_adapted_to_once(server, model, refused, left, status):
    server.answers["check"] = server.answers["reply"] = refusing(*refused, status=status)
    assert (await model.complete(CHECK_CALL)).parsed == VERDICT
    server.requests.clear()
    await model.complete(CHECK_CALL)
    (body,) = server.requests
    assert set(body) - {"model", "messages", "stream"} == set(left.split())


async def test_the_first_request_names_the_limit_that_ollama_obeys(server, model):
    await model.complete(REPLY_CALL)
    assert (
        server.requests[0]["max_tokens"] == 100
        and "max_completion_tokens" not in server.requests[0]
    )


@pytest.mark.parametrize(
    "refusal", [error(400, "Bad request."), error(500, "response_format: unknown type")]
)
async def test_a_schema_refused_in_other_ways_falls_back_to_a_json_object(server, model, refusal):
    server.answers.update(check=refusal, reply=VERDICT_JSON)
    assert (await model.complete(CHECK_CALL)).parsed == VERDICT
    assert server.requests[-1]["response_format"] == {"type": "json_object"}


async def test_the_learners_words_in_an_echoed_request_are_not_taken_for_the_cause(server, model):
    detail = [
        {
            "input": "Moderation and the context window of temperature",
            "loc": ["body", "stream_options"],
        }
    ]
    server.queue(
        "reply", Raw([json.dumps({"detail": detail})], 422, {"content-type": "application/json"})
    )
    await model.complete(REPLY_CALL)
    assert set(server.requests[0]) - set(server.requests[1]) == {"stream_options"}


async def test_a_guess_that_did_not_help_is_forgotten(server, model):
    server.answers["check"] = server.answers["reply"] = error(400, "Bad request.")
    with pytest.raises(ModelError):
        await model.complete(CHECK_CALL)
    server.reset()
    await model.complete(CHECK_CALL)
    assert server.requests[0]["response_format"]["type"] == "json_schema"


async def test_what_one_model_refuses_is_still_sent_to_another(server, model):
    server.queue("reply", error(400, "temperature is not supported"))
    await model.complete(REPLY_CALL)
    await model.for_model("other").complete(REPLY_CALL)
    assert ["temperature" in body for body in server.requests] == [True, False, True]
