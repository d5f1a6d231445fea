"""A study's life: made, piloted, opened, changed in versions, closed and deleted."""

import hashlib
import json
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from accounts.models import User
from survey.design import Design
from survey.editing import plan_rules, rules
from survey.editing.changes import Change, design_changes, endpoint_changes, setup_changes
from survey.models import Participant, Study, Version
from survey.models.study import new_code
from survey.studies import closing, setups
from survey.studies.rubrics import keep_rubrics
from tutor.for_studies import (
    PARTS,
    changes_since,
    current_endpoint,
    provider_of,
    shutdown_of,
)
from tutor.models import Conversation, Setup
from tutor.models.setup import StudyModel

# Each move, and the statuses that it can start from. Tests show once a study is closed, so it never
# opens again.
MOVES = {
    "pilot": ("draft",),
    "open": ("draft", "pilot"),
    "publish": ("pilot", "open"),
    "close": ("open",),
    "change_model": ("pilot", "open", "closed"),  # for those under way
}


class Refused(Exception):
    pass


def create_study(design: Design, owner: User | None, simulated: bool = False) -> Study:
    name = f"{slugify(design.title)[:60].strip('-') or 'study'}-{new_code(4).lower()}"
    if Study.objects.filter(name=name).exists():
        return create_study(design, owner, simulated)
    study = Study.objects.create(
        name=name, owner=owner, working_design=design.model_dump(), simulated=simulated
    )
    keep_rubrics(study, design)
    return study


def working_design(study: Study) -> Design:
    design = Design.model_validate(study.working_design)
    if opening := study.opening_version():  # a stored study may hold a later edit of its plan
        design.plan = opening.design.plan
    return design


def fingerprint(study: Study) -> str:
    return hashlib.sha256(json.dumps(study.working_design, sort_keys=True).encode()).hexdigest()


def log(study: Study, actor: str, action: str, detail: str = "", pseudonym: str = "") -> None:
    study.events.create(actor=actor, action=action, detail=detail, pseudonym=pseudonym)


def setup_now(study: Study) -> Setup:
    """Not saved."""
    return setups.setup_for(working_design(study))


@transaction.atomic
def freeze(study: Study) -> Version:
    """A new version, from the working design and the models and prompts of this moment."""
    design = working_design(study)
    own = [setups.setup_for(design, arm) for arm in design.tutors if not arm.is_bare]
    return study.versions.create(
        number=study.versions.count() + 1,
        frozen_design=design.model_dump(),
        setup=setups.save_setups(setups.setup_for(design), own),
    )


def running_models(**signal: object) -> list[tuple[str, Setup]]:
    running = Study.objects.filter(status__in=("pilot", "open"), simulated=False)
    return [
        (study.name, setup)
        for study in running
        if (latest := study.versions.last())
        for setup in _distinct_setups(latest)
    ]


def _distinct_setups(version: Version) -> list[Setup]:
    return list(dict.fromkeys(version.setups.values()))


def pending_changes(study: Study) -> list[Change]:
    """What a new version would change."""
    if not (latest := study.versions.last()):
        return []
    design = working_design(study)
    return [
        *design_changes(latest.design, design),
        *setup_changes(latest.setup, setups.setup_for(design)),
        *endpoint_changes(latest.setups, setups.setups_for(design)),
    ]


def pipeline_changes(study: Study) -> list[str]:
    """What keeps a study from taking anybody new, until it has a new version."""
    if (
        study.status not in MOVES["publish"]
        or study.simulated
        or not (latest := study.versions.last())
    ):
        return []
    parts = (part for setup in _distinct_setups(latest) for part in changes_since(setup))
    return [PARTS[part] for part in dict.fromkeys(parts)]


def on_another_model(study: Study) -> list[Participant]:
    """Those under way whose version has a model that is no longer its endpoint's.

    A study that still recruits needs a new version first.
    """
    if study.simulated or not (latest := study.versions.last()):
        return []
    if study.status != Study.Status.CLOSED and _outdated(latest):
        return []
    others = [version for version in study.versions.select_related("setup") if _outdated(version)]
    under_way = study.participants.filter(finished_at=None, user__isnull=False, version__in=others)
    return list(under_way.prefetch_related("version__setup"))


def _outdated(version: Version) -> dict[Setup, StudyModel]:
    """Each setup whose endpoint now has another model, with that model."""
    outdated = {}
    for setup in _distinct_setups(version):
        if endpoint := current_endpoint(setup.endpoint):
            now = StudyModel(endpoint.model, provider_of(endpoint), endpoint.small)
            if setup.answers_with[:2] != now[:2]:
                outdated[setup] = now
    return outdated


def models_to_move_to(people: list[Participant]) -> list[StudyModel]:
    versions = {person.version for person in people}
    models = {now for version in versions for now in _outdated(version).values()}
    return sorted(models, key=lambda each: each[:2])


