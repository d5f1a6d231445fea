from itertools import pairwise
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.models import User
from survey.access import manages, study_for
from survey.editing import plan_rules
from survey.editing.arm_differences import arm_in_words
from survey.editing.arm_warnings import things_to_check
from survey.editing.changes import design_changes, endpoint_changes, setup_changes
from survey.editing.fields import LAYOUTS, desk_in_words
from survey.editing.wave_words import waves_in_words
from survey.models import Study
from survey.personal.retention import keep_until
from survey.studies import budget, versions
from tutor.for_studies import day_is_spent

DONE = {
    "pilot": "The pilot has started. Try the link yourself.",
    "open": "The study is open.",
    "publish": "Those who join from now on get the new version.",
    "close": "The study is closed, and its tests now show in the results.",
    "change_model": "Those under way now get the server’s model, and their turns are marked.",
}


def link_to(request: HttpRequest, path: str) -> str:
    return (
        settings.TUTOR_SITE_URL + path
        if settings.TUTOR_SITE_URL
        else request.build_absolute_uri(path)
    )


@login_required
def overview(request: HttpRequest, name: str) -> HttpResponse:
    return overview_page(request, study_for(request.user, name))


def overview_page(request: HttpRequest, study: Study, **extra: str) -> HttpResponse:
    link, history = link_to(request, reverse("survey:join", args=[study.code])), _history(study)
    running = study.status in ("pilot", "open") and not study.simulated
    latest = history[0]["version"] if history else None
    frozen, now = latest.setup if latest else None, versions.setup_now(study)
    in_use = latest.setups if latest and running else {}
    uses_main_model = any(not setup.endpoint for setup in in_use.values())
    context = {
        **_design_context(study),
        **_retention(study),
        "statuses": Study.Status.choices,
        "running": running,
        "tokens_spent": budget.spent_by(study),
        "budget_is_spent": running and budget.is_spent(study),
        "day_is_spent": running and day_is_spent(),
        "history": history,
        "pending": versions.pending_changes(study) if running else [],
        "edited": history and history[0]["version"].design != versions.working_design(study),
        "frozen": frozen,
        "now": now,
        "models_in_use": {(each.endpoint, each.model): each for each in in_use.values()}.values(),
        "model_changed": (
            uses_main_model
            and frozen
            and (frozen.model, frozen.provider) != (now.model, now.provider)
        ),
        **_to_be_moved(study),
        "link": link,
        "code_link": link_to(request, reverse("survey:join_by_code")),
        "link_is_local": urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"),
        "manages": manages(request.user, study),
        "colleagues": study.colleagues.order_by("username"),
    }
    return render(request, "survey/designing/overview.html", context | extra)


def _design_context(study: Study) -> dict[str, Any]:
    design = versions.working_design(study)
    in_words = {
        "layout": LAYOUTS[design.layout],
        "features": desk_in_words(design),
        "waves": waves_in_words(design),
        "arms": [(arm, arm_in_words(arm)) for arm in design.arms],
    }
    return {"study": study, "design": design, "seen": versions.fingerprint(study), **in_words}


def _to_be_moved(study: Study) -> dict[str, Any]:
    people = versions.on_another_model(study)
    return {"on_another_model": people, "new_models": versions.models_to_move_to(people)}


def _retention(study: Study) -> dict[str, Any]:
    return {"keep_until": keep_until(study)}


def _history(study: Study) -> list[dict[str, Any]]:
    """Newest first."""
    frozen = list(study.versions.select_related("setup"))
    changes = {
        new.number: [
            *design_changes(old.design, new.design),
            *setup_changes(old.setup, new.setup),
            *endpoint_changes(old.setups, new.setups),
        ]
        for old, new in pairwise(frozen)
    }
    return [
        {"version": version, "changes": changes.get(version.number)} for version in reversed(frozen)
    ]


@login_required
def move(request: HttpRequest, name: str, move: str) -> HttpResponse:
    study = study_for(request.user, name)
    if move not in versions.MOVES:
        raise Http404
    if request.method == "POST":
        try:
            versions.make_move(
                study, move, request.user.get_username(), request.POST.get("seen", "")
            )
            messages.success(request, DONE[move])
        except versions.Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("survey:study", name)
    real = study.participants.filter(pilot=False, withdrawn_at=None)
    design = versions.working_design(study)
    context = _design_context(study) | {
        "move": move,
        "to_check": [*things_to_check(design), *plan_rules.advice(design)],
        "obstacles": versions.obstacles(study, move),
        "pending": versions.pending_changes(study),
        "now": versions.setup_now(study),
        **_to_be_moved(study),
        "finished": real.exclude(finished_at=None).count(),
        "unfinished": real.filter(finished_at=None).count(),
    }
    return render(request, "survey/designing/move.html", context)


@login_required
@require_POST
def discard(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    try:
        versions.discard_changes(study, request.user.get_username(), request.POST.get("seen", ""))
        messages.success(request, "The design is that of the last version again.")
    except versions.Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("survey:study", name)


@login_required
@require_POST
def invite(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    typed = request.POST.get("username", "").strip().replace("\0", "")
    colleague = User.objects.filter(username__iexact=typed, is_researcher=True).first()
    if not manages(request.user, study):
        return _only_the_owner(request, study, "invite")
    if colleague is None:
        error = (
            "No researcher has this username. Whoever runs the site makes one with “metacrit-tutor "
            "researcher”."
        )
        return overview_page(request, study, typed=typed, invite_error=error)
    if colleague != study.owner and not study.colleagues.contains(colleague):
        study.colleagues.add(colleague)
        versions.log(study, request.user.get_username(), "invited a colleague", colleague.username)
    messages.success(request, f"{colleague.username} can see and edit this study.")
    return redirect("survey:study", name)


@login_required
@require_POST
def remove_colleague(request: HttpRequest, name: str) -> HttpResponse:
    study = study_for(request.user, name)
    colleague = study.colleagues.filter(username=request.POST.get("username", "")).first()
    if colleague and (colleague == request.user or manages(request.user, study)):
        study.colleagues.remove(colleague)
        versions.log(study, request.user.get_username(), "removed a colleague", colleague.username)
        messages.success(request, f"{colleague.username} no longer has access to “{study}”.")
    elif colleague:
        return _only_the_owner(request, study, "remove")
    return (
        redirect("survey:studies") if colleague == request.user else redirect("survey:study", name)
    )


def _only_the_owner(request: HttpRequest, study: Study, action: str) -> HttpResponse:
    response = overview_page(
        request, study, invite_error=f"Only the study’s owner can {action} colleagues."
    )
    response.status_code = 403
    return response
