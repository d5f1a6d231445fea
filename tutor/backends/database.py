"""The thread on which running turns use the database, and the ways to lock and claim a row.

`sync_to_async` would share its thread with every socket. One thread is enough, as SQLite has one
writer at a time, and it keeps a turn's writes in order.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import ParamSpec, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection
from django.db.models import Model, QuerySet
from django.utils import timezone

P = ParamSpec("P")
T = TypeVar("T")
Row = TypeVar("Row", bound=Model)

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


def lock(rows: QuerySet[Row]) -> None:
    """Until the transaction ends. Rows that refer to these can still be added."""
    list(rows.select_for_update(no_key=True).values_list("pk"))


def claim_oldest(queue: QuerySet[Row], lease: timedelta) -> Row | None:
    """Of several callers, one gets the row, until the time that this sets in its `free_at`."""
    now = timezone.now()
    free = queue.filter(free_at__lte=now)
    for row in free.order_by("free_at")[:5]:
        if free.filter(pk=row.pk).update(free_at=now + lease):
            return row
    return None


def storable(text: str) -> str:
    """Half of an emoji or a NUL can come in JSON, and a database refuses them."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
