"""What an endpoint's failure means, and whether trying again can help."""

import contextlib
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

from tutor.llm.calls import Completion, ModelError, PromptTooLong
from tutor.llm.endpoint import BadSetting


class Unavailable(ModelError):
    """A passing fault: no connection, a server error, a broken stream."""

    tries = 3
    wait_s: float | None = None  # what the server asked for
    outage = False  # the endpoint as a whole is away, and nothing was paid for


class Busy(Unavailable):
    learner_message = "The tutor is very busy now. Your text is safe. Please try again in a minute."
    tries = 8
    outage = True


class Unreachable(Unavailable):
    outage = True


class BadGateway(Unavailable):
    outage = True


class TooSlow(ModelError):
    learner_message = "The tutor took too long to answer. Your text is safe. Please try again."


class BadAnswer(ModelError):
    """The answer was empty, or did not fit its schema even after the repair attempt."""

    spent: Completion | None = None  # what was paid for all the same


class Filtered(ModelError):
    learner_message = (
        "The AI service would not answer this message. Your text is safe. Please try other words."
    )


class SelfHarmFiltered(Filtered):
    """Azure's filter took the prompt to be about self-harm."""

    learner_message = (
        "The AI service will not read about self-harm. Your text is safe. Please change that part."
    )


class OutOfCredit(ModelError):
    learner_message = (
        "The tutor cannot answer now. Your text is safe. Please tell the person who runs this site."
    )


class BadKey(BadSetting):
    pass


class NotFound(BadSetting):
    """No such model, or no such address."""


class BadRequest(ModelError):
    """The server refused something in the request."""


class InvalidJson(BadRequest):
    """Groq takes the request, and gives this in the place of an answer that is cut off or does not
    fit.
    """


_TOO_LONG = re.compile(
    r"context[ _](length|size|window)|maximum (model|prompt) length|(prompt|input) is too long"
    r"|too many (input )?tokens|input token count|max_new_tokens` must be|reduce the length",
    re.I,
)
_FILTERED = re.compile(
    r"content[ _](filter|policy|management)|moderation|flagged|data_inspection_failed", re.I
)
_SPENT = re.compile(
    r"insufficient[ _](quota|balance|credit|funds)|credit balance|hard_limit|budget_exceeded"
    r"|API usage limits|spend(ing)?[ _](limit|cap)",
    re.I,
)
# A gateway may quote it.
_SELF_HARM = re.compile(r"""self_harm\\?["']: ?\{[^{}]{0,80}filtered\\?["']: ?true""", re.I)
_BAD_KEY = re.compile(
    r"(invalid|incorrect)[ _]api[ _]key|api[ _]key[ _](not valid|invalid)|valid api key", re.I
)
_NO_MODEL = re.compile(r"model_not_found|invalid[ _]model|not a valid model|unknown model", re.I)
_UNTIL_THE_DEADLINE = 1000
DETAIL_CHARS = 600


def diagnose(status: int | None, body: str, headers: Mapping[str, str]) -> ModelError:
    """The meaning of an error response, or (with no status) of an error event inside a stream."""
    detail = body[:DETAIL_CHARS]
    said = f"The endpoint answered {status or 'with an error'}: {detail}"
    # First, as it quotes the model's words.
    if "json_validate_failed" in detail or "failed_generation" in detail:
        return InvalidJson(said)
    if status == 402 or _SPENT.search(detail):
        return OutOfCredit(
            f"The account's credit or quota is spent. Add credit, or use another key. {said}"
        )
    if status in (429, 503, 529):
        return _busy(said, headers)
    if status == 413 or _TOO_LONG.search(detail):
        return PromptTooLong(
            f"The prompt is too long. Set TUTOR_CONTEXT_TOKENS to the model's limit. {said}"
        )
    if _SELF_HARM.search(body):  # it comes last in a long answer
        return SelfHarmFiltered(f"The content was filtered. {said}")
    if _FILTERED.search(detail):
        return Filtered(f"The content was filtered. {said}")
    if status in (401, 403) or _BAD_KEY.search(detail):
        return BadKey(f"The key was refused. Check OPENAI_API_KEY. {said}")
    if status in (404, 405) or _NO_MODEL.search(detail):
        return NotFound(
            f"Check TUTOR_MODEL, and OPENAI_BASE_URL, which usually ends in /v1. {said}"
        )
    if "response_format" in detail:  # some servers answer 500 to a format that they do not know
        return BadRequest(said)
    return _by_status(status, said)


def _by_status(status: int | None, said: str) -> ModelError:
    if status in (502, 504):
        return BadGateway(said)
    if status is None or status in (408, 409) or status >= 500:
        return Unavailable(said)
    return BadRequest(said)


def _busy(said: str, headers: Mapping[str, str]) -> Busy:
    fault = Busy(said)
    fault.wait_s = _retry_after(headers)
    if fault.wait_s or "loading" in said.lower():
        fault.tries = _UNTIL_THE_DEADLINE
    return fault


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with contextlib.suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
