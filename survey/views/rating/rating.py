from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.access import rater_for
from survey.models import DraftRating
from survey.results.raters import handing_out
from survey.results.raters.handing_out import Desk
from survey.results.raters.pool import scheme_of
from survey.results.raters.practice import comparisons
from survey.results.tidy import prompt_of
from survey.views.rating.forms import LevelsForm
from tutor.web.users import user_of

TEMPLATE = "survey/rating/rate.html"
GONE = (
    "That text is no longer yours to rate, so nothing more was saved for it. It may be finished, "
    "have gone to another rater, or have been withdrawn."
)


@login_required
@never_cache
def rate(request: HttpRequest, rater_id: UUID) -> HttpResponse:
    rater = rater_for(user_of(request), rater_id)
    if (scheme := scheme_of(rater.study)) is None:
        return render(request, TEMPLATE)
    desk = Desk(rater, scheme)
    if request.method == "POST":
        return _keep(request, desk)
    rating = desk.open_rating(request.GET.get("text", "")) or desk.next_rating()
    return _show(request, desk, rating)


@transaction.atomic
def _keep(request: HttpRequest, desk: Desk) -> HttpResponse:
    """The page also sends each choice as it is made, with the action `keep`."""
    desk.lock()
    rating, action = desk.open_rating(request.POST.get("text", "")), request.POST.get("action")
    if rating is None:
        if action == "keep":
            return JsonResponse({"problem": GONE})
        messages.error(request, GONE)
    elif action == "pass":
        handing_out.pass_on(rating)
    else:
        form = LevelsForm(rating.pooled.rubric, rating.levels, request.POST)
        handing_out.keep(rating, form.levels(), finish=form.is_valid() and action != "keep")
        if action == "keep":
            return JsonResponse({"problem": ""})
        if form.errors:
            return _show(request, desk, rating, form)
        if rating.role == DraftRating.Role.PRACTICE and not desk.practice_left().exists():
            return redirect("survey:rating_practice", desk.rater.id)
    return redirect("survey:rate", desk.rater.id)


def _show(
    request: HttpRequest, desk: Desk, rating: DraftRating | None, form: LevelsForm | None = None
) -> HttpResponse:
    last = desk.changeable()
    context: dict[str, Any] = {
        "rater": desk.rater,
        "rated": desk.finished().count(),
        "previous": last.id.hex if last and last != rating else "",
        "practice_left": desk.practice_left().count(),
        "has_practised": desk.ratings.filter(role=DraftRating.Role.PRACTICE).exists(),
    }
    if rating:
        pooled, trial = rating.pooled, rating.pooled.trial
        prompt, _ = prompt_of(trial.participant.version.design, trial.task, trial.prompt)
        context |= {
            "token": rating.id.hex,
            "text": pooled.text,
            "prompt": prompt if desk.scheme.rules.show_prompt else "",
            "rubric": pooled.rubric.name,
            "form": form or LevelsForm(pooled.rubric, rating.levels),
            "can_pass": not (rating.finished_at or rating.role == DraftRating.Role.PRACTICE),
        }
    return render(request, TEMPLATE, context)


@login_required
@never_cache
def practice(request: HttpRequest, rater_id: UUID) -> HttpResponse:
    """Only after the whole round, or the others' scores would sway theirs."""
    rater = rater_for(user_of(request), rater_id)
    scheme = scheme_of(rater.study)
    if scheme is None or Desk(rater, scheme).practice_left().exists():
        return redirect("survey:rate", rater.id)
    context = {"rater": rater, "comparisons": comparisons(scheme)}
    return render(request, "survey/rating/practice.html", context)
