"""Erasing a person's data."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.export.jobs import scope_of
from survey.in_class import consent
from survey.models import DraftMeasure, DraftScore, Participant, PooledDraft, Study
from survey.studies.versions import delete_study
from survey.taking_part import departures, reminders
from tutor import jobs
from tutor.for_studies import actions, pass_on_classes

PERSONAL = {
    "user": None,
    "prolific_id": "",
    "private_code_hash": "",
    "age": None,
    "stratum": "",  # it can hold an answer
    "guardian": "",
    "guardian_consented_at": None,
    "help_called_at": None,
    "completion_code": "",
    "active_seconds": 0,
    "at_closing": None,
    "reminded_of": "",
}


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Leaves the pseudonym, the arm and the step reached, so that drop-out can still be counted."""
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update())
    if participant.withdrawn_at:
        return
    departures.record(participant, "withdrawn")
    reminders.stop(participant)
    participant.sittings.all().delete()
    consent.forget(participant)
    if participant.user:
        delete_account(participant.user)
    participant.answers.all().delete()
    participant.responses.all().delete()
    participant.trials.update(first_draft="", final_draft="", late_draft="", pastes=[], due_at=None)
    for about_drafts in (DraftScore, PooledDraft, DraftMeasure):
        about_drafts.objects.filter(trial__participant=participant).delete()
    participant.trials.update(active_seconds=None, first_draft_seconds=None)
    Participant.objects.filter(pk=participant.pk).update(withdrawn_at=timezone.now(), **PERSONAL)
    participant.study.exports.all().delete()
    jobs.forget(scope_of(participant.study))
    participant.study.events.create(pseudonym=participant.pseudonym, action="withdrew")
    participant.refresh_from_db()


@transaction.atomic
def turn_away(participant: Participant, why: str) -> None:
    """For somebody who leaves before they have consented.

    A closed study keeps the empty row that it has counted.
    """
    if why in ("too_young", "withdrawn"):
        departures.record(participant, why)
    if participant.pilot or participant.study.status != Study.Status.CLOSED:
        participant.delete()
        return
    if participant.user:
        delete_account(participant.user)
    Participant.objects.filter(pk=participant.pk).update(**PERSONAL)


def heir_of(study: Study) -> User | None:
    """Who gets the study if its owner leaves."""
    return (
        study.colleagues.filter(is_researcher=True)
        .exclude(pk=study.owner_id or 0)
        .order_by("pk")
        .first()
    )


@transaction.atomic
def delete_with_studies(user: User) -> None:
    """Each study passes to a colleague. One with no colleague is deleted, so ask first."""
    for study in user.own_studies.all():
        if heir := heir_of(study):
            Study.objects.filter(pk=study.pk).update(owner=heir)
            study.colleagues.remove(heir)
            study.events.create(
                action="changed owner", detail=f"{heir.username} took over from a deleted account."
            )
        else:
            delete_study(study)
    delete_account(user)


@transaction.atomic
def delete_account(user: User) -> None:
    """The profile, conversations, turns and recorded prompts go with it.

    So does the research copy of a pupil's coursework.
    """
    for participant in Participant.objects.filter(pupil__user=user):
        withdraw(participant)
    for conversation in user.conversations.all():
        actions.close(conversation)
    pass_on_classes(user)
    user.delete()
