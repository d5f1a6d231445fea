"""What a researcher can do for one participant.

Each action is logged in the transaction that does it.
"""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.access import participant_for, still_taking_part
from survey.models import Participant
from survey.personal import erasure
from survey.studies.versions import Refused, log
from survey.taking_part import enrolment, progress, waves
from survey.taking_part.alerts import unseen_disclosures
from survey.views.designing.overview import link_to


@login_required
@never_cache
def participant(request: HttpRequest, name: str, pseudonym: str) -> HttpResponse:
    person = participant_for(request.user, name, pseudonym)
    if request.method != "POST":
        return _page(request, person)
    if (action := request.POST.get("action", "")) not in ACTIONS:
        raise Http404
    try:
        messages.success(request, _act(request, person, action))
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("survey:participant", name, pseudonym)


@transaction.atomic
def _act(request: HttpRequest, shown: Participant, action: str) -> str:
    if (person := still_taking_part(shown.pk)) is None:
        raise Refused(f"{shown} has withdrawn.")
    if person.cluster and action != "withdraw":
        raise Refused(
            f"{person} is a pupil, who uses their own account and goes at their class’s pace."
        )
    return ACTIONS[action](request, person)


def _page(request: HttpRequest, person: Participant) -> HttpResponse:
    step = progress.step_of(person)
    context = {
        "study": person.study,
        "person": person,
        "step": step,
        "step_title": progress.title_of(person),
        "schedule": waves.schedule_of(person),
        "has_code": bool(progress.code_of(person)),
        "can_move_on": step.kind not in (*progress.OWN_CHOICE, progress.LAST),
        "disclosures": person.user.disclosures.select_related("conversation")
        if person.user
        else [],
        "last_unseen": unseen_disclosures()
        .filter(learner__participant=person)
        .order_by("created_at")
        .last(),
        "events": person.study.events.filter(pseudonym=person.pseudonym),
        "new_link": request.session.pop(f"link:{person.id}", ""),
    }
    return render(request, "survey/running/participant.html", context)


def _log(request: HttpRequest, person: Participant, action: str, detail: str = "") -> None:
    log(person.study, request.user.get_username(), action, detail, person.pseudonym)


def _move_on(request: HttpRequest, person: Participant) -> str:
    step = progress.step_of(person)
    if step.key != request.POST.get("step"):
        raise Refused(f"{person} had already gone on, so nothing was skipped.")
    if step.kind == progress.GATE and person.study.closed_at:
        raise Refused("The study is closed, so no further wave can begin.")
    if not progress.move_on(person):
        raise Refused(f"The step “{step.title}” cannot be skipped.")
    _log(request, person, "moved on", f"Skipped “{step.title}”")
    return f"{person} is now at “{progress.title_of(person)}”."


def _reissue(request: HttpRequest, person: Participant) -> str:
    request.session[f"link:{person.id}"] = link_to(request, enrolment.reissue(person))
    _log(request, person, "reissued the link")
    return "The old link and private code no longer work, and every device is signed out."


def _release_code(request: HttpRequest, person: Participant) -> str:
    if not progress.code_of(person):
        if not progress.release_code(person):
            raise Refused(f"{person} has not begun a wave, so there is no code yet.")
        _log(request, person, "released the code")
    return f"{person} can see their completion code."


def _withdraw(request: HttpRequest, person: Participant) -> str:
    if request.POST.get("typed", "").strip().upper() != person.pseudonym.upper():
        raise Refused(f"Nothing was erased. To withdraw this participant, type {person}.")
    erasure.withdraw(person)
    _log(request, person, "withdrew the participant")
    return f"{person} is withdrawn, and their data is erased."


def _help_given(request: HttpRequest, person: Participant) -> str:
    if (
        Participant.objects.filter(pk=person.pk)
        .exclude(help_called_at=None)
        .update(help_called_at=None)
    ):
        _log(request, person, "answered a call for help")
    return "The call is marked as answered."


def _support_seen(request: HttpRequest, person: Participant) -> str:
    """Only up to the disclosure that the page showed: a later one must still raise its alert."""
    unseen = unseen_disclosures().filter(learner__participant=person)
    if shown := next(
        (each for each in unseen if str(each.id) == request.POST.get("disclosure")), None
    ):
        Participant.objects.filter(pk=person.pk).update(support_seen_at=shown.created_at)
        _log(request, person, "saw an alert")
    return "Marked as seen."


ACTIONS = {
    "move_on": _move_on,
    "reissue": _reissue,
    "release_code": _release_code,
    "withdraw": _withdraw,
    "help_given": _help_given,
    "support_seen": _support_seen,
}
