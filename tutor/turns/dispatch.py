"""How a stored turn comes to run: as a task on the web process's event loop.

`dispatch` and `interrupt` are all that the rest knows of it. Both are only hints: the sweep finds a turn that
was never started, and a stopped turn finds that out at its next heartbeat.
"""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import Context
from uuid import UUID

from tutor.turns import runner

log = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None
_tasks: dict[asyncio.Task[None], UUID] = {}


def dispatch(turn_id: UUID) -> None:
    """From any thread, after the commit."""
    if _loop:
        # A task that inherited the request's context would use the request's thread, which ends with the response.
        _loop.call_soon_threadsafe(_start, turn_id, context=Context())


def interrupt(turn_id: UUID) -> None:
    if _loop:
        _loop.call_soon_threadsafe(_cancel, turn_id)


@asynccontextmanager
async def running_here() -> AsyncIterator[None]:
    """Run turns on this event loop. On leaving, unfinished ones go back in the queue."""
    global _loop
    _loop = asyncio.get_running_loop()
    try:
        yield
    finally:
        _loop = None
        for turn_id in set(_tasks.values()):
            _cancel(turn_id)
        await asyncio.gather(*_tasks, return_exceptions=True)


def _start(turn_id: UUID) -> None:
    task = asyncio.create_task(runner.run(turn_id))
    _tasks[task] = turn_id
    task.add_done_callback(_forget)


def _cancel(turn_id: UUID) -> None:
    for task, its_turn in _tasks.items():
        if its_turn == turn_id and not task.cancelling():  # a second cancel would break off its last write
            task.cancel()


def _forget(task: asyncio.Task[None]) -> None:
    turn_id = _tasks.pop(task)
    if not task.cancelled() and task.exception():
        log.error("Turn %s broke off, and is left to the sweep", turn_id, exc_info=task.exception())
