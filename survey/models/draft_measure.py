from django.db import models
from django.utils import timezone

from survey.models.participant import Trial


class DraftMeasure(models.Model):
    """What the scorer and the detector made of a finished draft.

    Rows that lack either are the queue.
    """

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="measures")
    draft = models.CharField(max_length=10)  # "first" or "final"
    profile = models.JSONField(null=True, blank=True)  # a LanguageProfile
    errors = models.PositiveIntegerField(null=True, blank=True)
    free_at = models.DateTimeField(default=timezone.now)  # until then it is one process's
    failures = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trial", "draft"], name="one_measure_per_draft")
        ]

    def __str__(self) -> str:
        return f"Measures of a {self.draft} draft"
