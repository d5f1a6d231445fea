from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation

MAX_FAILURES = 3  # a draft that itself brings the scorer down must not do so for ever
WAITING = models.Q(profile__isnull=True, failures__lt=MAX_FAILURES)


class ScoredDraft(models.Model):
    """One wording of a draft and its language profile.

    Those with no profile yet are the scorer's queue.
    """

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="scored_drafts")
    digest = models.CharField(max_length=64, db_index=True)  # of the task and the draft
    scorer = models.CharField(max_length=64)  # its version
    task = models.TextField(blank=True)  # these two are kept only until it is scored
    draft = models.TextField(blank=True)
    profile = models.JSONField(null=True, blank=True)  # a LanguageProfile
    free_at = models.DateTimeField(default=timezone.now)  # until then it is one process's to score
    failures = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(
                fields=["free_at"], condition=models.Q(profile__isnull=True), name="drafts_to_score"
            )
        ]

    def __str__(self) -> str:
        return f"Draft {self.digest[:8]} by scorer {self.scorer}"
