"""Fixtures and small tools for the tests of the model client."""

import asyncio
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from tests.support.fake_endpoint import DONE, KEY, MODEL, FakeEndpoint, Raw, chunk
from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.endpoint import Endpoint


class Verdict(BaseModel):
    why: str = Field(max_length=40)
    label: Literal["reasoning", "non-reasoning"]


MESSAGES = [{"role": "user", "content": "Is my essay good?"}]
REPLY_CALL = Call("respond", MESSAGES, max_tokens=100)
CHECK_CALL = Call("check", MESSAGES, max_tokens=50, schema=Verdict)
VERDICT = Verdict(why="Short.", label="non-reasoning")
VERDICT_JSON = VERDICT.model_dump_json()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("tutor.llm.client.FIRST_WAIT_S", 0.001)
    with FakeEndpoint() as fake:
        yield fake


@pytest.fixture
async def model(server):
    async with client_for(server) as client:
        yield client


def client_for(server, **settings):
    return Client(Endpoint(server.url, KEY, MODEL, **settings))


def stream(*pieces, finish="stop"):
    return Raw([*map(chunk, pieces), chunk(finish=finish), DONE])


class Screen(list):
    """Every text that the learner would have seen."""

    async def __call__(self, text):
        self.append(text)


async def until(condition):
    async with asyncio.timeout(10):
        while not condition():  # noqa: ASYNC110 (the fake's thread has no event for this)
            await asyncio.sleep(0.005)
