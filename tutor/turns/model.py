"""Which model answers in this process."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from string import Template
from typing import TYPE_CHECKING

from django.core.cache import cache
from django.db import DatabaseError

from tutor.backends.redis import async_client
from tutor.llm import shutdown
from tutor.llm.calls import Model, ModelError
from tutor.llm.client import Client
from tutor.llm.embedded import ADVICE, NoModel
from tutor.llm.endpoint import BadSetting, Endpoint, configured
from tutor.llm.named import DiscreetClient, named_endpoints, provider_label
from tutor.llm.prompts import Prompts
from tutor.pipeline.prompts import shipped
from tutor.signals import models_wanted
from tutor.turns import outages
from tutor.turns.slots import Share, Slots

if TYPE_CHECKING:
    from tutor.models import Setup

SHUTDOWNS_KEPT_SECONDS = 600

_opened: Endpoint | None = None
# By the endpoint's name. The main one has none.
_shared: dict[str, tuple[Endpoint, asyncio.AbstractEventLoop, Client, Slots]] = {}


def use_endpoint(endpoint: Endpoint) -> None:
    global _opened
    _opened = endpoint


def current_endpoint(name: str = "") -> Endpoint | None:
    try:
        return _endpoint(name)
    except ModelError:
        return None


def endpoints_by_name() -> Mapping[str, Endpoint]:
    """Those that an arm can choose. `doctor` reports a setting that cannot be read."""
    try:
        return named_endpoints()
    except BadSetting:
        return {}


def _endpoint(name: str) -> Endpoint:
    if endpoint := named_endpoints().get(name) if name else _opened or configured():
        return endpoint
    if name:
        raise BadSetting(f"This arm runs on the endpoint “{name}”, which TUTOR_ENDPOINTS lacks.")
    raise NoModel(f"No model is running. Start the site with `metacrit-tutor serve`. {ADVICE}")


def current_model(name: str = "") -> Client:
    return _client_and_slots(name)[0]


def current_slots(name: str = "") -> Slots:
    return _client_and_slots(name)[1]


def _client_and_slots(name: str) -> tuple[Client, Slots]:
    """Turns share them. They belong to one event loop."""
    endpoint, loop = _endpoint(name), asyncio.get_running_loop()
    if name not in _shared or _shared[name][:2] != (endpoint, loop):
        client = (DiscreetClient if name else Client)(endpoint, outages.Watch(name))
        _shared[name] = (endpoint, loop, client, _slots(endpoint))
    return _shared[name][2:]


def _slots(endpoint: Endpoint) -> Slots:
    if redis := async_client():
        from tutor.turns.shared_slots import SharedSlots

        return SharedSlots(endpoint.max_in_flight, redis, endpoint.name)
    return Slots(endpoint.max_in_flight)


def share_for(setup: "Setup | None", asked_at: datetime) -> Share:
    slots = current_slots(setup.endpoint if setup else "")
    return Share(model_for(setup), slots, round(asked_at.timestamp() * 1000))


def model_for(setup: "Setup | None") -> Model:
    """A study's own model, or none at all: results from two models must never be mixed."""
    if setup is None:
        return current_model()
    client = current_model(setup.endpoint)
    now, (model, provider, small) = client.endpoint, setup.answers_with
    if not can_serve(now, model, provider):
        raise BadSetting(
            f"This study runs on {model or 'no model'} ({provider or 'embedded'}), but the server "
            f"now has {now.model} ({provider_of(now) or 'embedded'}). Start it with the study's "
            "model again, or move the study to this one."
        )
    frozen = client.for_model(model)
    if small is not None:
        frozen.endpoint = replace(frozen.endpoint, small=small)
    return frozen


def provider_of(endpoint: Endpoint) -> str:
    """The main endpoint's address, a named one's label, or nothing for the embedded model."""
    if endpoint.name:
        return provider_label(endpoint)
    return "" if endpoint.embedded else endpoint.address


def can_serve(endpoint: Endpoint, model: str, provider: str) -> bool:
    """A provider has its other models too, whichever one the server names."""
    return provider == provider_of(endpoint) and (model == endpoint.model or not endpoint.embedded)


def running_studies() -> "list[tuple[str, Setup]]":
    """Each with its name. There are none if the database cannot be read."""
    try:
        answers: Sequence[tuple[object, object]] = models_wanted.send(None)
    except DatabaseError:
        return []
    return [study for _, answer in answers if isinstance(answer, list) for study in answer]


def frozen_embedded_models() -> list[str]:
    wanted = [setup.answers_with for _, setup in running_studies()]
    return [each.model for each in wanted if each.model and not each.provider]


def shutdown_of(setup: "Setup") -> shutdown.Shutdown | None:
    endpoint = current_endpoint(setup.endpoint)
    if endpoint is None or endpoint.embedded or setup.provider != provider_of(endpoint):
        return None
    dates = cache.get_or_set(
        f"shutdowns:{endpoint.address}",
        lambda: shutdown.announced(endpoint),
        SHUTDOWNS_KEPT_SECONDS,
    )
    return (dates or {}).get(setup.model)


def prompts_for(setup: "Setup | None") -> Prompts:
    """A later release may need a prompt that did not exist when the study was frozen, or no longer
    fill its slots.
    """
    if setup is None:
        return shipped()
    texts = shipped().texts
    frozen = {name: text for name, text in setup.prompts.items() if _fits(text, texts.get(name))}
    return Prompts({**texts, **frozen})


def _fits(frozen: str, text: str | None) -> bool:
    if text is None or text == frozen:
        return True
    return set(Template(frozen).get_identifiers()) <= set(Template(text).get_identifiers())


def runs_with(setup: "Setup | None") -> dict[str, str]:
    if setup:
        return {"model": setup.answers_with.model, "prompt_version": setup.prompt_version}
    return {"model": model_name(), "prompt_version": shipped().version}


def model_name() -> str:
    endpoint = current_endpoint()
    return endpoint.model if endpoint else ""
