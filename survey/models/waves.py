import secrets

from django.db import models
from django.utils import timezone

from survey.models.participant import Participant


class Sitting(models.Model):
    """One participant's work in one wave. A wave that they have not begun has none."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="sittings")
    wave = models.CharField(max_length=40)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    # When they went on to a later wave with this one unfinished.
    left_at = models.DateTimeField(null=True, blank=True)
    # Set on finishing, or by a researcher.
    completion_code = models.CharField(max_length=64, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["participant", "wave"], name="one_sitting_per_wave")
        ]

    def __str__(self) -> str:
        return self.wave


def new_token() -> str:
    return secrets.token_urlsafe(24)


class ReminderAddress(models.Model):
    """No researcher's page and no export reads this table."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="reminders")
    address = models.EmailField()
    # In each reminder's link, with which its reader can stop them. It opens nothing else.
    token = models.CharField(max_length=40, unique=True, default=new_token)

    def __str__(self) -> str:
        return f"Address {self.pk}"
