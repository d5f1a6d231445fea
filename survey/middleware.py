"""A participant's account serves only their study."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from survey.models import Participant

OPEN_TO_PARTICIPANTS = ("survey.views.taking_part.", "tutor.api")  # modules of views


def participant_of(request: HttpRequest) -> Participant | None:
    user = request.user
    if not user.is_authenticated or user.has_usable_password():  # saves other learners a query
        return None
    return getattr(user, "participant", None)


class KeepToTheStudy(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> HttpResponse | None:
        if view.__module__.startswith(OPEN_TO_PARTICIPANTS) or not participant_of(request):
            return None
        return redirect("survey:step")
