"""A pupil's answer to the invitation. It changes nothing in their coursework."""

from django.db import transaction
from django.utils import timezone

from survey.in_class import placing, questions
from survey.models import ConsentedWork, InvitedPupil, Participant, Study, Version
from survey.taking_part import enrolment, strata

Answer = InvitedPupil.Answer
CAN_AGREE = (Answer.NONE, Answer.DECLINED)
ENDED = "This study takes no new people. Your class work goes on as before."


def version_for(pupil: InvitedPupil) -> Version:
    """One who has begun the coursework keeps the version that gave them their tutor."""
    if pupil.participant:
        return pupil.participant.version
    return pupil.version or placing.latest_version(pupil.study)


def is_open_to(pupil: InvitedPupil) -> bool:
    return (
        pupil.answer in CAN_AGREE
        and pupil.study.status == Study.Status.OPEN
        and pupil.study_class.school_class_id is not None
        and pupil.study_class.left_at is None
    )


@transaction.atomic
def agree(pupil: InvitedPupil, age: int, guardian: str = "") -> None:
    """Raises NotOpen, with words for the pupil."""
    pupil = placing.locked(pupil)
    if pupil.answer == Answer.AGREED:
        return
    if why := enrolment.why_paused(pupil.study) if is_open_to(pupil) else ENDED:
        raise enrolment.NotOpen(why)
    now, version = timezone.now(), version_for(pupil)
    pupil.answer = Answer.AGREED
    pupil.participant = enrolment.new_participant(
        pupil.study,
        version,
        cluster=pupil.study_class.pseudonym,
        age=age,
        consented_at=now,
        guardian=guardian,
        guardian_consented_at=now if guardian else None,
    )
    pupil.save(update_fields=["answer", "participant"])
    if pupil.planned_trials or not strata.needs_answers(version.design):
        placing.place(pupil)
    questions.note_progress(pupil)


@transaction.atomic
def stay_out(pupil: InvitedPupil, answer: str) -> None:
    pupil = placing.locked(pupil)
    if is_open_to(pupil):
        pupil.answer = answer
        pupil.save(update_fields=["answer"])


def forget(participant: Participant) -> None:
    """On withdrawal. Nothing then leads from the pupil to the pseudonym, and no more is copied."""
    InvitedPupil.objects.filter(participant=participant).update(
        participant=None, answer=Answer.WITHDREW, steps_answered=[]
    )
    ConsentedWork.objects.filter(trial__participant=participant).delete()
