"""How a design's arms run on this server, and what a version recorded of that."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from django.db.models import Q, QuerySet

from survey.design import Arm, Design
from survey.editing.arm_rules import steps_run_by
from survey.models import Study, Version
from tutor.for_studies import Pace, current_endpoint, pipeline_now, provider_of, rewording
from tutor.models import Setup
from tutor.pipeline.conditions import CONDITIONS

# What an arm's setup can have of its own, besides what its design says.
OF_AN_ARM = ("model", "prompt_version", "small_model", "model_options")


def setup_for(design: Design, arm: Arm | None = None) -> Setup:
    """With no arm, the one that a version's bare arms share. It is not saved."""
    name = arm.endpoint if arm else ""
    endpoint, prompts = current_endpoint(name), rewording.reworded(arm.prompts if arm else {})
    return Setup(
        arm=arm.name if arm else "",
        steps_off=arm.steps_off if arm else [],
        endpoint=name,
        model=endpoint.model if endpoint else "",
        provider=provider_of(endpoint) if endpoint else "",
        prompts=dict(prompts.texts),
        **pipeline_now(name) | {"prompt_version": prompts.version},
        even_wait=design.even_wait,
        pace=asdict(_pace(design)),
        desk=design.desk_of(arm) if arm else design.desk,
        show_fixes=design.show_fixes,
    )


def setups_for(design: Design) -> dict[str, Setup]:
    """As `Version.setups` would be if the design were frozen now."""
    return {arm.name: setup_for(design, None if arm.is_bare else arm) for arm in design.tutors}


def save_setups(base: Setup, own: Iterable[Setup]) -> Setup:
    base.save()
    for setup in own:
        setup.base = base
        setup.save()
    return base


def _pace(design: Design) -> Pace:
    """On each model, the slowest arms are those with the longest path and the most steps."""
    tutors = design.tutors
    work = {arm.name: (CONDITIONS[arm.condition].rounds, len(steps_run_by(arm))) for arm in tutors}
    most = {
        endpoint: max(work[arm.name] for arm in tutors if arm.endpoint == endpoint)
        for endpoint in {arm.endpoint for arm in tutors}
    }
    slowest = [arm.name for arm in tutors if work[arm.name] == most[arm.endpoint]]
    return Pace(slowest, rounds=max(most.values())[0], models=len(most))


def setups_in(study: Study) -> QuerySet[Setup]:
    """Of its versions, their arms, and its playground."""
    bases = Setup.objects.filter(Q(version__study=study) | Q(playground_run__study=study))
    return Setup.objects.filter(Q(pk__in=bases) | Q(base__in=bases))


def arm_records(version: Version) -> list[dict[str, Any]]:
    """For a study file and an export. The design has the rest."""
    return [
        {"name": name, **{part: getattr(setup, part) for part in OF_AN_ARM}}
        | {"moved_to_model": setup.answers_with.model if setup.moved_to else None}
        for name, setup in version.setups.items()
    ]