def _change_model(study: Study, actor: str) -> None:
    people = on_another_model(study)
    models = ", ".join(now.model for now in models_to_move_to(people))
    for version in {person.version for person in people}:
        for setup, now in _outdated(version).items():
            setup.moved_to = None if (setup.model, setup.provider) == now[:2] else now._asdict()
            setup.save(update_fields=["moved_to"])
    log(study, actor, "moved those under way to another model", f"{len(people)} to {models}")


def obstacles(study: Study, move: str) -> list[str]:
    if study.status not in MOVES[move]:
        return [f"This cannot be done now, since the study’s status is “{study.status}”."]
    if move == "close":
        return []
    design = working_design(study)
    if reasons := why_arms_cannot_run(design):
        return reasons
    if move == "change_model":
        nobody = "Nobody under way can be moved to another model."
        return [] if on_another_model(study) else [nobody]
    if move == "publish" and not pending_changes(study):
        return ["Nothing has changed since the last version."]
    opening = study.opening_version()
    faults = rules.faults_since(opening.design, design) if opening else rules.faults(design)
    faults = faults or list(rules.unready(design))
    if move == "open" and not faults:  # a pilot can still change its plan
        faults = [rules.Fault(*problem) for problem in plan_rules.unanswerable(design)]
    return [str(fault) for fault in faults]


def why_arms_cannot_run(design: Design) -> list[str]:
    """What this server lacks for them."""
    if current_endpoint() is None:
        return ["No model is ready on this server, so there is none to freeze."]
    reasons = []
    for arm, setup in setups.setups_for(design).items():
        if current_endpoint(setup.endpoint) is None:
            reasons.append(
                f"The arm “{arm}” runs on the endpoint “{setup.endpoint}”, which is not set up on "
                "this site. Ask the operator to add it, or choose another model."
            )
        elif (shutdown := shutdown_of(setup)) and shutdown.has_come:
            setting = f"the endpoint “{setup.endpoint}”" if setup.endpoint else "TUTOR_MODEL"
            reasons.append(f"{shutdown} Ask the operator to set {setting} to another model.")
    return list(dict.fromkeys(reasons))


@transaction.atomic
def make_move(study: Study, move: str, actor: str, seen: str) -> None:
    """`seen` is the fingerprint of the design that the researcher agreed to."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if reasons := obstacles(study, move):
        raise Refused(" ".join(reasons))
    if move == "close":
        study.status, study.closed_at = Study.Status.CLOSED, timezone.now()
        edited = working_design(study)
        _restore_latest(study)
        _keep_codes(study, edited)
        closing.keep_sample(study)
        closing.end_reminders(study)
        log(study, actor, "closed the study")
    elif move == "change_model":
        _change_model(study, actor)
    elif seen != fingerprint(study):
        raise Refused("Someone changed the design a moment ago. Check it, then try again.")
    else:
        study.opened_at = timezone.now() if move == "open" else study.opened_at
        action = {
            "pilot": "started the pilot",
            "open": "opened the study",
            "publish": "made a new version",
        }[move]
        log(study, actor, action, str(freeze(study)))
        # Only now, or the pilot's plan would be frozen.
        study.status = study.status if move == "publish" else move
    study.save()


@transaction.atomic
def discard_changes(study: Study, actor: str, seen: str) -> None:
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if seen != fingerprint(study):
        raise Refused("Someone changed the design a moment ago. Check it, then try again.")
    _restore_latest(study)
    study.save()
    log(study, actor, "discarded the changes")


def _keep_codes(study: Study, edited: Design) -> None:
    """Participants already have them."""
    kept: dict[str, Any] = {"completion_code": edited.completion_code}
    if edited.waves:
        kept["waves"] = [
            wave | {"completion_code": edited.wave_of(wave["key"]).completion_code}
            for wave in study.working_design["waves"]
        ]
    study.working_design = study.working_design | kept


def _restore_latest(study: Study) -> None:
    if latest := study.versions.last():
        study.working_design = latest.frozen_design


@transaction.atomic
def delete_study(study: Study) -> None:
    """With the accounts that served only this study, and all that they wrote.

    Pupils keep their coursework, and so the setups that it runs on stay.
    """
    setup_ids = list(setups.setups_in(study).values_list("id", flat=True))
    Conversation.objects.filter(trial__participant__study=study).delete()
    User.objects.filter(participant__study=study).delete()
    study.delete()
    Conversation.objects.filter(setup__in=setup_ids, class_work=None).delete()
    unused_setups().filter(id__in=setup_ids).delete()


def unused_setups() -> QuerySet[Setup]:
    """Those of deleted studies, once no coursework is left on them or on their arms."""
    return Setup.objects.filter(
        version=None, playground_run=None, base=None, conversation=None
    ).exclude(arms__conversation__isnull=False)
