from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """A form that has arrived, and its answer.

    It names nobody, and only the same form can open the answer.
    """

    id = models.CharField(primary_key=True, max_length=64)  # a keyed hash of all that was sent
    # A keyed hash of the form's key and address.
    form = models.CharField(max_length=64, db_index=True)
    answer = models.TextField(blank=True)  # encrypted; empty while the view is at work
    claimed_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Form sent at {self.claimed_at}"
