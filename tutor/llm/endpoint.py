"""Where a model answers, and how the operator says so."""

import ipaddress
import json
import math
import os
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from tutor.llm.calls import ModelError

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_MODEL = "gpt-6-luna"
# Request fields by a model's exact name, from its maker's documentation. A turn cannot wait for
# thinking at each step.
MODEL_FIELDS: dict[str, dict[str, Any]] = {"gpt-6-luna": {"reasoning_effort": "none"}}
MIN_CONTEXT_TOKENS = 2048


class BadSetting(ModelError):
    learner_message = (
        "The tutor is not set up correctly. Your text is safe. Please tell the person who runs "
        "this site."
    )


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    api_key: str = field(repr=False)
    model: str
    embedded: bool = False
    small: bool = False
    context_tokens: int = 32768
    max_in_flight: int = 256
    deadline_s: float = 180  # for one call with its retries, once it has a slot
    extra_body: dict[str, Any] = field(default_factory=dict, repr=False, hash=False)
    maps_arguments: bool = True  # a small model never does
    # Of one that is set up in TUTOR_ENDPOINTS: its name, and who runs it.
    name: str = ""
    provider: str = ""

    @property
    def address(self) -> str:
        """The base URL without a password or query, fit to be shown."""
        url = urlsplit(self.base_url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"

    @property
    def query(self) -> dict[str, str]:
        """Goes with every request, as Azure's `api-version` must."""
        return dict(parse_qsl(urlsplit(self.base_url).query))

    @property
    def on_this_machine(self) -> bool:
        host = urlsplit(self.base_url).hostname or ""
        try:
            return ipaddress.ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"

    def without_secrets(self, text: str) -> str:
        for secret in filter(None, (self.api_key, urlsplit(self.base_url).password)):
            # "x" is a placeholder, not a key.
            text = text.replace(secret, "[key]") if len(secret) > 3 else text
        return text


def configured() -> Endpoint | None:
    """The endpoint that the environment names, or None when the embedded model is to answer."""
    if not _setting("OPENAI_API_KEY") and not _setting("OPENAI_BASE_URL"):
        return None
    base_url = checked_url(_setting("OPENAI_BASE_URL") or OPENAI_URL, "OPENAI_BASE_URL")
    return Endpoint(
        base_url=base_url,
        api_key=checked_key(_setting("OPENAI_API_KEY"), "OPENAI_API_KEY"),
        model=_model(base_url),
        small=_switch("TUTOR_SMALL_MODEL"),
        context_tokens=int(
            _number("TUTOR_CONTEXT_TOKENS", Endpoint.context_tokens, least=MIN_CONTEXT_TOKENS)
        ),
        max_in_flight=int(_number("TUTOR_MAX_IN_FLIGHT", Endpoint.max_in_flight, least=1)),
        deadline_s=_number("TUTOR_CALL_DEADLINE", Endpoint.deadline_s, least=1),
        extra_body=_json_object("TUTOR_EXTRA_BODY"),
        maps_arguments=_switch("TUTOR_ARGUMENT_MAP", Endpoint.maps_arguments),
    )


def _setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def checked_url(text: str, name: str) -> str:
    try:
        url = urlsplit(text)
        usable = (
            url.scheme in ("http", "https")
            and url.hostname
            and url.port != 0
            and len(text.split()) == 1
        )
    except ValueError:
        usable = False
    if not usable:
        raise BadSetting(f"{name} must be a web address, such as http://localhost:11434/v1.")
    return url._replace(
        path=url.path.rstrip("/").removesuffix("/chat/completions"), fragment=""
    ).geturl()


def checked_key(text: str, name: str) -> str:
    key = text.strip()
    if not (key.isascii() and key.isprintable()):
        raise BadSetting(
            f"{name} holds a line break or another character that no key has. Copy it again."
        )
    return key


def _model(base_url: str) -> str:
    name = _setting("TUTOR_MODEL")
    if not name and base_url != OPENAI_URL:
        raise BadSetting(
            "OPENAI_BASE_URL is set, but TUTOR_MODEL is not. Set it to the name of a model on that "
            "server."
        )
    return name or OPENAI_MODEL


def _switch(name: str, default: bool = False) -> bool:
    text = _setting(name).lower()
    if text not in ("1", "true", "yes", "on", "", "0", "false", "no", "off"):
        raise BadSetting(f"{name} must be 1 or 0, not {text!r}.")
    return text in ("1", "true", "yes", "on") if text else default


def _number(name: str, default: float, least: int) -> float:
    try:
        number = float(_setting(name) or default)
    except ValueError:
        number = math.nan
    if not least <= number < math.inf:
        raise BadSetting(f"{name} must be a number, {least} or more, not {_setting(name)!r}.")
    return number


def _json_object(name: str) -> dict[str, Any]:
    try:
        value = json.loads(_setting(name) or "{}")
    except ValueError:
        value = None
    if not isinstance(value, dict):
        raise BadSetting(f'{name} must be a JSON object, such as {{"reasoning_effort": "low"}}.')
    return value
