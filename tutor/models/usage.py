"""Counts that are kept apart from turns, so that deleting a conversation gives nothing back."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class LearnerUse(models.Model):
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="use"
    )
    day = models.DateField(default=timezone.localdate)
    messages = models.PositiveIntegerField(default=0)
    profiles = models.PositiveIntegerField(default=0)
    minute_began_at = models.DateTimeField(default=timezone.now)
    messages_this_minute = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Use by user {self.user_id}"


class TokenUse(models.Model):
    """A day has a row for each writer that was at work at the same moment, so only sums have a
    meaning.
    """

    day = models.DateField(db_index=True)
    setup = models.ForeignKey("Setup", models.SET_NULL, null=True, blank=True)  # a study's
    tokens = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.tokens} tokens on {self.day}"
