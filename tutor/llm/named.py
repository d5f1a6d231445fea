"""Further endpoints, which the operator sets up by name for the arms of studies.

A researcher sees the name, the model and the provider, and never a key or an address.
"""

import hashlib
import json
import logging
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tutor.llm import faults
from tutor.llm.calls import Call, Completion, ModelError, OnText
from tutor.llm.client import Client
from tutor.llm.endpoint import MIN_CONTEXT_TOKENS, BadSetting, Endpoint, checked_key, checked_url

SETTING = "TUTOR_ENDPOINTS"
NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
EXAMPLE = '{"large": {"base_url": "https://example.org/v1", "model": "a-model", "api_key": "…"}}'
# Each setting of the main endpoint, and the field that does its job here.
FIELDS = {
    "OPENAI_BASE_URL": "base_url",
    "OPENAI_API_KEY": "api_key",
    "TUTOR_MODEL": "model",
    "TUTOR_SMALL_MODEL": "small_model",
    "TUTOR_CONTEXT_TOKENS": "context_tokens",
    "TUTOR_MAX_IN_FLIGHT": "max_in_flight",
    "TUTOR_CALL_DEADLINE": "call_deadline",
    "TUTOR_EXTRA_BODY": "extra_body",
    "TUTOR_ARGUMENT_MAP": "argument_map",
}
FAULTS: dict[type[ModelError], str] = {
    faults.Busy: "is too busy",
    faults.Unavailable: "does not answer",
    faults.TooSlow: "was too slow",
    faults.BadAnswer: "gave an answer that could not be used",
    faults.Filtered: "filtered the text",
    faults.OutOfCredit: "is out of credit",
    BadSetting: "is not set up correctly",
}

log = logging.getLogger(__name__)


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    base_url: str
    model: str = Field(min_length=1)
    api_key: str = ""
    provider: str = Field("", max_length=200)
    small_model: bool = False
    context_tokens: int = Field(Endpoint.context_tokens, ge=MIN_CONTEXT_TOKENS)
    max_in_flight: int = Field(Endpoint.max_in_flight, ge=1)
    call_deadline: float = Field(Endpoint.deadline_s, ge=1)
    extra_body: dict[str, Any] = {}
    argument_map: bool = Endpoint.maps_arguments


def named_endpoints() -> Mapping[str, Endpoint]:
    """Raises BadSetting, whose message quotes no value."""
    return _parsed(os.environ.get(SETTING, "").strip() or "{}")


@lru_cache(maxsize=1)
def _parsed(text: str) -> Mapping[str, Endpoint]:
    try:
        entries = json.loads(text)
    except ValueError:
        entries = None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise BadSetting(f"{SETTING} must be a JSON object of endpoints, such as {EXAMPLE}.")
    if not all(map(NAME.fullmatch, entries)):
        raise BadSetting(
            f"In {SETTING}, a name must be a letter and then up to 39 letters, digits, _ or -."
        )
    return {name: _endpoint(name, entry) for name, entry in entries.items()}


def _endpoint(name: str, fields: dict[str, Any]) -> Endpoint:
    try:
        entry = _Entry.model_validate(fields)
    except ValidationError as error:
        problems = (f"{_field(name, each['loc'][0])}: {each['msg']}." for each in error.errors())
        raise BadSetting(" ".join(problems)) from None
    return Endpoint(
        base_url=checked_url(entry.base_url, _field(name, "base_url")),
        api_key=checked_key(entry.api_key, _field(name, "api_key")),
        model=entry.model,
        small=entry.small_model,
        context_tokens=entry.context_tokens,
        max_in_flight=entry.max_in_flight,
        deadline_s=entry.call_deadline,
        extra_body=entry.extra_body,
        maps_arguments=entry.argument_map,
        name=name,
        provider=entry.provider,
    )


def _field(name: str, field: object) -> str:
    return f"`{field}` of “{name}” in {SETTING}"


def in_its_terms(advice: str, endpoint: Endpoint) -> str:
    """Advice that names the main endpoint's settings, for this endpoint."""
    if not endpoint.name:
        return advice
    return re.sub("|".join(FIELDS), lambda match: _field(endpoint.name, FIELDS[match[0]]), advice)


def provider_label(endpoint: Endpoint) -> str:
    """It hides the address, but changes with it, so that a study notices another server."""
    digest = hashlib.sha256(endpoint.address.encode()).hexdigest()[:8]
    return f"{endpoint.provider or f'endpoint “{endpoint.name}”'}, server {digest}"


class DiscreetClient(Client):
    """Researchers read a turn's errors, and a server's own words can give its address away."""

    async def complete(self, call: Call, on_text: OnText | None = None) -> Completion:
        try:
            return await super().complete(call, on_text)
        except ModelError as error:
            name = self.endpoint.name
            log.warning("A call to the endpoint %s failed: %s", name, error)
            what = (words for kind, words in FAULTS.items() if isinstance(error, kind))
            error.args = (
                f"The endpoint “{name}” {next(what, 'refused the request')}. The operator can "
                "see why in the server's log, or with `doctor`.",
            )
            raise
