"""Turns that wait for the scorer or the detector, which may be in another process."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

from tutor.backends.database import in_database

T = TypeVar("T")


class Listeners(Generic[T]):
    def __init__(self, finished: Callable[[set[int]], dict[int, T]]) -> None:
        """`finished` reads the results that these rows of the queue have so far."""
        self._finished = finished
        self.waiting: dict[asyncio.Future[T], int] = {}

    async def result_of(self, row_id: int) -> T:
        coming = asyncio.get_running_loop().create_future()
        self.waiting[coming] = row_id
        try:
            return await coming
        finally:
            del self.waiting[coming]

    async def hand_over(self) -> None:
        if not self.waiting:
            return
        results = await in_database(self._finished, set(self.waiting.values()))
        for coming, row_id in self.waiting.items():
            if row_id in results and not coming.done():
                coming.set_result(results[row_id])
