"""Calls start a moment apart. The clock here moves only when the test says so."""

from types import SimpleNamespace

import pytest

from tutor.evaluation import slots


@pytest.mark.parametrize(("call_s", "gap_s"), [(1, 0.015), (60, 0.015), (0.064, 0.001), (0, 0)])
async def test_a_pack_of_calls_is_spread_over_less_than_half_of_a_calls_time(
    monkeypatch, call_s, gap_s
):
    now, waits = 100.0, []

    async def sleep(seconds):
        waits.append(seconds)

    room = slots.Slots(32)
    monkeypatch.setattr(slots, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(slots, "asyncio", SimpleNamespace(sleep=sleep))
    async with room.take():
        now += call_s
    pack = [room.take() for _ in range(32)]
    for call in pack:
        await call.__aenter__()
    assert waits == pytest.approx([place * gap_s for place in range(1, 32) if gap_s])
    for call in pack:
        await call.__aexit__(None, None, None)
