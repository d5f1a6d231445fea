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
from survey.models import Participant, Study, Version
from survey.models.study import new_code
from survey.studies import closing
from tutor.for_studies import (
    PARTS,
    changes_since,
    current_endpoint,
    pipeline_now,
    provider_of,
    shipped,
    shutdown_of,
)
from tutor.models import Conversation, Setup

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
    return Study.objects.create(
        name=name, owner=owner, working_design=design.model_dump(), simulated=simulated
    )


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
    endpoint, design = current_endpoint(), working_design(study)
    return Setup(
        model=endpoint.model if endpoint else "",
        provider=provider_of(endpoint) if endpoint else "",
        prompts=dict(shipped().texts),
        **pipeline_now(),
        even_wait=design.even_wait,
        desk=design.desk,
        show_fixes=design.show_fixes,
    )


@transaction.atomic
def freeze(study: Study) -> Version:
    """A new version, from the working design and the model and prompts of this moment."""
    setup = setup_now(study)
    setup.save()
    design = working_design(study).model_dump()
    return study.versions.create(
        number=study.versions.count() + 1, frozen_design=design, setup=setup
    )


def running_models(**signal: object) -> list[tuple[str, Setup]]:
    latest = (
        study.versions.last()
        for study in Study.objects.filter(status__in=("pilot", "open"), simulated=False)
    )
    return [(version.study.name, version.setup) for version in latest if version]


def pending_changes(study: Study) -> list[Change]:
    """What a new version would change."""
    if not (latest := study.versions.last()):
        return []
    return [
        *design_changes(latest.design, working_design(study)),
        *setup_changes(latest.setup, setup_now(study)),
    ]


def pipeline_changes(study: Study) -> list[str]:
    """What keeps a study from taking anybody new, until it has a new version."""
    if (
        study.status not in MOVES["publish"]
        or study.simulated
        or not (latest := study.versions.last())
    ):
        return []
    return [PARTS[part] for part in changes_since(latest.setup)]


def on_another_model(study: Study) -> list[Participant]:
    """Those under way whose model is not the server's.

    A study that still recruits needs a new version first.
    """
    now, latest = setup_now(study).answers_with[:2], study.versions.last()
    if study.simulated or not now[0] or not latest:
        return []
    if study.status != Study.Status.CLOSED and latest.setup.answers_with[:2] != now:
        return []
    others = [
        version
        for version in study.versions.select_related("setup")
        if version.setup.answers_with[:2] != now
    ]
    under_way = study.participants.filter(finished_at=None, user__isnull=False, version__in=others)
    return list(under_way.prefetch_related("version__setup"))


def _change_model(study: Study, actor: str) -> None:
    now, people = setup_now(study).answers_with, on_another_model(study)
    for setup in {person.version.setup for person in people}:
        setup.moved_to = None if (setup.model, setup.provider) == now[:2] else now._asdict()
        setup.save(update_fields=["moved_to"])
    log(study, actor, "moved those under way to another model", f"{len(people)} to {now.model}")


def obstacles(study: Study, move: str) -> list[str]:
    if study.status not in MOVES[move]:
        return [f"This cannot be done now, since the study’s status is “{study.status}”."]
    if move == "close":
        return []
    if current_endpoint() is None:
        return ["No model is ready on this server, so there is none to freeze."]
    if (shutdown := shutdown_of(setup_now(study))) and shutdown.has_come:
        return [f"{shutdown} Ask the operator to set TUTOR_MODEL to another model."]
    if move == "change_model":
        return (
            [] if on_another_model(study) else ["Nobody under way can be moved to another model."]
        )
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
        code = working_design(study).completion_code  # participants already have it
        _restore_latest(study)
        study.working_design = study.working_design | {"completion_code": code}
        closing.keep_sample(study)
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
