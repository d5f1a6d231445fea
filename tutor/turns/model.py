"""Which model answers in this process."""

import asyncio
from functools import lru_cache

from tutor.llm.calls import Model, ModelError
from tutor.llm.embedded import ADVICE, NoModel
from tutor.llm.endpoint import Endpoint, configured

_opened: Endpoint | None = None


def use_endpoint(endpoint: Endpoint) -> None:
    global _opened
    _opened = endpoint


def current_endpoint() -> Endpoint | None:
    try:
        return _opened or configured()
    except ModelError:
        return None


def current_model() -> Model:
    endpoint = _opened or configured()
    if endpoint is None:
        raise NoModel(f"No model is running. Start the site with `metacrit-tutor serve`. {ADVICE}")
    return _client(endpoint, asyncio.get_running_loop())


@lru_cache(maxsize=1)
def _client(endpoint: Endpoint, loop: asyncio.AbstractEventLoop) -> Model:
    """Turns share a client, with its connections and its limit on calls. It belongs to one event loop."""
    from tutor.llm.client import Client

    return Client(endpoint)


def model_name() -> str:
    endpoint = current_endpoint()
    return endpoint.model if endpoint else ""
