import uuid

from django.conf import settings
from django.db import models

from tutor.pipeline.terms import CONDITIONS


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="conversations")
    title = models.CharField(max_length=200, blank=True)
    condition = models.CharField(max_length=40, choices=[(name, name) for name in CONDITIONS], default="metacrit")
    setup = models.ForeignKey("Setup", models.PROTECT, null=True, blank=True)  # only in a study, which is blind
    task = models.TextField(blank=True)
    rubric = models.CharField(max_length=40, default="analytical")
    word_target = models.PositiveIntegerField(default=0, db_default=0)  # 0 for none
    draft = models.TextField(blank=True)
    draft_revision = models.PositiveIntegerField(default=0)  # so two tabs cannot overwrite each other unseen
    draft_saved_by = models.CharField(max_length=100, blank=True, default="", db_default="")  # see tutor.drafts.saving
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    closed_at = models.DateTimeField(null=True, blank=True)  # in a study: from then on it can only be read

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return self.title or "New conversation"
