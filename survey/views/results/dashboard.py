from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from survey.access import study_for
from survey.exclusions import REASONS
from survey.results import CACHE_SECONDS, Results, cached_results, results_of

AGREEMENT = {
    "kappa_between_tasks": "Cohen’s κ between tasks",
    "kappa_between_participants": "Cohen’s κ between participants",
    "fleiss_kappa": "Fleiss’ κ",
    "krippendorff_alpha": "Krippendorff’s α",
}
TYPES = {"svg": "image/svg+xml", "png": "image/png"}


@login_required
def results(request: HttpRequest, name: str) -> HttpResponse:
    from survey.analysis.estimates import CONDITIONS

    study = study_for(request.user, name)
    found = results_of(study, _with_exclusions(request))
    survey = found["preference"] or found["statements"]
    context = {
        "study": study,
        "results": found,
        "conditions": CONDITIONS,
        "charts": _charts(found),
        "aspects": {key: aspect for key, aspect in survey["aspects"].items() if aspect["participants"]},
        "agreement": AGREEMENT,
        "reasons": REASONS,
    }
    return render(request, "survey/results/dashboard.html", context)


@login_required
@never_cache
def chart(request: HttpRequest, name: str, chart: str, kind: str) -> HttpResponse:
    study = study_for(request.user, name)
    shown = request.GET.get("data", "")
    found = cached_results(study, shown) if shown.isalnum() and len(shown) < 65 else None
    found = found or results_of(study, _with_exclusions(request))
    if kind not in TYPES or (figure := _charts(found).get(chart)) is None:
        raise Http404
    picture = cache.get_or_set(f"chart:{found['fingerprint']}:{chart}:{kind}", getattr(figure, kind), CACHE_SECONDS)
    return HttpResponse(picture, content_type=TYPES[kind])


def _with_exclusions(request: HttpRequest) -> bool:
    return request.GET.get("exclusions") != "off"


def _charts(found: Results) -> dict[str, Any]:
    from survey.analysis.figures import charts

    return charts(found)
