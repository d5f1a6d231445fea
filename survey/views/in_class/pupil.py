"""A pupil's own pages: the invitation, the study's questions, and leaving."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from survey.access import still_taking_part
from survey.design import Design
from survey.in_class import consent, questions
from survey.in_class.access import pupil_for
from survey.models import InvitedPupil
from survey.personal import erasure
from survey.taking_part import enrolment, presence
from survey.taking_part.alerts import check_texts
from survey.views.taking_part import pages
from survey.views.taking_part.forms import AgeForm, GuardianForm
from survey.views.taking_part.steps import PAGES, Page
from tutor.for_studies import contacts
from tutor.web.users import user_of

Answer = InvitedPupil.Answer
View = Callable[[HttpRequest, InvitedPupil], HttpResponse]


class ConsentForm(GuardianForm, AgeForm):
    use_required_attribute = False  # saying no needs nothing

    def __init__(self, data: Any, design: Design) -> None:
        super().__init__(data)
        age = AgeForm(data)
        self.is_minor = age.is_valid() and age.cleaned_data["age"] < design.adult_age
        if not (self.is_minor and design.minors_allowed):
            self.fields = {"age": self.fields["age"]}
        elif "guardian" not in data:  # they see the guardian's part for the first time
            self.is_bound, self.initial = False, {"age": age.cleaned_data["age"]}


def for_pupils(view: View) -> Callable[..., HttpResponse]:
    @never_cache
    @login_required
    @wraps(view)
    def respond(request: HttpRequest, study_class_id: int) -> HttpResponse:
        return view(request, pupil_for(user_of(request), study_class_id))

    return respond


@for_pupils
def my_study(request: HttpRequest, pupil: InvitedPupil) -> HttpResponse:
    design, answer = consent.version_for(pupil).design, request.POST.get("consent")
    form = ConsentForm(request.POST if answer == "yes" else None, design)
    if answer == "no":
        consent.stay_out(pupil, Answer.DECLINED)
        return _to("my_study", pupil)
    if form.is_valid():
        if form.is_minor and not design.minors_allowed:
            consent.stay_out(pupil, Answer.TOO_YOUNG)
            return _to("my_study", pupil)
        try:
            consent.agree(pupil, form.cleaned_data["age"], form.cleaned_data.get("guardian", ""))
            return _to("pupil_questions", pupil)
        except enrolment.NotOpen as why:
            messages.error(request, str(why))
    context = {
        "pupil": pupil,
        "design": design,
        "form": form,
        "can_agree": consent.is_open_to(pupil),
        "is_due": questions.due_step(pupil) is not None,
        "is_over": questions.is_over(pupil),
    }
    return render(request, "survey/in_class/my_study.html", context)


@for_pupils
def leave(request: HttpRequest, pupil: InvitedPupil) -> HttpResponse:
    if pupil.participant and request.method != "POST":
        return render(request, "survey/in_class/leave.html", {"pupil": pupil})
    if pupil.participant:
        erasure.withdraw(pupil.participant)
    return _to("my_study", pupil)


@for_pupils
def answer(request: HttpRequest, pupil: InvitedPupil) -> HttpResponse:
    participant, step = pupil.participant, questions.due_step(pupil)
    check_texts(user_of(request), request.POST, typing=False)
    if participant is None or step is None:
        return _to("my_study", pupil)
    presence.note_seen(participant)
    if request.method != "POST":
        return _show(request, pupil, PAGES[step.kind](participant, step, None))
    if page := _keep(request, pupil):
        if not page.complete():
            return _show(request, pupil, page)
        questions.note_answered(pupil, page.step)
    return _to("pupil_questions", pupil)


@require_POST
@for_pupils
def save(request: HttpRequest, pupil: InvitedPupil) -> HttpResponse:
    user = user_of(request)
    told = check_texts(user, request.POST, typing=True)
    shown = {"contacts": contacts.panel_for(user.pk)} if any(told) else {}
    if pupil.participant:
        presence.note_seen(pupil.participant)
    page = _keep(request, pupil)
    problem = pages.problems_of(page, request.POST)
    return JsonResponse({"current": page is not None, "code": "", "problem": problem, **shown})


@transaction.atomic
def _keep(request: HttpRequest, pupil: InvitedPupil) -> Page | None:
    """Stores what was posted, if it belongs to the step that is due."""
    participant = still_taking_part(pupil.participant_id)
    step = questions.due_step(pupil)
    if participant is None or step is None or request.POST.get("step") != _token(pupil, step.key):
        return None
    page = PAGES[step.kind](participant, step, request.POST)
    page.keep()
    return page


def _token(pupil: InvitedPupil, step_key: str) -> str:
    return f"{pupil.pk}:{step_key}"


def _show(request: HttpRequest, pupil: InvitedPupil, page: Page) -> HttpResponse:
    context = {
        "design": page.design,
        "step": page.step,
        "token": _token(pupil, page.step.key),
        "form": page.form,
        "words": pages.words_of(page),
        "in_class": {
            "answer": reverse("survey:pupil_questions", args=[pupil.study_class_id]),
            "save": reverse("survey:save_pupil_answers", args=[pupil.study_class_id]),
        },
    }
    return render(request, f"survey/taking_part/{page.template}.html", context | page.context())


def _to(route: str, pupil: InvitedPupil) -> HttpResponse:
    return redirect(f"survey:{route}", pupil.study_class_id)
