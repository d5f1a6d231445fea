# ruff: noqa: F811
"""Stand-ins that answer as each hosted provider's documentation, or its users' reports, show."""

import inspect

import pytest
from openai.types.shared import chat_model

from tests.client_kit import REPLY_CALL, client_for, model, server  # noqa: F401
from tests.fake_endpoint import KEY, MODEL, REPLY, FakeEndpoint, error
from tutor.llm.client import Client
from tutor.llm.endpoint import OPENAI_MODEL, configured


def test_openai_knows_the_default_model_and_has_not_announced_its_end():
    known, _, deprecated = inspect.getsource(chat_model).partition("Deprecated values")
    assert f'"{OPENAI_MODEL}"' in known and deprecated and f'"{OPENAI_MODEL}"' not in deprecated


async def test_only_the_default_model_has_its_reasoning_turned_down_and_the_operator_can_choose(server, model):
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
        await super()._respond("POST /v1/chat/completions " if found else start, headers, content, writer)


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
async def test_an_azure_address_keeps_its_query(monkeypatch, ending):
    with Azure() as azure:
        url = f"http://127.0.0.1:{azure.port}/openai/deployments/tutor{ending}?api-version=2024-10-21"
        for name, value in {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY, "TUTOR_MODEL": MODEL}.items():
            monkeypatch.setenv(name, value)
        async with Client(configured()) as client:
            assert (await client.complete(REPLY_CALL)).text == REPLY
