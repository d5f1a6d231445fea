"""The channel layer and the cache that processes share. Both carry on while Redis is away."""

import logging
import time
from typing import Any

from channels_redis.pubsub import RedisPubSubChannelLayer
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

PAUSE_SECONDS = 1

log = logging.getLogger(__name__)


class Layer(RedisPubSubChannelLayer):
    _paused_until = 0.0

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        """Frames are dropped, not queued: a page that hears nothing asks the database."""
        if time.monotonic() < self._paused_until:
            return
        try:
            await self._get_layer().group_send(group, message)
        except RedisError as error:
            if time.monotonic() >= self._paused_until:
                log.warning("Redis is away, so pages get no frames: %s", error)
            self._paused_until = time.monotonic() + PAUSE_SECONDS


def _or_in_memory(name: str) -> Any:
    def method(self: "Cache", *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *args, **kwargs)
        except RedisError:
            return getattr(LocMemCache("without-redis", {"OPTIONS": {"MAX_ENTRIES": 50_000}}), name)(*args, **kwargs)

    return method


class Cache(RedisCache):
    """Without Redis each process counts for itself, so people can sign in and guessing is still limited."""

    add = _or_in_memory("add")
    get = _or_in_memory("get")
    set = _or_in_memory("set")
    touch = _or_in_memory("touch")
    incr = _or_in_memory("incr")
    delete = _or_in_memory("delete")
    has_key = _or_in_memory("has_key")
    get_many = _or_in_memory("get_many")
    set_many = _or_in_memory("set_many")
    delete_many = _or_in_memory("delete_many")
