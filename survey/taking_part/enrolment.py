"""Joining a study, and coming back to it."""

import hashlib
import uuid
from dataclasses import asdict

from django.db import transaction
from django.db.models import Max
from django.db.models.functions import Length
from django.urls import reverse

from accounts.models import User
from survey.models import Departure, Participant, Study, Trial, Version
from survey.models.study import new_code
from survey.studies import budget, versions
from survey.taking_part import departures, strata, waves
from survey.taking_part.assignment import PlannedTrial, arm_of, assign

PRIVATE_CODE_LETTERS = 16  # 79 bits, so a fast hash is enough
PAUSED = (
    "This study cannot take new people right now. Please tell the researcher, or try again later."
)
ONLY_IN_CLASS = "This study is only for classes. If yours is in it, sign in and open “My writing”."
TOO_LATE = "The last part of this study has closed, so you cannot join it."
CANNOT_RETURN = {
    "withdrawn": "You have left this study, and your data is deleted. You cannot join it again.",
    "too_young": "This study is only for adults, so you cannot take part.",
}


class NotOpen(Exception):
    """The study takes nobody new. If its status is not the cause, the text says what is."""


@transaction.atomic
def join(study: Study, prolific_id: str = "") -> tuple[Participant, str]:
    """A participant with a slot and trials, and their private code.

    See `register` for one who comes back.
    """
    participant, private_code = register(study, prolific_id)
    give_slot(participant)
    return participant, private_code


@transaction.atomic
def register(study: Study, prolific_id: str = "") -> tuple[Participant, str]:
    """A participant with no slot yet.

    A known Prolific ID gives its participant and no code, as we keep only a hash.
    """
    study = locked(study.pk)
    if known := returning(study, prolific_id):
        return known, ""
    if why := why_not_to_join(study, prolific_id):
        raise NotOpen(why)
    version = study.versions.last()
    if not is_recruiting(study) or version is None:
        raise NotOpen
    private_code = _new_private_code()
    known_by = {"prolific_id": prolific_id, "private_code_hash": _hash(private_code)}
    return new_participant(study, version, **known_by), private_code


def new_participant(study: Study, version: Version, **fields: object) -> Participant:
    """With an account that serves only the study. Call it with the study locked."""
    pilot = study.status == Study.Status.PILOT
    return study.participants.create(
        version=version,
        user=User.objects.create_user(f"participant-{uuid.uuid4().hex}"),
        pseudonym=_next_pseudonym(study, pilot),
        pilot=pilot,
        **fields,
    )


def returning(study: Study, prolific_id: str) -> Participant | None:
    people = (
        study.participants.filter(prolific_id__iexact=prolific_id).order_by("pilot")
        if prolific_id
        else []
    )
    return next((person for person in people if not can_join_afresh(person, study)), None)


def can_join_afresh(participant: Participant, study: Study) -> bool:
    return participant.pilot and study.status == Study.Status.OPEN


def why_not_to_join(study: Study, prolific_id: str) -> str:
    """For the person who tries. Empty if only the study's status could stop them."""
    if reason := departures.reason_of(study, prolific_id):
        return CANNOT_RETURN[reason]
    if not is_recruiting(study):
        return ""
    if study.status == Study.Status.OPEN and _assigns_whole_classes(study):
        return ONLY_IN_CLASS
    return why_paused(study)


def _assigns_whole_classes(study: Study) -> bool:
    latest = study.versions.last()
    return latest is not None and latest.design.assignment.unit == "class"


def why_paused(study: Study) -> str:
    latest = study.versions.last()
    if latest and study.status == Study.Status.OPEN and waves.is_too_late_to_join(latest.design):
        return TOO_LATE
    return PAUSED if versions.pipeline_changes(study) else budget.why_nobody_can_join(study)


def admit(participant: Participant) -> None:
    """On consent, so that those who leave before it unbalance no block.

    A stratum that depends on the background has to wait for those answers.
    """
    if not strata.needs_answers(participant.version.design):
        give_slot(participant)
    elif not is_recruiting(locked(participant.study_id)):
        raise NotOpen


@transaction.atomic
def give_slot(participant: Participant) -> None:
    """Gives the next slot, unless they have one."""
    study = locked(participant.study_id)
    if participant.trials.exists():
        return
    if not (is_recruiting(study) or participant.consented_at):
        raise NotOpen
    participant.stratum = strata.stratum_of(participant)
    if participant.pilot:  # pilots go through blocks of their own
        seed, slot = study.seed + 1, study.participants.filter(pilot=True).exclude(arm="").count()
    elif participant.stratum:
        seed, slot = strata.next_in(study, participant.stratum)
    elif participant.version.design.assignment.in_classes:
        seed, slot = strata.next_in(study, strata.EVERYBODY)
    else:
        seed, slot = study.seed, _next_slot(study)
    give_trials(participant, assign(participant.version.design, seed, slot))


def give_trials(participant: Participant, trials: list[PlannedTrial]) -> None:
    """Call it with the study locked."""
    participant.slot = None if participant.pilot else _next_slot(participant.study)
    participant.arm = arm_of(trials)
    participant.save(update_fields=["slot", "arm", "stratum"])
    Trial.objects.bulk_create(Trial(participant=participant, **asdict(each)) for each in trials)


def _next_slot(study: Study) -> int:
    last = study.participants.aggregate(last=Max("slot"))["last"]
    return 0 if last is None else last + 1


def is_recruiting(study: Study) -> bool:
    return study.status in (Study.Status.PILOT, Study.Status.OPEN)


def reissue(participant: Participant) -> str:
    """The path of a new private link. The old code stops working."""
    return private_path(renew_code(participant))


def renew_code(participant: Participant) -> str:
    """Every device is signed out, since whoever had the old code may be on one."""
    private_code = _new_private_code()
    participant.private_code_hash = _hash(private_code)
    participant.save(update_fields=["private_code_hash"])
    if participant.user:
        # Another random one, which no session was signed in with.
        participant.user.set_unusable_password()
        participant.user.save(update_fields=["password"])
    return private_code


def private_path(private_code: str) -> str:
    return reverse("survey:come_back", args=[private_code])


def holder_of(private_code: str) -> Participant | None:
    return Participant.objects.filter(
        private_code_hash=_hash(private_code), user__isnull=False
    ).first()


def has_withdrawn(private_code: str) -> bool:
    return Departure.objects.filter(digest=_hash(private_code)).exists()


def tidy_code(typed: str) -> str:
    return "".join(letter for letter in typed.upper() if letter.isascii() and letter.isalnum())


def locked(study_id: int) -> Study:
    return Study.objects.select_for_update().get(pk=study_id)


def _new_private_code() -> str:
    return "-".join(new_code(4) for _ in range(PRIVATE_CODE_LETTERS // 4))


def _hash(private_code: str) -> str:
    return hashlib.sha256(tidy_code(private_code).encode()).hexdigest()


def _next_pseudonym(study: Study, pilot: bool) -> str:
    prefix = "PILOT" if pilot else "P"
    taken = study.participants.filter(pseudonym__regex=rf"^{prefix}[0-9]+$").values_list(
        "pseudonym", flat=True
    )
    last = taken.order_by(Length("pseudonym"), "pseudonym").last()
    return f"{prefix}{int(last.removeprefix(prefix)) + 1 if last else 1:03}"
