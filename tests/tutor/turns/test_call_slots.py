"""Slots under many orders of events, and with Redis away."""

import asyncio
import random
from contextlib import suppress
from types import SimpleNamespace

import pytest
import redis.asyncio
from channels.layers import InMemoryChannelLayer

from accounts.models import User
from tests.support.services import Redis
from tutor.turns import runner, shared_slots
from tutor.turns.slots import Share, Slots

CALL = SimpleNamespace(name="step")


class Model:
    name, small, context_tokens = "counted", False, 2048
    in_flight = most = 0

    async def complete(self, call, on_text=None):
        self.in_flight += 1
        self.most = max(self.most, self.in_flight)
        try:
            for _ in range(random.randint(1, 9)):
                await asyncio.sleep(0)
        finally:
            self.in_flight -= 1


async def turn(model, slots, ticket, started):
    with Share(model, slots, ticket) as share:
        await share.let_in.wait()
        started.append(ticket)
        for _ in range(3):
            calls = [asyncio.create_task(share.complete(CALL)) for _ in range(random.randint(1, 4))]
            await asyncio.sleep(0)
            if random.random() < 0.3:
                random.choice(calls).cancel()
            await asyncio.gather(*calls, return_exceptions=True)


@pytest.mark.parametrize("limit", [1, 2, 5, 20])
async def test_whatever_is_cancelled_no_slot_is_lost_or_lies_free_while_a_turn_waits(limit):
    random.seed(limit)
    model, slots, started = Model(), Slots(limit), []
    turns = [asyncio.create_task(turn(model, slots, ticket, started)) for ticket in range(100)]
    async with asyncio.timeout(30):
        while not all(task.done() for task in turns):
            await asyncio.sleep(0)
            assert slots.held == limit or not (slots.new or slots.started)
            if random.random() < 0.02:
                random.choice(turns).cancel()
    assert all(task.cancelled() or task.exception() is None for task in turns)
    assert (model.most, slots.held) == (limit, 0)
    assert started == sorted(started)


@pytest.mark.system
async def test_with_redis_away_for_long_each_process_keeps_to_its_part(monkeypatch):
    monkeypatch.setattr(shared_slots, "LEASE_SECONDS", 1)
    monkeypatch.setattr(shared_slots, "QUIET_SECONDS", 0)
    model = Model()
    with Redis() as server:
        processes = [
            shared_slots.SharedSlots(4, redis.asyncio.Redis.from_url(server.url)) for _ in range(2)
        ]
        for slots in processes * 2:
            await turn(model, slots, 0, [])
    shares = [Share(model, slots, ticket).__enter__() for ticket, slots in enumerate(processes * 3)]
    await asyncio.wait_for(asyncio.gather(*(share.let_in.wait() for share in shares[:4])), 30)
    assert [share.holds for share in shares] == [1, 1, 1, 1, 0, 0]
    shares[0].leave()
    assert shares[4].holds == 1


async def test_a_turn_ends_though_the_channel_layer_swallows_a_cancel(
    transactional_db, fake, monkeypatch
):
    async def swallowing(_layer, _group, frame):
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(20 if frame["turn"]["status"] == "running" else 0)

    monkeypatch.setattr(InMemoryChannelLayer, "group_send", swallowing)
    conversation = await (await User.objects.acreate(username="ana")).conversations.acreate()
    sent = await conversation.turns.acreate(key="k", message="Hello")
    await asyncio.wait([asyncio.create_task(runner.run(sent.id))], timeout=30)
    await sent.arefresh_from_db()
    assert sent.status == "done"
