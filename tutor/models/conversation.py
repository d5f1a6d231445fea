import uuid

from django.conf import settings
from django.db import models

NO_TUTOR = "none"  # in the place of a condition, on an assignment that a study set
# Not a study's own: a participant's trial, or a run in the playground.
OWN_WRITING = models.Q(setup=None) | models.Q(class_work__isnull=False)


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="conversations"
    )
    title = models.CharField(max_length=200, blank=True)
    # It lists no choices, so that a new condition needs no migration.
    condition = models.CharField(max_length=40, default="metacrit")
    # Only in a study, which is blind.
    setup = models.ForeignKey("Setup", models.PROTECT, null=True, blank=True)
    task = models.TextField(blank=True)
    rubric = models.CharField(max_length=40, default="analytical")
    word_target = models.PositiveIntegerField(default=0, db_default=0)  # 0 for none
    draft = models.TextField(blank=True)
    # So two tabs cannot overwrite each other unseen.
    draft_revision = models.PositiveIntegerField(default=0)
    # See tutor.drafts.saving.
    draft_saved_by = models.CharField(max_length=100, blank=True, default="", db_default="")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    # In a study: from then on it can only be read.
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.title or "New conversation"
