"""The channel layer of a single process."""

import time

from channels.layers import InMemoryChannelLayer

CLEAN_SECONDS = 5


class Layer(InMemoryChannelLayer):
    _cleaned_at = 0.0

    def _clean_expired(self) -> None:
        """Channels walks through every open socket twice for each frame."""
        if time.monotonic() - self._cleaned_at > CLEAN_SECONDS:
            self._cleaned_at = time.monotonic()
            super()._clean_expired()
