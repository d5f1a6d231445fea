"""The channel layer that processes share. It carries on while Redis is away."""

import asyncio
import logging
import time
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer, RedisSingleShardConnection
from redis import RedisError
from redis.asyncio.client import PubSub

from tutor.backends.redis import is_cancelled

PAUSE_SECONDS = 1

log = logging.getLogger(__name__)


class _Subscriber(PubSub):
    async def _reconnect(self, conn: Any, error: Any = None, *_: Any, **__: Any) -> None:
        """Its reader and its writer would both reconnect, and take each other's answers."""
        raise error or RedisError("The connection was lost.")


class _Shard(RedisSingleShardConnection):
    """Notes what is wanted, whether Redis is there or not.

    One task connects, and subscribes to all of it.
    """

    _live: PubSub | None = None

    async def subscribe(self, channel: str) -> None:
        self._ensure_redis()
        self._ensure_receiver()
        if channel not in self._subscribed_to:
            self._subscribed_to.add(channel)
            await self._tell(PubSub.subscribe, channel)

    async def unsubscribe(self, channel: str) -> None:
        self._subscribed_to.discard(channel)
        await self._tell(PubSub.unsubscribe, channel)

    async def _tell(self, command: Any, channel: str) -> None:
        async with self._lock:
            try:
                if self._live:
                    await command(self._live, channel)
            except (RedisError, RuntimeError):  # uvloop's word for a closed connection
                self._live = None

    async def _do_receiving(self) -> None:
        while not is_cancelled():
            try:
                async with _Subscriber(
                    self._redis.connection_pool, ignore_subscribe_messages=True
                ) as subscriber:
                    await self._receive_from(subscriber)
            except Exception as error:
                log.warning("Redis is away, so sockets hear nothing: %s", error)
                await asyncio.sleep(PAUSE_SECONDS)

    async def _receive_from(self, subscriber: PubSub) -> None:
        async with self._lock:
            # Never none, so a restart is noticed.
            await subscriber.subscribe("tutor.idle", *self._subscribed_to)
            self._live = subscriber
        try:
            while self._live and not is_cancelled():
                self._receive_message(await subscriber.get_message(timeout=1))
        finally:
            self._live = None


class Layer(RedisPubSubChannelLayer):
    _paused_until = 0.0

    def _get_layer(self) -> Any:
        layer = super()._get_layer()
        if not isinstance(layer._shards[0], _Shard):
            layer._shards = [_Shard(shard.host, layer) for shard in layer._shards]
        return layer

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        """Frames are dropped, not queued: a page that hears nothing asks the database."""
        if time.monotonic() < self._paused_until:
            return
        try:
            await self._get_layer().group_send(group, message)
        except (RedisError, RuntimeError) as error:
            if time.monotonic() >= self._paused_until:
                log.warning("Redis is away, so pages get no frames: %s", error)
            self._paused_until = time.monotonic() + PAUSE_SECONDS
