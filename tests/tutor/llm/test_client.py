# ruff: noqa: F811
import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
from tests.support.fake_endpoint import DONE, KEY, MODEL, REPLY, Raw, chunk
from tutor.llm.answer import Answer
from tutor.llm.calls import Call
from tutor.llm.client import Client
from tutor.llm.endpoint import Endpoint
from tutor.llm.faults import BadAnswer


async def test_a_reply_streams_as_the_whole_text_so_far(server, model):
    screen = Screen()
    completion = await model.complete(REPLY_CALL, screen)
    assert completion.text == screen[-1] == REPLY
    assert len(screen) > 20 and all(REPLY.startswith(text) for text in screen)
    assert (completion.completion_tokens, completion.cached_tokens) == (len(REPLY.split()), 0)
    assert server.keys == [KEY]


async def test_odd_chunks_are_skipped_and_unknown_usage_is_none(server, model):
    odd = [
        {"choices": []},
        {"choices": None},
        {"choices": [{"delta": None}]},
        {"usage": None},
        "data: 7\n\n",
        ": hi\n\n",
    ]
    server.answers["reply"] = Raw([*odd, chunk("Hello"), *odd, chunk(finish="stop"), *odd])
    completion = await model.complete(REPLY_CALL)
    assert completion.text == "Hello"
    assert (completion.prompt_tokens, completion.cached_tokens, completion.completion_tokens) == (
        None,
        None,
        None,
    )


@pytest.mark.parametrize(
    "counts",
    [
        {"usage": {"prompt_tokens": 90, "prompt_tokens_details": {"cached_tokens": 64}}},
        {"usage": {"prompt_tokens": 90, "prompt_cache_hit_tokens": 64}},
        {"usage": {"prompt_tokens": 90, "prompt_tokens_details": None}, "timings": {"cache_n": 64}},
    ],
)
async def test_cached_tokens_are_read_wherever_the_server_puts_them(server, model, counts):
    server.answers["reply"] = Raw([chunk("Hi", "stop"), counts, DONE])
    completion = await model.complete(REPLY_CALL)
    assert (completion.prompt_tokens, completion.cached_tokens) == (90, 64)


async def test_a_server_that_does_not_stream_is_still_read(server, model):
    whole = '{"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}'
    server.answers["reply"] = Raw([whole], headers={"content-type": "application/json"})
    assert (await model.complete(REPLY_CALL)).text == "Hello"


async def test_text_that_stops_at_the_limit_is_marked_as_cut_short(server, model):
    server.answers["reply"] = stream("Your idea", finish="length")
    completion = await model.complete(REPLY_CALL)
    assert (completion.text, completion.cut_short, len(server.requests)) == ("Your idea", True, 1)


async def test_text_can_always_be_stored(server, model):
    server.answers["reply"] = stream("Good\0 \ud83d", "\ude00 work\ud83d")
    screen = Screen()
    assert (await model.complete(REPLY_CALL, screen)).text == "Good 😀 work"
    assert all(text.encode() for text in screen)


@pytest.mark.parametrize(
    "parts",
    [
        [chunk("<think>secret</think>\n\nHello")],
        [chunk("<th"), chunk("ink>secret</th"), chunk("ink>Hel"), chunk("lo")],
        [chunk("<thinking>secret</thinking>Hello")],
        [chunk("secret</think>Hello")],
        [chunk(reasoning_content="secret"), chunk(reasoning="secret"), chunk("Hello")],
        [chunk([{"type": "thinking", "text": "secret"}, {"type": "text", "text": "Hello"}])],
    ],
)
async def test_thinking_is_never_shown(server, model, parts):
    server.answers["reply"] = Raw([*parts, chunk(finish="stop")])
    screen = Screen()
    assert (await model.complete(REPLY_CALL, screen)).text == "Hello"
    assert all("Hello".startswith(text) for text in screen)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sets(st.integers(0, 50)))
def test_thinking_stays_hidden_wherever_the_chunks_are_cut(cuts):
    raw, answer, edges = (
        "<think>a < b</think>1 < 2 <think>c</think>is <true",
        Answer(),
        [0, *sorted(cuts), None],
    )
    for index in range(len(edges) - 1):
        answer.add(chunk(raw[edges[index] : edges[index + 1]]))
        assert "1 < 2 is <true".startswith(answer.text_so_far)
    assert answer.text == "1 < 2 is <true"


