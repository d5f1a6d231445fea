"""What every JSON route is made with. Every error is `{error: "a plain message"}`."""

import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from tutor.backends.database import storable
from tutor.web.refusals import Busy, Closed, OverLimit
from tutor.web.security import signed_out
from tutor.web.sizes import LONG_TEXT

Json = dict[str, Any]
View = Callable[..., Json]  # takes the request, and whatever its path names

NOT_FOUND = "We cannot find this conversation. It may have been deleted."
BUSY = "The tutor is still answering. Please wait, or press Stop."
CLOSED = "This part of the study is finished. Please reload the page."


class Refusal(Exception):
    def __init__(self, message: str, status: int = 400, **details: Any) -> None:
        self.response = JsonResponse({"error": message, **details}, status=status)
        self._message = message

    def with_details(self, **details: Any) -> "Refusal":
        return Refusal(self._message, self.response.status_code, **details)


def route(method: str) -> Callable[[View], Callable[..., HttpResponse]]:
    def decorate(view: View) -> Callable[..., HttpResponse]:
        @never_cache
        @require_http_methods([method])
        @wraps(view)
        def respond(request: HttpRequest, **from_path: Any) -> HttpResponse:
            if not request.user.is_authenticated:
                return signed_out()
            try:
                return JsonResponse(view(request, **from_path))
            except Http404:
                return Refusal(NOT_FOUND, 404).response
            except Busy:
                return Refusal(BUSY, 409).response
            except Closed:
                return Refusal(CLOSED, 403).response
            except OverLimit as limit:
                return Refusal(str(limit), 429).response
            except Refusal as refusal:
                return refusal.response

        return respond

    return decorate


def body_of(request: HttpRequest) -> Json:
    try:
        body = json.loads(request.body)
    except RequestDataTooBig:
        raise Refusal(LONG_TEXT) from None
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refusal("The request must be a JSON object.")
    return body


def text_in(body: Json, name: str, limit: int, default: str = "") -> str:
    text = body.get(name, default)
    if not isinstance(text, str):
        raise Refusal(f"The {name} must be text.")
    if len(text) > limit:
        raise Refusal(
            f"Your {name} is too long. It has {len(text):,} characters, and the limit is {limit:,}."
        )
    return storable(text)
