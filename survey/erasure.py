"""Erasing a person's data."""

from django.db import transaction
from django.utils import timezone

from accounts.models import User
from survey.models import DraftScore, Participant
from tutor.turns import actions

PERSONAL = {
    "user": None,
    "prolific_id": "",
    "private_code_hash": "",
    "age": None,
    "guardian": "",
    "guardian_consented_at": None,
    "help_called_at": None,
    "completion_code": "",
    "active_seconds": 0,
}


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Leaves the pseudonym, the arm and the step reached, so that drop-out can still be counted."""
    participant.refresh_from_db()
    if participant.withdrawn_at:
        return
    if participant.user:
        delete_account(participant.user)
    participant.answers.all().delete()
    DraftScore.objects.filter(trial__participant=participant).delete()
    participant.trials.update(first_draft="", final_draft="", pastes=[])
    Participant.objects.filter(pk=participant.pk).update(withdrawn_at=timezone.now(), **PERSONAL)
    participant.study.exports.all().delete()
    participant.study.events.create(pseudonym=participant.pseudonym, action="withdrew")
    participant.refresh_from_db()


@transaction.atomic
def turn_away(participant: Participant) -> None:
    """For someone who did not consent, or is too young. They never took part, so nothing stays."""
    if participant.user:
        delete_account(participant.user)
    participant.delete()


@transaction.atomic
def delete_account(user: User) -> None:
    """The profile, conversations, turns and recorded prompts go with it."""
    for conversation in user.conversations.all():
        actions.close(conversation)
    user.delete()