async def test_a_model_seen_to_think_with_no_opening_tag_is_held_back_until_it_closes(
    server, model
):
    server.answers["check"] = stream(
        'Maybe {"why": "x", "label": "reasoning"}', "</think>", VERDICT_JSON
    )
    server.answers["reply"] = stream("sec", "ret", "</thi", "nk>", "Hel", "lo")
    assert (await model.complete(CHECK_CALL)).parsed == VERDICT
    screen = Screen()
    await model.complete(REPLY_CALL, screen)
    assert screen == ["Hel", "Hello"]


async def test_streaming_comes_back_when_such_a_model_stops_thinking(server, model):
    server.queue("reply", stream("secret</think>Hi"), stream("Hel", "lo"), stream("Hel", "lo"))
    screens = [Screen(), Screen(), Screen()]
    for screen in screens:
        await model.complete(REPLY_CALL, screen)
    assert screens == [["Hi"], ["Hello"], ["Hel", "Hello"]]


async def test_a_model_that_thinks_past_the_limit_gets_more_room_from_then_on(server, model):
    server.queue("reply", Raw([chunk(reasoning="secret"), chunk(finish="length")]))
    assert (await model.complete(REPLY_CALL)).text == REPLY
    await model.complete(REPLY_CALL)
    assert [body["max_tokens"] for body in server.requests] == [100, 4196, 4196]


@pytest.mark.parametrize("text", ["", " \n", "<think>on and on"])
@pytest.mark.parametrize("call", [REPLY_CALL, CHECK_CALL])
async def test_no_text_at_the_limit_is_a_failure(server, model, call, text):
    server.answers["reply"] = server.answers["check"] = stream(text, finish="length")
    with pytest.raises(BadAnswer, match="token limit"):
        await model.complete(call)


async def test_cancelling_closes_the_stream_and_frees_the_place(server):
    async with client_for(server, max_in_flight=1) as model:
        server.hold("reply")
        screen = Screen()
        call = asyncio.create_task(model.complete(REPLY_CALL, screen))
        await until(lambda: screen)
        call.cancel()
        await until(lambda: server.abandoned == ["reply"])
        assert (await model.complete(CHECK_CALL)).parsed


@pytest.mark.parametrize("fault", [ValueError, OSError, TimeoutError])
async def test_a_fault_in_the_listener_is_not_taken_for_the_servers(server, model, fault):
    async def listener(text):
        raise fault

    server.hold("reply")
    with pytest.raises(fault):
        await model.complete(REPLY_CALL, listener)
    await until(lambda: server.abandoned)
    assert len(server.requests) == 1


async def test_calls_wait_in_order_for_a_place_and_waiting_is_not_part_of_the_deadline(server):
    async with client_for(server, max_in_flight=1) as model:
        hasty = model.for_model("other")
        hasty.endpoint = Endpoint(server.url, KEY, "other", deadline_s=1)
        gate = server.hold("reply")
        calls = [
            Call("check", [{"role": "user", "content": str(n)}], 9, CHECK_CALL.schema)
            for n in range(4)
        ]
        together = asyncio.gather(model.complete(REPLY_CALL), *map(hasty.complete, calls))
        await until(gate.reached.is_set)
        await asyncio.sleep(1.1)
        assert len(server.requests) == 1
        gate.release()
        await together
    assert [body["messages"][0]["content"] for body in server.requests[1:]] == ["0", "1", "2", "3"]
    assert [body["model"] for body in server.requests] == [MODEL, *["other"] * 4]


async def test_two_hundred_calls_run_at_once(server, model):
    gate = server.hold("check")
    together = asyncio.gather(*[model.complete(CHECK_CALL) for _ in range(200)])
    await until(lambda: server.in_flight == 200)
    gate.release()
    assert all(completion.parsed for completion in await together)


async def test_a_server_that_needs_no_key_gets_the_operators_extra_fields(server):
    async with Client(
        Endpoint(server.url, "", MODEL, extra_body={"seed": 7, "stream": False})
    ) as model:
        assert (await model.complete(REPLY_CALL)).text == REPLY
    assert server.requests[0]["seed"] == 7 and server.requests[0]["stream"] is True


async def test_a_server_on_this_machine_is_not_reached_through_a_proxy(server, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    # As a proxy, the fake answers 404.
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    async with client_for(server) as model:
        assert (await model.complete(REPLY_CALL)).text == REPLY
