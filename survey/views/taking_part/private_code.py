"""Taking a break."""

from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from survey.models import Participant
from survey.taking_part import enrolment
from survey.views.taking_part import session
from tutor.web.users import user_of


@session.for_participants
def show(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        code = enrolment.renew_code(participant)
        update_session_auth_hash(request, user_of(request))  # this device stays signed in
        return session.remember_code(redirect("survey:private_code"), code)
    context = {"participant": participant, "private_code": session.known_code(request, participant)}
    return render(request, "survey/taking_part/break.html", context)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    return session.sign_out(request, "signed_out")
