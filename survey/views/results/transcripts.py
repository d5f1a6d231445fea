import re
from typing import Any
from uuid import UUID

from django import forms
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from survey.access import study_for, turn_for, turns_in
from survey.models import Study, Trial

PER_PAGE = 12


class Search(forms.Form):
    q = forms.CharField(label="Words", required=False, max_length=200, widget=forms.SearchInput)
    participant = forms.CharField(required=False, max_length=20)

    def __init__(self, data: QueryDict, study: Study) -> None:
        super().__init__(data)
        arms = {arm.name: arm.name for each in study.versions.all() for arm in each.design.tutors}
        choices = ({"": "All"} | arms).items()
        self.fields["condition"] = forms.ChoiceField(label="Arm", required=False, choices=choices)


@login_required
def transcripts(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    form = Search(request.GET, study)
    trials = _matching(study, form.cleaned_data) if form.is_valid() else Trial.objects.none()
    trials = trials.select_related("participant", "conversation").prefetch_related(
        "conversation__turns"
    )
    page = Paginator(trials, PER_PAGE).get_page(request.GET.get("page"))
    context = {"study": study, "form": form, "page": page, "q": form.cleaned_data.get("q", "")}
    return render(
        request,
        "survey/results/transcripts.html",
        context | {"narrowed": any(form.cleaned_data.values())},
    )


def _matching(study: Study, search: dict[str, Any]) -> QuerySet[Trial]:
    trials = Trial.objects.filter(participant__study=study, conversation__isnull=False)
    if search["participant"]:
        trials = trials.filter(participant__pseudonym__iexact=search["participant"])
    if search["condition"]:
        trials = trials.filter(condition=search["condition"])
    if search["q"]:
        words = re.escape(search["q"])  # SQLite's LIKE ignores letter case only in ASCII
        turns = turns_in(study).filter(Q(message__iregex=words) | Q(reply__iregex=words))
        in_drafts = Q(first_draft__iregex=words) | Q(final_draft__iregex=words)
        trials = trials.filter(Q(conversation__in=turns.values("conversation")) | in_drafts)
    return trials.order_by("participant__joined_at", "id")


@login_required
def turn_steps(request: HttpRequest, name: str, id: UUID) -> HttpResponse:
    turn = turn_for(request.user, name, id)
    trial = turn.conversation.trial
    study = trial.participant.study
    context = {"study": study, "turn": turn, "trial": trial, "steps": turn.steps.all()}
    return render(request, "survey/results/steps.html", context)
