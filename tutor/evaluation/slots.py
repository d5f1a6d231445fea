"""The limit on a run's calls at once, which also keeps them from moving in a pack."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

LONGEST_GAP_S = 0.015  # a few times the processor time of one call


class Slots:
    """Calls that start together end together, and then each waits for the work on all the others,
    in every round.

    So they start a moment apart. All the gaps fit in half of a call's time, and so hold no quick
    endpoint back.
    """

    def __init__(self, count: int) -> None:
        self._count, self._free = count, asyncio.Semaphore(count)
        self._gap_s = self._next_start = 0.0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        async with self._free:
            now = time.monotonic()
            start = max(now, self._next_start)
            self._next_start = start + self._gap_s
            if start > now:
                await asyncio.sleep(start - now)
            yield
            self._gap_s = min(LONGEST_GAP_S, (time.monotonic() - start) / self._count / 2)
