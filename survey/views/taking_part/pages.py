"""One address shows the current step.

A form names its step, so an old tab or a second click changes nothing.
"""

from bisect import bisect_right
from urllib.parse import urlencode

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from survey.access import still_taking_part
from survey.middleware import participant_of
from survey.models import Participant
from survey.personal import erasure
from survey.taking_part import presence, progress, waves
from survey.taking_part.alerts import check_step
from survey.views.taking_part import session
from survey.views.taking_part.steps import PAGES, Page, TurnedAway
from tutor.for_studies import contacts
from tutor.web.security import signed_out

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete"


@session.for_participants
def step(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method != "POST":
        current = progress.catch_up(participant)
        presence.note_seen(participant)
        return _show(request, PAGES[current.kind](participant, current, None))
    presence.note_seen(participant)  # what they post is kept, even if its window has closed
    told = check_step(participant, request.POST, typing=False)
    try:
        with transaction.atomic():
            page = _keep(request, participant)
            complete = page is not None and page.complete()
    except TurnedAway as why:
        erasure.turn_away(participant, str(why))
        return session.sign_out(request, str(why))
    if page and not complete and page.step.kind == progress.GATE:
        return redirect("survey:step")  # its window has not opened, or has closed meanwhile
    if page and not complete:
        return _show(request, page)
    if page and page.step.kind == "introduction" and any(each.is_new for each in told):
        # The contacts must not wait for the model that makes the profile.
        return _show(request, page)
    if page:
        page.linger()
        progress.advance(page.participant, page.step)
    return redirect("survey:step")


@require_POST
def save(request: HttpRequest) -> HttpResponse:
    """Takes the fields that changed. With none, it only says that the participant is at work."""
    participant = participant_of(request)
    if participant is None:
        # The page then loads again, and says why.
        gone = {"current": False, "code": "", "problem": ""}
        return JsonResponse(gone) if session.has_withdrawn(request) else signed_out()
    presence.note_seen(participant)
    told = check_step(participant, request.POST, typing=True)
    shown = (
        {"contacts": contacts.panel_for(request.user.pk)} if any(told) and request.user.pk else {}
    )
    with transaction.atomic():
        page = _keep(request, participant)
    return JsonResponse(
        {
            "current": page is not None,
            "code": progress.code_of(participant),
            "problem": problems_of(page, request.POST),
            **shown,
        }
    )


@require_POST
@session.for_participants
def call_for_help(request: HttpRequest, participant: Participant) -> HttpResponse:
    presence.call_for_help(participant)
    return redirect("survey:step")


def _keep(request: HttpRequest, sender: Participant) -> Page | None:
    """Stores what was posted, if it belongs to the current step. Call it in a transaction."""
    if (participant := still_taking_part(sender.pk)) is None:
        raise Http404
    current = progress.step_of(participant)
    if request.POST.get("step") != _token(participant, current):
        return None
    page = PAGES[current.kind](participant, current, request.POST)
    page.keep()
    if current.kind in progress.WRITING and request.POST.get("pastes"):
        presence.note_pastes(page.trial, request.POST["pastes"])
    return page


def _token(participant: Participant, step: progress.Step) -> str:
    """Also names the participant, since two people can use one browser."""
    return f"{participant.pk}:{step.key}"


def _show(request: HttpRequest, page: Page) -> HttpResponse:
    participant = page.participant
    part_number, steps = _part_with(page.step, progress.steps_for(participant))
    code = progress.code_of(participant)
    context = {
        "completion_code": code,
        "participant": participant,
        "design": page.design,
        "step": page.step,
        "token": _token(participant, page.step),
        "number": steps.index(page.step) + 1,
        "total": len(steps),
        "part_number": part_number,
        "sitting": waves.latest_sitting(participant),
        "form": page.form,
        "words": words_of(page),
        "private_code": session.known_code(request, participant),
        "prolific_url": participant.prolific_id and f"{PROLIFIC_RETURN}?{urlencode({'cc': code})}",
    }
    return render(request, f"survey/taking_part/{page.template}.html", context | page.context())


def _part_with(step: progress.Step, steps: list[progress.Step]) -> tuple[int, list[progress.Step]]:
    """The number of its wave, and that sitting's steps. The first also has the opening ones."""
    later_gates = [index for index, each in enumerate(steps) if each.kind == progress.GATE][1:]
    bounds = [0, *later_gates, len(steps)]
    number = bisect_right(bounds, steps.index(step))
    return number, steps[bounds[number - 1] : bounds[number]]


def problems_of(page: Page | None, posted: QueryDict) -> str:
    """An empty box is no mistake yet."""
    return " ".join(
        error.messages[0]
        for name, errors in (page.form.errors.as_data() if page else {}).items()
        for error in errors
        if name in posted and error.code != "required"
    )


def words_of(page: Page) -> str:
    return f"survey/taking_part/words/{_words(page)}.html"


def _words(page: Page) -> str:
    if page.step.kind == "draft" and not page.design.arm_named(page.trial.condition).has_tutor:
        return "draft_alone"
    if page.step.kind != "questions":
        return page.step.kind
    return "comparison" if page.design.layout == "within" else "statements"
