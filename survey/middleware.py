"""A participant's account serves only their study, and teachers see no data of their pupils."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from survey.access import studies_for, studies_taught_in
from survey.models import Participant

STUDY_PAGES = "survey.views.taking_part."  # modules of views
# Those of a study that show nothing of its participants. Any other is closed to their teachers.
OPEN_TO_TEACHERS = ("survey.views.designing.", "survey.views.in_class.")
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


class KeepTeachersBlind(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], _: Any, arguments: dict[str, Any]
    ) -> HttpResponse | None:
        module, user = view.__module__, request.user
        if "name" not in arguments or not module.startswith("survey.views."):
            return None
        taught = studies_taught_in(user) & studies_for(user)
        if (
            module.startswith(OPEN_TO_TEACHERS)
            or not taught.filter(name=arguments["name"]).exists()
        ):
            return None
        return render(request, "survey/in_class/not_for_teachers.html", status=403)
