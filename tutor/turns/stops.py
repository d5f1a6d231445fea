"""How Stop gets from a web process to the worker that runs the turn."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from uuid import UUID

from redis import RedisError

from tutor.backends import redis

CHANNEL = "tutor.stops"


def announce(turn_id: UUID) -> None:
    if client := redis.client():
        with suppress(RedisError):
            client.publish(CHANNEL, str(turn_id))


async def listen(on_stop: Callable[[UUID], None]) -> None:
    while (client := redis.async_client()) and not redis.is_cancelled():
        with suppress(RedisError, RuntimeError):  # uvloop's word for a closed connection
            async with client.pubsub(ignore_subscribe_messages=True) as stops:
                await stops.subscribe(CHANNEL)
                while not redis.is_cancelled():
                    if message := await stops.get_message(timeout=1):
                        on_stop(UUID(message["data"].decode()))
        await asyncio.sleep(1)
