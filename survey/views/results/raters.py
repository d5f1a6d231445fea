"""The researcher's side of rating: the raters, the rules, and how far they have come."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from survey.access import managed_study_for, manages, study_for
from survey.editing import rules
from survey.editing.forms import SECTIONS, SectionForm
from survey.editing.merging import merge
from survey.models import DraftRating, RatingScheme, Study
from survey.models.rating import COUNTED_ROLES
from survey.results.raters import invitations, pool
from survey.results.raters.practice import comparisons
from survey.results.raters.report import report_of
from survey.results.raters.scores import FINAL_RULE
from survey.studies.versions import Refused, working_design
from tutor.models.rubric import rubrics_for
from tutor.web.forms import posted
from tutor.web.links import full_url
from tutor.web.users import user_of


@login_required
@never_cache
def raters(request: HttpRequest, name: str) -> HttpResponse:
    study, user = study_for(request.user, name), user_of(request)
    context: dict[str, Any] = {"study": study, "manages": manages(user, study)}
    if scheme := pool.scheme_of(study):
        if request.method == "POST":
            messages.error(request, pool.ALREADY_STARTED)
            return redirect("survey:raters", name)
        pool.fill(scheme)
        context |= {"report": report_of(study), "comparisons": comparisons(scheme)}
    else:
        design = working_design(study)
        form = SectionForm(SECTIONS["raters"], design, posted(request))
        form.offer_rubrics(dict(rubrics_for(user)))
        if form.is_valid() and _start(study, form, user.username):
            messages.success(request, "Rating has started. Your raters can begin.")
            return redirect("survey:raters", name)
        context["form"] = form
    context |= {"raters": _listed(request, study, scheme), "final_rule": FINAL_RULE}
    return render(request, "survey/rating/raters.html", context)


def _start(study: Study, form: SectionForm, actor: str) -> bool:
    design = merge(form.edits(), form.base, {})
    known = set(rules.faults(form.base))  # a new one can be the plan's, if it loses its outcome
    form.refuse([fault for fault in rules.faults(design) if fault not in known], {})
    if form.errors:
        return False
    try:
        pool.start(study, design, actor)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return not form.errors


def _listed(request: HttpRequest, study: Study, scheme: RatingScheme | None) -> list[Any]:
    def finished(*roles: str) -> Count:
        given = Q(ratings__pooled__scheme=scheme, ratings__finished_at__isnull=False)
        return Count("ratings", filter=given & Q(ratings__role__in=roles))

    listed = study.raters.select_related("user").annotate(
        practised=finished(DraftRating.Role.PRACTICE),
        rated=finished(*COUNTED_ROLES),
        passed=finished(DraftRating.Role.PASSED),
    )
    return [
        (rater, _link(request, rater.code) if invitations.is_open(rater) else "")
        for rater in listed.order_by("number")
    ]


def _link(request: HttpRequest, code: str) -> str:
    return full_url(request, reverse("survey:rater_invitation", args=[code]))


@require_POST
@login_required(redirect_field_name=None)
def invite_rater(request: HttpRequest, name: str) -> HttpResponse:
    rater = invitations.invite(managed_study_for(request.user, name), request.user.get_username())
    messages.success(request, f"Send the link of {rater} to one person.")
    return redirect("survey:raters", name)


@require_POST
@login_required(redirect_field_name=None)
def remove_rater(request: HttpRequest, name: str) -> HttpResponse:
    for rater in managed_study_for(request.user, name).raters.filter(is_removed=False):
        if rater.id.hex == request.POST.get("rater"):
            invitations.remove(rater, request.user.get_username())
            messages.success(request, f"{rater} is removed. Any ratings that they finished count.")
    return redirect("survey:raters", name)
