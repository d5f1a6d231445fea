from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation


class ProofreadDraft(models.Model):
    """One wording of a draft and its errors. Those with no result yet are the detector's queue."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="proofread_drafts")
    digest = models.CharField(max_length=64)  # of the text
    text = models.TextField(blank=True)  # kept only until it is proofread
    result = models.JSONField(null=True, blank=True)  # a Proofreading
    free_at = models.DateTimeField(default=timezone.now)  # until then it is one process's to read

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["conversation", "digest"], name="one_proofreading_per_text"
            )
        ]
        indexes = [
            models.Index(
                fields=["free_at"],
                condition=models.Q(result__isnull=True),
                name="drafts_to_proofread",
            )
        ]

    def __str__(self) -> str:
        return f"Draft {self.digest[:8]}"


class LanguageCheck(models.Model):
    """The draft as it was last checked, and the language notes that the desk shows on it."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="language_check")
    text = models.TextField(blank=True)
    detector = models.TextField(blank=True)  # its version
    # Each note's ID and its span in this text, best first.
    places = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    checked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Check of conversation {self.conversation_id}"
