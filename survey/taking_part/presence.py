"""What a participant's pages report while they work."""

from django.db.models import F
from django.utils import timezone

from survey.models import Participant, Trial

BREAK_SECONDS = 120  # a page in use reports far more often, so a longer silence is a break
MAX_PASTES = 1000  # for each trial


def note_seen(participant: Participant) -> None:
    now, before = timezone.now(), participant.last_seen_at
    # Whole clock seconds, so that fractions add up.
    seconds = int(now.timestamp()) - int(before.timestamp())
    worked = seconds if 0 < seconds <= BREAK_SECONDS and not participant.finished_at else 0
    # Two tabs count once.
    unchanged = Participant.objects.filter(pk=participant.pk, last_seen_at=before)
    unchanged.update(last_seen_at=now, active_seconds=F("active_seconds") + worked)


def note_pastes(trial: Trial, reported: str) -> None:
    """`reported` is sizes with spaces between them."""
    sizes = [int(size) for size in reported.split() if size.isdecimal() and len(size) <= 9]
    trial.pastes = [*trial.pastes, *sizes][:MAX_PASTES]
    trial.save(update_fields=["pastes"])


def call_for_help(participant: Participant) -> None:
    """A second call keeps the time of the first."""
    Participant.objects.filter(pk=participant.pk, help_called_at=None).update(
        help_called_at=timezone.now()
    )
