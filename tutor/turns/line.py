"""A turn's wait until it may start."""

import asyncio
from contextlib import suppress

from tutor.turns.live import LiveJournal
from tutor.turns.slots import Share

UNNOTICED_SECONDS = 0.3  # a shorter wait is not shown
LOOK_SECONDS = 1


async def wait_in_line(share: Share, journal: LiveJournal) -> None:
    if not await _let_in(share, UNNOTICED_SECONDS):
        await _show_position(share, journal)
    journal.leave_line(share.waited_ms)


async def _show_position(share: Share, journal: LiveJournal) -> None:
    while not share.let_in.is_set():
        journal.in_line(share.position)
        await _let_in(share, LOOK_SECONDS)


async def _let_in(share: Share, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await share.let_in.wait()
    return share.let_in.is_set()
