"""A study's life: made, piloted, opened, changed in versions, closed and deleted."""

import hashlib
import json

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from accounts.models import User
from survey.design import Design
from survey.editing import rules
from survey.editing.changes import Change, design_changes, setup_changes
from survey.models import Study, Version
from survey.models.study import new_code
from tutor.models import Conversation, Setup
from tutor.pipeline.prompts import shipped
from tutor.turns.model import current_endpoint, shutdown_of

# Each move, and the statuses that it can start from. Tests show once a study is closed, so it never opens again.
MOVES = {"pilot": ("draft",), "open": ("draft", "pilot"), "publish": ("pilot", "open"), "close": ("open",)}


class Refused(Exception):
    pass


def create_study(design: Design, owner: User | None, simulated: bool = False) -> Study:
    name = f"{slugify(design.title)[:60].strip('-') or 'study'}-{new_code(4).lower()}"
    if Study.objects.filter(name=name).exists():
        return create_study(design, owner, simulated)
    return Study.objects.create(name=name, owner=owner, working_design=design.model_dump(), simulated=simulated)


def working_design(study: Study) -> Design:
    return Design.model_validate(study.working_design)


def opening_design(study: Study) -> Design | None:
    since_opening = study.versions.filter(created_at__gte=study.opened_at) if study.opened_at else study.versions.none()
    version = since_opening.first() or study.versions.last()
    return version.design if version else None


def fingerprint(study: Study) -> str:
    return hashlib.sha256(json.dumps(study.working_design, sort_keys=True).encode()).hexdigest()


def log(study: Study, actor: str, action: str, detail: str = "", pseudonym: str = "") -> None:
    study.events.create(actor=actor, action=action, detail=detail, pseudonym=pseudonym)


def setup_now(study: Study) -> Setup:
    """Not saved."""
    endpoint, prompts = current_endpoint(), shipped()
    return Setup(
        model=endpoint.model if endpoint else "",
        provider=endpoint.address if endpoint and not endpoint.embedded else "",
        prompts=dict(prompts.texts),
        prompt_version=prompts.version,
        even_wait=study.working_design["even_wait"],
        desk=working_design(study).desk,
        show_fixes=working_design(study).show_fixes,
    )


@transaction.atomic
def freeze(study: Study) -> Version:
    """A new version, from the working design and the model and prompts of this moment."""
    setup = setup_now(study)
    setup.save()
    return study.versions.create(number=study.versions.count() + 1, frozen_design=study.working_design, setup=setup)


def running_models(**signal: object) -> list[tuple[str, Setup]]:
    latest = (study.versions.last() for study in Study.objects.filter(status__in=("pilot", "open"), simulated=False))
    return [(version.study.name, version.setup) for version in latest if version]


def pending_changes(study: Study) -> list[Change]:
    """What a new version would change."""
    if not (latest := study.versions.last()):
        return []
    return [*design_changes(latest.design, working_design(study)), *setup_changes(latest.setup, setup_now(study))]


def obstacles(study: Study, move: str) -> list[str]:
    if study.status not in MOVES[move]:
        return [f"This cannot be done now, since the study’s status is “{study.status}”."]
    if move == "close":
        return []
    if current_endpoint() is None:
        return ["No model is ready on this server, so there is none to freeze."]
    if (shutdown := shutdown_of(setup_now(study))) and shutdown.has_come:
        return [f"{shutdown} Ask the operator to set TUTOR_MODEL to another model."]
    if move == "publish" and not pending_changes(study):
        return ["Nothing has changed since the last version."]
    design = working_design(study)
    return [str(fault) for fault in rules.faults(design) or rules.unready(design)]


@transaction.atomic
def make_move(study: Study, move: str, actor: str, seen: str) -> None:
    """`seen` is the fingerprint of the design that the researcher agreed to."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if found := obstacles(study, move):
        raise Refused(" ".join(found))
    if move == "close":
        study.status, study.closed_at = Study.Status.CLOSED, timezone.now()
        _restore_latest(study)
        log(study, actor, "closed the study")
    elif seen != fingerprint(study):
        raise Refused("Someone changed the design a moment ago. Check it, then try again.")
    else:
        study.status = study.status if move == "publish" else move
        study.opened_at = timezone.now() if move == "open" else study.opened_at
        action = {"pilot": "started the pilot", "open": "opened the study", "publish": "made a new version"}[move]
        log(study, actor, action, str(freeze(study)))
    study.save()


@transaction.atomic
def discard_changes(study: Study, actor: str, seen: str) -> None:
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if seen != fingerprint(study):
        raise Refused("Someone changed the design a moment ago. Check it, then try again.")
    _restore_latest(study)
    study.save()
    log(study, actor, "discarded the changes")


def _restore_latest(study: Study) -> None:
    if latest := study.versions.last():
        study.working_design = latest.frozen_design


@transaction.atomic
def delete_study(study: Study) -> None:
    """With the accounts that served only this study, and all that they wrote."""
    setups = list(study.versions.values_list("setup", flat=True))
    Conversation.objects.filter(trial__participant__study=study).delete()
    User.objects.filter(participant__study=study).delete()
    study.delete()
    Conversation.objects.filter(setup__in=setups).delete()
    Setup.objects.filter(id__in=setups).delete()
