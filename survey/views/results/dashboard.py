import json
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.cache import cache
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from survey.access import study_for
from survey.analysis.arms import reporting_order
from survey.export import jobs
from survey.models import Study
from survey.results.measures.aspects import PREFIX
from survey.results.results import (
    CACHE_SECONDS,
    Results,
    cached_results,
    fingerprint_of,
    results_of,
)
from survey.studies.exclusions import REASONS
from tutor.for_studies import PARTS
from tutor.web.users import user_of

AGREEMENT = {
    "kappa_between_tasks": "Cohen’s κ between tasks",
    "kappa_between_participants": "Cohen’s κ between participants",
    "fleiss_kappa": "Fleiss’ κ",
    "krippendorff_alpha": "Krippendorff’s α",
}
TYPES = {"svg": "image/svg+xml", "png": "image/png"}
LARGE = 100  # with more participants, a job works out the results and draws the charts


@login_required
def results(request: HttpRequest, name: str) -> HttpResponse:
    study, exclusions = study_for(request.user, name), _with_exclusions(request)
    if not _is_large(study):
        return _dashboard(request, study, results_of(study, exclusions))
    latest = fingerprint_of(study, exclusions)
    # While answers come in, a job's results are behind as soon as it ends.
    shown = _shown(request) or latest
    made = json.loads(jobs.made_for(study, f"{shown}.json") or "{}")
    if "analysis" in made:  # an earlier release's have none
        return _dashboard(request, study, made, behind=shown != latest)
    return redirect(
        "job", jobs.start(jobs.RESULTS, study, user_of(request), exclusions=exclusions).id
    )


def _dashboard(
    request: HttpRequest, study: Study, shown_results: Results, behind: bool = False
) -> HttpResponse:
    survey = shown_results["preference"] or shown_results["statements"]
    has_raters = shown_results["raters"] or shown_results["study"].get("needs_raters")
    context = {
        "study": study,
        "results": shown_results,
        "tutors": reporting_order(shown_results["fidelity"]),
        "charts": _charts(shown_results),
        "aspects": {
            key: aspect for key, aspect in survey["aspects"].items() if aspect["participants"]
        },
        "agreement": AGREEMENT,
        "reasons": REASONS,
        "parts": PARTS,
        "behind": behind,
        "shows_writing": shown_results["drafts"] or not has_raters,
        **_outcomes(shown_results["analysis"], shown_results["tests"]),
    }
    return render(request, "survey/results/dashboard.html", context)


def _outcomes(analysis: Results, tests: bool) -> dict[str, Any]:
    plan = analysis["plan"]
    primary, *others = (
        outcome
        | {
            "key": key,
            "label": plan["labels"].get(key, key),
            "wave_title": plan["wave_titles"].get(outcome["wave"]),
        }
        for key, outcome in analysis["outcomes"].items()
    )
    # The aspects have their own panels.
    others = [each for each in others if not each["key"].startswith(PREFIX)]
    return {
        "analysis": analysis,
        "outcome": primary,
        "primary_outcomes": [primary],
        "other_outcomes": others,
        "secondary_outcomes": list(_secondary(others)),
        "difference_columns": 4 + tests + bool(plan["wave_titles"]),
    }


def _secondary(outcomes: list[Results]) -> Iterator[Results]:
    """Without contrasts with an arm that has no value, as a control has no rating."""
    for outcome in outcomes:
        arms = {mean["arm"] for mean in outcome["means"] if mean["n"]}
        shown = [each for each in outcome["differences"] if {each["first"], each["second"]} <= arms]
        if shown:
            yield outcome | {"differences": shown}


@login_required
@never_cache
def chart(request: HttpRequest, name: str, chart: str, kind: str) -> HttpResponse:
    study = study_for(request.user, name)
    if kind not in TYPES:
        raise Http404
    picture = (_drawn_by_a_job if _is_large(study) else _drawn_now)(request, study, chart, kind)
    if picture is None:
        raise Http404
    return HttpResponse(picture, content_type=TYPES[kind])


def _drawn_by_a_job(request: HttpRequest, study: Study, chart: str, kind: str) -> bytes | None:
    shown = _shown(request) or fingerprint_of(study, _with_exclusions(request))
    return jobs.made_for(study, f"{shown}/{chart}.{kind}")


def _drawn_now(request: HttpRequest, study: Study, chart: str, kind: str) -> bytes | None:
    shown_results = cached_results(study, _shown(request)) or results_of(
        study, _with_exclusions(request)
    )
    if (figure := _charts(shown_results).get(chart)) is None:
        return None
    return cache.get_or_set(
        f"chart:{shown_results['fingerprint']}:{chart}:{kind}", getattr(figure, kind), CACHE_SECONDS
    )


def _is_large(study: Study) -> bool:
    return study.participants.count() > LARGE


def _shown(request: HttpRequest) -> str:
    shown = request.GET.get("data", "")
    return shown if shown.isalnum() and len(shown) < 65 else ""


def _with_exclusions(request: HttpRequest) -> bool:
    return request.GET.get("exclusions") != "off"


def _charts(shown_results: Results) -> dict[str, Any]:
    from survey.analysis.figures import charts

    return charts(shown_results)
