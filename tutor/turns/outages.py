"""Why calls to the model are waiting, for the status page.

Their turns may not fail for minutes, or at all.
"""

import math
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.cache import cache
from django.utils import timezone

from tutor.backends.logs import own_words
from tutor.llm.calls import ModelError

KEY = "model-outage"
KEPT_SECONDS = 600
NOTE_EVERY_SECONDS = 5

# Redis must not hold up the event loop.
_thread = ThreadPoolExecutor(1, thread_name_prefix="outages")


class Watch:
    """A client's `watch`. While all is well it does nothing, and in an outage it writes seldom."""

    def __init__(self, endpoint: str = "") -> None:
        self._endpoint, self._key = endpoint, _key_of(endpoint)
        # The first answer also clears what an earlier process noted.
        self._noted_at: float | None = -math.inf

    def __call__(self, fault: ModelError | None) -> None:
        if fault is None:
            if self._noted_at is not None:
                _thread.submit(cache.delete, self._key)
            self._noted_at = None
        elif self._noted_at is None or time.monotonic() - self._noted_at > NOTE_EVERY_SECONDS:
            self._noted_at = time.monotonic()
            cause = own_words(str(fault)).rstrip(".")
            where = f"At the endpoint “{self._endpoint}”: " if self._endpoint else ""
            outage = {"cause": where + cause, "at": timezone.now()}
            _thread.submit(cache.set, self._key, outage, KEPT_SECONDS)


def current(endpoints: Iterable[str] = ()) -> dict[str, Any] | None:
    """The main endpoint's, or else the first of these named ones'."""
    return next(filter(None, (cache.get(_key_of(name)) for name in ("", *endpoints))), None)


def _key_of(endpoint: str) -> str:
    return f"{KEY}:{endpoint}" if endpoint else KEY
