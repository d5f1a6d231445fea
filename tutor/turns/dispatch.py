"""How a stored turn comes to run: as a task on an event loop, in the web process or, with Redis, in
a worker.

`dispatch` and `interrupt` are all that the rest knows of it. Both are only hints: the sweep finds a
turn that was never started, and a stopped turn finds that out at its next heartbeat.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import Context
from uuid import UUID

from django.conf import settings

from tutor.backends.database import CONNECTION_ERRORS
from tutor.turns import runner, stops

LAST_WRITE_SECONDS = 5

log = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None
_tasks: dict[asyncio.Task[None], UUID] = {}


def dispatch(turn_id: UUID) -> None:
    """From any thread, after the commit. It neither waits nor fails."""
    if settings.REDIS_URL:
        from tutor.backends.celery import send

        send("tutor.tasks.run_turn", str(turn_id))
    else:
        start_here(turn_id)


def interrupt(turn_id: UUID) -> None:
    if settings.REDIS_URL:
        stops.announce(turn_id)
    elif loop := _loop:
        loop.call_soon_threadsafe(_cancel, turn_id)


def start_here(turn_id: UUID) -> None:
    call_here(_start, turn_id)


def call_here(function: Callable[..., None], *args: object) -> None:
    """On the event loop that runs this process's turns, if it has one."""
    if loop := _loop:
        # A task that inherited the request's context would use the request's thread, which ends
        # with the response.
        loop.call_soon_threadsafe(function, *args, context=Context())


def started_here() -> set[UUID]:
    return set(_tasks.values())


@asynccontextmanager
async def running_here(grace: float = 0) -> AsyncIterator[None]:
    """Run turns on this event loop.

    On leaving, those that do not end in `grace` seconds go back in the queue.
    """
    global _loop
    _loop = asyncio.get_running_loop()
    listening = asyncio.create_task(stops.listen(_cancel))
    try:
        yield
    finally:
        _loop = None
        await _wait_for_turns(grace)
        listening.cancel()
        for turn_id in started_here():
            _cancel(turn_id)
        # With the database away, they are left to the sweep.
        await _wait_for_turns(LAST_WRITE_SECONDS)


async def _wait_for_turns(seconds: float) -> None:
    if _tasks:
        await asyncio.wait(list(_tasks), timeout=seconds)


def _start(turn_id: UUID) -> None:
    if _loop:
        task = asyncio.create_task(runner.run(turn_id))
        _tasks[task] = turn_id
        task.add_done_callback(_forget)


def _cancel(turn_id: UUID) -> None:
    for task, its_turn in _tasks.items():
        # A second cancel would break off its last write.
        if its_turn == turn_id and not task.cancelling():
            task.cancel()


def _forget(task: asyncio.Task[None]) -> None:
    turn_id = _tasks.pop(task)
    error = None if task.cancelled() else task.exception()
    if isinstance(error, CONNECTION_ERRORS):
        log.warning("Turn %s is left to the sweep: %s", turn_id, error)
    elif error:
        log.error("Turn %s broke off, and is left to the sweep", turn_id, exc_info=error)
