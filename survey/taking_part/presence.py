"""What a participant's pages report while they work."""

from django.db.models import F
from django.utils import timezone

from survey.models import Participant, Trial
from tutor.for_studies import BREAK_SECONDS, MAX_PASTES, paste_sizes


def note_seen(participant: Participant) -> None:
    now, before = timezone.now(), participant.last_seen_at
    # Whole clock seconds, so that fractions add up.
    seconds = int(now.timestamp()) - int(before.timestamp())
    worked = seconds if 0 < seconds <= BREAK_SECONDS and not participant.finished_at else 0
    # Two tabs count once.
    unchanged = Participant.objects.filter(pk=participant.pk, last_seen_at=before)
    more = {"active_seconds": F("active_seconds") + worked}
    if unchanged.update(last_seen_at=now, **more) and worked:
        # One that was left unfinished runs on, but only finished ones are measured.
        running = participant.trials.filter(active_seconds__isnull=False, finished_at=None)
        running.exclude(due_at__lt=now).update(**more)


def start_timing(trial: Trial) -> None:
    """As a step of the trial begins. A second step comes only after a locked first draft."""
    stored = Trial.objects.filter(pk=trial.pk)
    if trial.started_at is None:
        stored.update(active_seconds=0)
    else:
        stored.update(first_draft_seconds=F("active_seconds"))


def note_pastes(trial: Trial, reported: str) -> None:
    trial.pastes = [*trial.pastes, *paste_sizes(reported)][:MAX_PASTES]
    trial.save(update_fields=["pastes"])


def call_for_help(participant: Participant) -> None:
    """A second call keeps the time of the first."""
    Participant.objects.filter(pk=participant.pk, help_called_at=None).update(
        help_called_at=timezone.now()
    )
