"""Connections to Redis.

It holds nothing that must last, so callers catch `redis.RedisError` and go on without it.
"""

import asyncio
from functools import cache
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from django.conf import settings

if TYPE_CHECKING:
    import redis
    import redis.asyncio

TIMEOUTS = {"socket_connect_timeout": 1, "socket_timeout": 2}
MAX_CONNECTIONS = 50

_of_loop: "WeakKeyDictionary[asyncio.AbstractEventLoop, dict[str, redis.asyncio.Redis]]" = (
    WeakKeyDictionary()
)


def client() -> "redis.Redis | None":
    """None without REDIS_URL. Threads can share it."""
    return _client(settings.REDIS_URL) if settings.REDIS_URL else None


def async_client() -> "redis.asyncio.Redis | None":
    """None without REDIS_URL. It belongs to the running event loop."""
    if not (url := settings.REDIS_URL):
        return None
    clients = _of_loop.setdefault(asyncio.get_running_loop(), {})
    if url not in clients:
        clients[url] = _async_client(url)
    return clients[url]


def is_cancelled() -> bool:
    """Check it in a loop that sends to Redis.

    On Python 3.11 the client can swallow a task's cancellation.
    """
    task = asyncio.current_task()
    return bool(task and task.cancelling())


@cache
def _client(url: str) -> "redis.Redis":
    from redis import BlockingConnectionPool, Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    once = Retry(NoBackoff(), 1)  # enough to replace a connection that a restart broke
    pool = BlockingConnectionPool.from_url(
        url, max_connections=MAX_CONNECTIONS, timeout=5, retry=once, **TIMEOUTS
    )
    return Redis(connection_pool=pool)


def _async_client(url: str) -> "redis.asyncio.Redis":
    from redis.asyncio import BlockingConnectionPool, Redis
    from redis.asyncio.retry import Retry
    from redis.backoff import NoBackoff

    once = Retry(NoBackoff(), 1)
    pool = BlockingConnectionPool.from_url(
        url, max_connections=MAX_CONNECTIONS, timeout=5, retry=once, **TIMEOUTS
    )
    return Redis(connection_pool=pool)
