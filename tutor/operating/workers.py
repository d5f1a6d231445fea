"""Which workers are alive. Each says so in Redis, by Redis's own clock."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tutor.backends.redis import client

KEY = "tutor:workers"
QUEUES = ("turns", "jobs")
EVERY_SECONDS = 3
GONE_SECONDS = 15


@contextmanager
def present(queues: list[str]) -> Iterator[None]:
    from redis import RedisError

    redis: Any = client()
    names = [f"{queue} {socket.gethostname()}:{os.getpid()}" for queue in queues]
    leaving = threading.Event()

    def keep_saying() -> None:
        while not leaving.is_set():
            with suppress(RedisError):
                now, _ = redis.time()
                redis.zadd(KEY, dict.fromkeys(names, now))
                redis.zremrangebyscore(KEY, 0, now - GONE_SECONDS)
            leaving.wait(EVERY_SECONDS)
        with suppress(RedisError):
            redis.zrem(KEY, *names)

    thread = threading.Thread(target=keep_saying, name="present", daemon=True)
    thread.start()
    try:
        yield
    finally:
        leaving.set()
        thread.join(1)


def alive() -> dict[str, list[str]]:
    """For each queue, its workers' hosts and process IDs. Raises RedisError if Redis is away."""
    redis: Any = client()
    now, _ = redis.time()
    entries = redis.zrangebyscore(KEY, now - GONE_SECONDS, "+inf")
    workers = sorted(entry.decode().split(" ", 1) for entry in entries)
    return {queue: [name for its_queue, name in workers if its_queue == queue] for queue in QUEUES}
