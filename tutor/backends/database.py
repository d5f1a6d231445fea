"""The thread on which running turns use the database.

`sync_to_async` would share its thread with every socket. One thread is enough, as SQLite has one
writer at a time, and it keeps a turn's writes in order.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection

P = ParamSpec("P")
T = TypeVar("T")

CONNECTION_ERRORS = (OperationalError, InterfaceError)
PATIENCE_SECONDS = 600

_thread = ThreadPoolExecutor(1, thread_name_prefix="turns")


async def in_database(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The work is done even if the caller is cancelled meanwhile."""

    def run() -> T:
        try:
            return work(*args, **kwargs)
        except Error:
            connection.close()  # it may be broken; the next query opens a new one
            raise

    return await asyncio.shield(asyncio.wrap_future(_thread.submit(run)))


async def retry_while_down(work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Outwaits a database that is away.

    For work that has been paid for, and is safe to do twice.
    """
    for _ in range(PATIENCE_SECONDS):
        try:
            return await in_database(work, *args, **kwargs)
        except CONNECTION_ERRORS:
            await asyncio.sleep(1)
    return await in_database(work, *args, **kwargs)


def release_connection() -> None:
    """Call it before a request waits for the model, or a class that waits together would empty the
    pool.
    """
    if connection.vendor == "postgresql" and not connection.in_atomic_block:
        connection.close()


def storable(text: str) -> str:
    """Half of an emoji or a NUL can come in JSON, and a database refuses them."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
