"""Servers differ in what they accept.

Each difference is a quirk, learnt from the server and never from a name.
"""

import re
from collections.abc import Set
from enum import StrEnum
from typing import Any

from tutor.llm.calls import Call
from tutor.llm.endpoint import MODEL_FIELDS, Endpoint
from tutor.llm.schemas import json_schema, without_limits

THINKING_TOKENS = 4096
TOP_LOGPROBS = 20  # the most that OpenAI's protocol allows


class Quirk(StrEnum):
    NO_MAX_TOKENS = "refuses max_tokens"
    NO_MAX_COMPLETION_TOKENS = "refuses max_completion_tokens"
    NO_TEMPERATURE = "refuses temperature"
    NO_STREAM_OPTIONS = "refuses stream_options"
    NO_REASONING_EFFORT = "refuses reasoning_effort"
    NO_LOGPROBS = "refuses logprobs"
    NO_LIMITS = "refuses the limits in a schema"
    NO_JSON_SCHEMA = "refuses json_schema"
    NO_JSON_OBJECT = "refuses json_object"
    THINKS = "spends output tokens on thinking"
    THINKS_UNANNOUNCED = "thinks with no opening tag"


_PARAMETERS = {
    "max_tokens": Quirk.NO_MAX_TOKENS,
    "max_completion_tokens": Quirk.NO_MAX_COMPLETION_TOKENS,
    "temperature": Quirk.NO_TEMPERATURE,
    "stream_options": Quirk.NO_STREAM_OPTIONS,
    "reasoning_effort": Quirk.NO_REASONING_EFFORT,
    "logprobs": Quirk.NO_LOGPROBS,
    "top_logprobs": Quirk.NO_LOGPROBS,
}
_FORMATS = {"json_schema": Quirk.NO_JSON_SCHEMA, "json_object": Quirk.NO_JSON_OBJECT}
# What a step's record says of each, loosest first. A server may take one schema and refuse the
# next.
LOOSENINGS = {
    Quirk.NO_JSON_OBJECT: "no format",
    Quirk.NO_JSON_SCHEMA: "any JSON object",
    Quirk.NO_LIMITS: "the schema without its limits",
}
_NAMED = re.compile("|".join([*_PARAMETERS, "include_usage", "response_format", *_FORMATS]))


def request_body(call: Call, endpoint: Endpoint, quirks: Set[Quirk]) -> dict[str, Any]:
    limit = call.max_tokens + (THINKING_TOKENS if Quirk.THINKS in quirks else 0)
    optional = {
        # The older name goes first: Ollama ignores the newer one in silence, while OpenAI refuses
        # the older aloud.
        "max_completion_tokens" if Quirk.NO_MAX_TOKENS in quirks else "max_tokens": limit,
        "temperature": call.temperature,
        "stream_options": {"include_usage": True},
        **({"logprobs": True, "top_logprobs": TOP_LOGPROBS} if call.logprobs else {}),
        **MODEL_FIELDS.get(endpoint.model, {}),
    }
    return {
        **{name: value for name, value in optional.items() if _PARAMETERS.get(name) not in quirks},
        **_response_format(call, quirks),
        **endpoint.extra_body,
        "model": endpoint.model,
        "messages": call.messages,
        "stream": True,
    }


def _response_format(call: Call, quirks: Set[Quirk]) -> dict[str, Any]:
    if call.schema is None or Quirk.NO_JSON_OBJECT in quirks:
        return {}
    if Quirk.NO_JSON_SCHEMA in quirks:
        return {"response_format": {"type": "json_object"}}
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64]
    schema = json_schema(call.schema)
    named = {
        "name": name,
        "strict": True,
        "schema": without_limits(schema) if Quirk.NO_LIMITS in quirks else schema,
    }
    return {"response_format": {"type": "json_schema", "json_schema": named}}


def loosening(quirks: Set[Quirk]) -> str:
    return next((words for quirk, words in LOOSENINGS.items() if quirk in quirks), "")


def looser_format(body: dict[str, Any]) -> Quirk | None:
    """The smallest change to the request's format that is left to try."""
    asked = body.get("response_format", {})
    schema = asked.get("json_schema", {}).get("schema", {})
    return Quirk.NO_LIMITS if without_limits(schema) != schema else _FORMATS.get(asked.get("type"))


def quirk_behind(refusal: str, body: dict[str, Any]) -> Quirk | None:
    """The first parameter that the refusal names and the request held; failing that, the format,
    the usual cause.
    """
    format_quirk = looser_format(body)
    for name in _NAMED.findall(refusal.lower().replace("include_usage", "stream_options")):
        if name in _PARAMETERS and name in body:
            return _PARAMETERS[name]
        if name not in _PARAMETERS and format_quirk:
            break
    return format_quirk
