"""Where the limits on signing in and joining are counted."""

import time
from typing import Any

from django.core.cache.backends.base import BaseCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from redis import RedisError

LOCK_SECONDS = 0.5


class _ForCrowds(BaseCache):
    """allauth locks an address's count, and answers 429 to whoever waits a second.

    A class shares one address.
    """

    def add(self, key: Any, *args: Any, **kwargs: Any) -> bool:
        if not (":ip:" in key and key.endswith(":lock")):
            return super().add(key, *args, **kwargs)
        deadline = time.monotonic() + LOCK_SECONDS
        while not super().add(key, *args, **kwargs) and time.monotonic() < deadline:
            time.sleep(0.02)
        return True  # at worst, a request goes uncounted


def _or_in_memory(name: str) -> Any:
    def method(self: RedisCache, *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(RedisCache, name)(self, *args, **kwargs)
        except RedisError:
            return getattr(
                LocMemCache("without-redis", {"OPTIONS": {"MAX_ENTRIES": 50_000}}), name
            )(*args, **kwargs)

    return method


class _Lasting(RedisCache):
    """Without Redis each process counts for itself, so people can sign in and guessing is still
    limited.
    """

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


class InMemory(_ForCrowds, LocMemCache):
    pass


class Shared(_ForCrowds, _Lasting):
    pass
