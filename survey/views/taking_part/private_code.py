"""Taking a break."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from survey import enrolment
from survey.models import Participant
from survey.views.taking_part import session


@session.for_participants
def show(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        return session.remember_code(redirect("survey:private_code"), enrolment.renew_code(participant))
    context = {"participant": participant, "private_code": session.known_code(request, participant)}
    return render(request, "survey/taking_part/break.html", context)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    return session.sign_out(request, "signed_out")
