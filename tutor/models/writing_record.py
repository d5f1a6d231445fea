"""How a text for an assignment came about, as the pupil's browser reports it."""

from django.db import models
from django.utils import timezone

from tutor.models.classes import ClassWork


class Sitting(models.Model):
    """A stretch of writing with no break."""

    work = models.ForeignKey(ClassWork, models.CASCADE, related_name="sittings")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["started_at"]

    def __str__(self) -> str:
        return f"Sitting {self.pk}"


class Paste(models.Model):
    """Text that was pasted, dropped or opened as a file. Only its size is kept."""

    work = models.ForeignKey(ClassWork, models.CASCADE, related_name="pastes")
    key = models.CharField(max_length=100)  # made by the browser, so reporting twice is harmless
    characters = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["work", "key"], name="one_paste_per_key")]

    def __str__(self) -> str:
        return f"Paste {self.pk}"
