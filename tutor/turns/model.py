"""Which model answers in this process."""

import asyncio

from tutor.llm.calls import Model, ModelError
from tutor.llm.embedded import ADVICE, NoModel
from tutor.llm.endpoint import Endpoint, configured

_opened: Endpoint | None = None
_shared: tuple[Endpoint, asyncio.AbstractEventLoop, Model] | None = None


def use_endpoint(endpoint: Endpoint) -> None:
    global _opened
    _opened = endpoint


def current_endpoint() -> Endpoint | None:
    try:
        return _opened or configured()
    except ModelError:
        return None


def current_model() -> Model:
    """Turns share a client, with its connections and its limit on calls. It belongs to one event loop."""
    from tutor.llm.client import Client

    global _shared
    endpoint = _opened or configured()
    if endpoint is None:
        raise NoModel(f"No model is running. Start the site with `metacrit-tutor serve`. {ADVICE}")
    loop = asyncio.get_running_loop()
    if _shared is None or _shared[:2] != (endpoint, loop):
        _shared = (endpoint, loop, Client(endpoint))
    return _shared[2]


def model_name() -> str:
    endpoint = current_endpoint()
    return endpoint.model if endpoint else ""
