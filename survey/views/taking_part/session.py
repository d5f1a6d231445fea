"""Signing a participant in and out. Their private code is kept only in their own browser."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth import login, logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from survey.middleware import participant_of
from survey.models import Participant
from survey.taking_part import enrolment

COOKIE = "private_code"
WHO = "participant"  # in the session
GONE = "left_the_study"  # a cookie that says why
GONE_SECONDS = 1800  # long enough for Back and other tabs, and soon forgotten by a shared computer


def unless_gone(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Somebody who has left is told so again, and is not asked for a code or password that they do
    not have.
    """

    @wraps(view)
    def respond(request: HttpRequest) -> HttpResponse:
        if has_withdrawn(request):
            return sign_out(request, "withdrawn")
        if not request.user.is_authenticated and (why := request.get_signed_cookie(GONE, "")):
            return redirect("survey:goodbye", why)
        return view(request)

    return respond


def for_participants(
    view: Callable[[HttpRequest, Participant], HttpResponse],
) -> Callable[..., HttpResponse]:
    @never_cache  # so Back shows the current step
    @unless_gone
    @wraps(view)
    def respond(request: HttpRequest) -> HttpResponse:
        participant = participant_of(request)
        return view(request, participant) if participant else redirect("survey:join_by_code")

    return respond


def has_withdrawn(request: HttpRequest) -> bool:
    """On another device, or through a researcher. The session outlives the account."""
    if request.user.is_authenticated or not (id := request.session.get(WHO)):
        return False
    return not Participant.objects.filter(pk=id, withdrawn_at=None).exists()


def sign_in(request: HttpRequest, participant: Participant, private_code: str) -> HttpResponse:
    login(request, participant.user, backend=settings.AUTHENTICATION_BACKENDS[0])
    request.session[WHO] = str(participant.pk)
    response = redirect("survey:step")
    response.delete_cookie(GONE)
    return remember_code(response, private_code)


def sign_out(request: HttpRequest, why: str) -> HttpResponse:
    logout(request)
    response = redirect("survey:goodbye", why)
    response.delete_cookie(COOKIE)
    if why != "signed_out":
        response.set_signed_cookie(GONE, why, max_age=GONE_SECONDS, **_private())
    return response


def remember_code(response: HttpResponse, private_code: str) -> HttpResponse:
    if private_code:
        response.set_cookie(COOKIE, private_code, **_private())
    return response


def _private() -> dict[str, Any]:
    return {"httponly": True, "samesite": "Lax", "secure": settings.SESSION_COOKIE_SECURE}


def known_code(request: HttpRequest, participant: Participant) -> str:
    code = request.COOKIES.get(COOKIE, "")
    return code if code and enrolment.holder_of(code) == participant else ""
