"""Log lines that name their turn, and hold no learner's text and no key.

Any error's message may quote the text that caused it. So only the kinds that are known to be safe
keep their words.
"""

import logging
import os
import re
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote, urlsplit
from uuid import UUID

from tutor.llm.calls import ModelError
from tutor.llm.endpoint import BadSetting

current_turn: ContextVar[UUID | None] = ContextVar("current_turn", default=None)

ABOUT_A_SERVICE = {
    "OperationalError",
    "InterfaceError",
    "ConnectionError",
    "TimeoutError",
    "ImproperlyConfigured",
}
CELERYS_QUOTES = {"exc", "traceback", "args", "kwargs", "return_value"}
SHORTEST_SECRET = 6  # a shorter one would blank out ordinary words


def own_words(cause: str) -> str:
    """A ModelError puts what others said after a colon, or after saying that an answer
    did not fit.
    """
    return re.split(r":\s|\n|(?<=fit its schema\.)", cause, maxsplit=1)[0]


def describe(error: BaseException) -> str:
    name, kinds = type(error).__name__, {kind.__name__ for kind in type(error).__mro__}
    if isinstance(error, ModelError):
        words = own_words(str(error))
    elif isinstance(error, OSError) and error.errno:
        words = os.strerror(error.errno) if error.errno > 0 else str(error.strerror)
    elif isinstance(error, ImportError) or ABOUT_A_SERVICE & kinds:
        # A database quotes rows after these.
        words = re.split(r" with text |\n", str(error), maxsplit=1)[0]
    else:
        words = ""
    return f"{name}: {words}" if words else name


class Private(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message, turn = _message(record), current_turn.get()
        if turn and str(turn) not in message:
            message = f"Turn {turn}: {message}"
        lines = [f"{self.formatTime(record)} {record.levelname} {message}"]
        if record.exc_info and record.exc_info[1]:
            lines += _trace(record.exc_info[1], set())
        text = "\n".join(lines)
        for secret in _secrets():
            text = text.replace(secret, "[hidden]")
        return text


def _message(record: logging.LogRecord) -> str:
    if record.name == "django.request":
        status = getattr(record, "status_code", "Error")
        return f"{status} at {_route(getattr(record, 'request', None))}"
    if record.name == "asyncio":  # it shows each task and call with its values
        return re.split(r"[(\n]", str(record.msg), maxsplit=1)[0]
    message = str(_safe(record.msg))
    args: Any = tuple(map(_safe, record.args or ()))
    if isinstance(record.args, Mapping):
        args = {
            key: "…" if key in CELERYS_QUOTES else _safe(value)
            for key, value in record.args.items()
        }
    try:
        return (message % args if args else message).replace("\n", " ")
    except (TypeError, ValueError, KeyError):  # logging would print the values
        return message


def _safe(value: Any) -> Any:
    return describe(value) if isinstance(value, BaseException) else value


def _route(request: Any) -> str:
    """Not the path, which can be a reset link."""
    if not (match := getattr(request, "resolver_match", None)):
        return "an unknown address"
    return " ".join(
        [f"/{match.route}", *(str(id) for id in match.kwargs.values() if isinstance(id, UUID))]
    )


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    earlier = [
        error.__cause__ or error.__context__,
        *(error.exceptions if isinstance(error, BaseExceptionGroup) else ()),
    ]
    for each in earlier:
        if each and id(each) not in seen:
            yield from _trace(each, seen)
    yield "Traceback (most recent call last):"
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    yield describe(error)


def _secrets() -> list[str]:
    from tutor.llm.named import named_endpoints  # the settings import this module

    secrets = [
        os.environ.get(name, "")
        for name in ("OPENAI_API_KEY", "TUTOR_SECRET_KEY", "TUTOR_EMAIL_PASSWORD")
    ]
    for name in ("DATABASE_URL", "REDIS_URL", "OPENAI_BASE_URL"):
        if password := re.search(r"//[^:/]*:(.+)@", os.environ.get(name, "")):
            secrets += [password[1], unquote(password[1])]
    with suppress(BadSetting):
        for endpoint in named_endpoints().values():
            secrets += [endpoint.api_key, urlsplit(endpoint.base_url).password or ""]
    return [secret.strip() for secret in secrets if len(secret.strip()) >= SHORTEST_SECRET]
