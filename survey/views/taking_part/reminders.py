"""Asking for reminders, and stopping them."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.models import Participant
from survey.taking_part import reminders
from survey.views.taking_part import session
from survey.views.taking_part.forms import ReminderForm


@session.for_participants
def change(request: HttpRequest, participant: Participant) -> HttpResponse:
    if "stop" in request.POST:
        reminders.stop(participant)
        return redirect("survey:reminders")
    form = None
    if reminders.can_be_asked_for(participant):
        form = ReminderForm(request.POST if request.method == "POST" else None)
    if form and form.is_valid():
        reminders.ask_for(participant, form.cleaned_data["address"])
        return redirect("survey:reminders")
    context = {
        "participant": participant,
        "design": participant.version.design,
        "address": reminders.address_of(participant),
        "reminder_form": form,
    }
    return render(request, "survey/taking_part/reminders.html", context)


@never_cache
def stop(request: HttpRequest, token: str) -> HttpResponse:
    """From a reminder's link. Only a POST stops them, since mail programs fetch links."""
    participant = Participant.objects.filter(reminders__token=token).first()
    if participant and request.method == "POST":
        reminders.stop(participant)
        return redirect("survey:stop_reminders", token)
    return render(request, "survey/taking_part/stop_reminders.html", {"asked": bool(participant)})
