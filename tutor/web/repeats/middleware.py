"""Answers a repeated form as the first was answered, with its cookies: the browser may never have
got them.
"""

import asyncio
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin

from tutor.backends.database import CONNECTION_ERRORS
from tutor.web.repeats import FIELD
from tutor.web.repeats.sending import Sending

FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")


class SafeToRepeat(MiddlewareMixin):
    """Before the session's middleware, to see every cookie, and before CSRF's, since signing in
    renews that token.
    """

    def __call__(self, request: HttpRequest) -> Any:
        is_form = request.method == "POST" and request.content_type in FORMS
        return super().__call__(request) if is_form else self.get_response(request)

    async def __acall__(self, request: HttpRequest) -> Any:
        """A second click hangs up on the first request.

        Django would cancel it after its view, before its answer.
        """
        work = asyncio.ensure_future(super().__acall__(request))
        try:
            return await asyncio.shield(work)
        except asyncio.CancelledError:
            await work
            raise

    def process_request(self, request: Any) -> HttpResponse | None:
        if not request.POST.get(FIELD):
            return None
        sending = Sending(request)
        if (answer := sending.earlier_answer()) is None:
            request.sending = sending
            return None
        return _unpacked(answer) if _is_for(request, answer) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if sending := getattr(request, "sending", None):
            with suppress(*CONNECTION_ERRORS):  # the work is done, so its answer must go out
                if response.status_code < 400 and not response.streaming:
                    sending.keep(_packed(request, response))
                else:
                    sending.release()
        return response


def _is_for(request: HttpRequest, answer: dict[str, Any]) -> bool:
    """Only the same browser gets it again, and not after signing out: the next pupil here may press
    Back.
    """
    same_browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME) in answer["browser"]
    return same_browser and (not answer["session"] or SessionStore().exists(answer["session"]))


def _packed(request: HttpRequest, response: HttpResponse) -> dict[str, Any]:
    return {
        "browser": [
            request.COOKIES.get(settings.CSRF_COOKIE_NAME, ""),
            request.META.get("CSRF_COOKIE", ""),
        ],
        "session": request.session.session_key,
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": {
            name: [cookie.value, dict(cookie)] for name, cookie in response.cookies.items()
        },
        "body": response.content.decode("latin-1"),
    }


def _unpacked(answer: dict[str, Any]) -> HttpResponse:
    parts = {
        "content": answer["body"].encode("latin-1"),
        "status": answer["status"],
        "headers": answer["headers"],
    }
    location = answer["headers"].get("Location")
    response = HttpResponseRedirect(location, **parts) if location else HttpResponse(**parts)
    for name, (value, attributes) in answer["cookies"].items():
        response.cookies[name] = value
        response.cookies[name].update(attributes)
    return response
