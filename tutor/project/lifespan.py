"""What a web process or a worker does between starting and stopping."""

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from datetime import timedelta
from importlib.util import find_spec
from typing import Any

from anyio.from_thread import start_blocking_portal
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.urls import reverse
from filelock import BaseFileLock, FileLock, Timeout

from tutor.classes.marking.reading import reading_here
from tutor.lib.folders import data_dir
from tutor.llm.calls import ModelError
from tutor.llm.endpoint import Endpoint, configured
from tutor.operating.chores import doing_chores
from tutor.pipeline import danger
from tutor.pipeline.run import warm_up
from tutor.turns.detector import detecting_here
from tutor.turns.dispatch import running_here
from tutor.turns.model import current_model
from tutor.turns.recovery import keep_sweeping, sweep
from tutor.turns.scorer import scoring_here

log = logging.getLogger(__name__)


def only_server() -> BaseFileLock:
    """Frames and sign-in limits live in this process's memory, so a second process would serve half
    a site.
    """
    lock = FileLock(data_dir() / "server.lock", is_singleton=True, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise ImproperlyConfigured(
            f"Another server is using {data_dir()}. Stop it, or set TUTOR_DATA_DIR to run a second "
            "site."
        ) from None
    return lock


def shared_endpoint() -> Endpoint:
    if endpoint := configured():
        return endpoint
    raise ImproperlyConfigured(
        "The embedded model serves one process, so it cannot be used with REDIS_URL. "
        "Set OPENAI_API_KEY or OPENAI_BASE_URL, or leave REDIS_URL unset."
    )


@asynccontextmanager
async def _serving() -> AsyncIterator[None]:
    # Imports the views now, so that the first learner does not wait for them.
    reverse("account_login")
    if settings.REDIS_URL:
        _end_with_parent()
        await asyncio.to_thread(danger.warm_up)  # for the door
        yield
        return
    lock = only_server()
    # No page can reach a server that is stopping, so it does not linger.
    async with _running_turns(grace=0):
        # With the lock held, no other process can be running a turn.
        await sweep(silence=timedelta(0))
        yield
    lock.release()


def _end_with_parent() -> None:
    """After `kill -9` of `serve --workers`, its children would keep the port."""

    def watch(parent: Any) -> None:
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent], daemon=True).start()


@asynccontextmanager
async def _running_turns(grace: float) -> AsyncIterator[None]:
    await _get_ready()
    async with (
        scoring_here() as scorer,
        detecting_here(scorer),
        running_here(grace),
        reading_here(),
    ):
        sweeping = asyncio.create_task(keep_sweeping())
        try:
            yield
        finally:
            sweeping.cancel()


@contextmanager
def turns_in_background() -> Iterator[None]:
    """For a worker, whose main thread is Celery's."""
    with (
        start_blocking_portal(backend_options={"use_uvloop": bool(find_spec("uvloop"))}) as portal,
        portal.wrap_async_context_manager(_running_turns(settings.TUTOR_SHUTDOWN_GRACE)),
    ):
        yield


async def _get_ready() -> None:
    """Do the slow imports now, so that the first learner does not wait for them."""
    with suppress(ModelError):  # each turn will say so
        current_model()
    try:
        await asyncio.to_thread(warm_up)
    except Exception as error:  # most turns need none of it
        log.error(
            "WordNet or the embeddings could not be loaded. `metacrit-tutor doctor` says more. %s",
            error,
        )


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    async with AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(_serving())
            stack.enter_context(doing_chores())
        # If it were raised, uvicorn could go on to serve a site that runs no turns.
        except Exception as error:
            await send(
                {
                    "type": "lifespan.startup.failed",
                    "message": f"The tutor could not start: {error}",
                }
            )
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
    await send({"type": "lifespan.shutdown.complete"})
