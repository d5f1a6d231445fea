"""A teacher reads an invitation, and lets the study invite a class. No page here counts pupils."""

from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache

from accounts.models import User
from survey.access import studies_for
from survey.in_class import inviting, placing
from survey.in_class.access import invited_by, study_class_for
from survey.models import Study
from tutor.for_studies import classes_of
from tutor.models import SchoolClass
from tutor.web.forms import posted
from tutor.web.users import user_of

FURTHEST_START = timedelta(days=366)


class AcceptForm(forms.Form):
    school_class = forms.ModelChoiceField(SchoolClass.objects.none(), label="Your class")
    first_day = forms.DateField(
        label="The first day",
        required=False,
        help_text="Leave it empty to begin now. Parts that open after some days count from it.",
        widget=forms.DateInput({"type": "date"}),
    )
    understood = forms.BooleanField(
        label="I have read this page, and my school allows the study",
        error_messages={"required": "Please tick this box first."},
    )

    def __init__(self, data: Any, teacher: User) -> None:
        super().__init__(data)
        self.classes = classes_of(teacher).filter(archived_at=None)
        self.fields["school_class"].queryset = self.classes  # type: ignore[attr-defined]

    def clean(self) -> None:
        day, school_class = (self.cleaned_data.get(name) for name in ("first_day", "school_class"))
        if day and school_class:
            today = timezone.localdate(timezone=school_class.zone)
            if not today <= day <= today + FURTHEST_START:
                self.add_error("first_day", "Choose today, or a day in the next twelve months.")

    @property
    def starts_at(self) -> datetime:
        day: date | None = self.cleaned_data["first_day"]
        zone = self.cleaned_data["school_class"].zone
        start = datetime.combine(day, time(), zone) if day else timezone.now()
        return max(start, timezone.now()).replace(second=0, microsecond=0)


@login_required
@never_cache
def invitation(request: HttpRequest, invitation_code: str) -> HttpResponse:
    study, teacher = invited_by(invitation_code), user_of(request)
    if not teacher.may_teach:
        return render(request, "tutor/classes/not_a_teacher.html", status=403)
    form = AcceptForm(posted(request), teacher)
    if form.is_valid():
        school_class = form.cleaned_data["school_class"]
        try:
            study_class = inviting.accept(study, school_class, form.starts_at, teacher)
            messages.success(request, "Your pupils now find the invitation on “My writing”.")
            return redirect("survey:class_study", school_class.id, study_class.id)
        except inviting.Refused as refusal:
            form.add_error(None, str(refusal))
    context = {"form": form, "why_not": inviting.why_no_class_can_join(study)}
    if study.opening_version():  # before that, its design is the researchers' own
        context |= _about(study, teacher)
    return render(request, "survey/in_class/invitation.html", context)


@login_required
@never_cache
def class_study(request: HttpRequest, class_id: UUID, study_class_id: int) -> HttpResponse:
    teacher = user_of(request)
    study_class = study_class_for(teacher, class_id, study_class_id)
    if request.method == "POST":
        if "sure" in request.POST:
            inviting.leave(study_class, teacher)
        return redirect("survey:class_study", class_id, study_class_id)
    context = {
        "class": study_class.school_class,
        "left_at": study_class.left_at,
        "assignments": [
            each.class_task for each in study_class.assignments.select_related("class_task")
        ],
    }
    return render(
        request, "survey/in_class/class_study.html", context | _about(study_class.study, teacher)
    )


def _about(study: Study, teacher: User) -> dict[str, Any]:
    design = placing.latest_version(study).design
    return {
        "design": design,
        "plan": inviting.plan_for(design, timezone.now()),
        "is_in_the_team": studies_for(teacher).contains(study),
    }
