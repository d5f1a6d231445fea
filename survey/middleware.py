"""A participant's account serves only their study."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from survey.models import Participant

STUDY_PAGES = "survey.views.taking_part."  # modules of views
DRAFT_AND_CHAT = (
    "api:state",
    "api:send",
    "api:draft",
    "api:stop",
    "api:retry",
    "api:close_contacts",
)
# The feature that opens each further route. A route that is not here is closed to participants.
OPENED_BY = {
    "api:open_file": "open_file",
    "api:download": "download",
    "api:printout": "download",
    "api:notes": "language_notes",
    "api:note": "language_notes",
    "api:look_up": "look_up",
    "api:versions": "versions",
    "versions": "versions",
    "api:plan": "plan",
    "api:save_plan": "plan",
    "memory": "memory",
}


def participant_of(request: HttpRequest) -> Participant | None:
    user = request.user
    if not user.is_authenticated or user.has_usable_password():  # saves other learners a query
        return None
    return getattr(user, "participant", None)


class KeepToTheStudy(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        route = request.resolver_match.view_name if request.resolver_match else ""
        if view.__module__.startswith(STUDY_PAGES) or route in DRAFT_AND_CHAT:
            return None
        participant = participant_of(request)
        if participant is None or OPENED_BY.get(route) in participant.desk_features:
            return None
        if route.startswith("api:"):
            return JsonResponse({"error": "This is not a part of the study."}, status=403)
        return redirect("survey:step")
