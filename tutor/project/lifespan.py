"""What the web process does between starting and stopping."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from filelock import BaseFileLock, FileLock, Timeout

from tutor.folders import data_dir
from tutor.llm.calls import ModelError
from tutor.pipeline.run import warm_up
from tutor.turns.dispatch import running_here
from tutor.turns.model import current_model
from tutor.turns.recovery import keep_sweeping, sweep

log = logging.getLogger(__name__)


def only_server() -> BaseFileLock:
    """Frames and sign-in limits live in this process's memory, so a second process would serve half a site."""
    lock = FileLock(data_dir() / "server.lock", is_singleton=True, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ImproperlyConfigured(
            f"Another server is using {data_dir()}. Stop it, or set TUTOR_DATA_DIR to run a second site."
        ) from None
    return lock


@asynccontextmanager
async def _serving() -> AsyncIterator[None]:
    lock = only_server()
    await _get_ready()
    async with running_here():
        await sweep(silence=timedelta(0))  # with the lock held, no other process can be running a turn
        sweeping = asyncio.create_task(keep_sweeping())
        yield
        sweeping.cancel()
    lock.release()


async def _get_ready() -> None:
    """Do the slow imports now, so that the first learner does not wait for them."""
    reverse("account_login")
    with suppress(ModelError):  # each turn will say so
        current_model()
    try:
        await asyncio.to_thread(warm_up)
    except Exception as error:  # most turns need none of it
        log.error("WordNet or the embeddings could not be loaded. `metacrit-tutor doctor` says more. %s", error)


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(_serving())
        except Exception as error:  # if it were raised, uvicorn could go on to serve a site that runs no turns
            await send({"type": "lifespan.startup.failed", "message": f"The tutor could not start: {error}"})
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})
