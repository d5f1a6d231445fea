from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation

SAID_AGAIN_AFTER = timedelta(days=1)


class Disclosure(models.Model):
    """Words that may mean that their writer is in danger.

    They go with their conversation, or with the account.
    """

    class Place(models.TextChoices):
        MESSAGE = "message", "a message"
        DRAFT = "draft", "a draft"
        TASK = "task", "a task of their own"
        PLAN = "plan", "a plan"
        TITLE = "title", "the name of a text"
        INTRODUCTION = "introduction", "their introduction"
        PROFILE = "profile", "their profile"
        COMMENT = "comment", "an answer to a question"
        REPLY = "reply", "a reply to a teacher"

    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="disclosures"
    )
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, null=True, blank=True, related_name="disclosures"
    )
    # Empty if a model found it and did not say.
    place = models.CharField(max_length=20, choices=Place, blank=True)
    passages = models.JSONField(default=list, blank=True)  # the learner's own words; empty likewise
    refused = models.BooleanField(default=False)  # the text around them was not stored
    created_at = models.DateTimeField(default=timezone.now)
    # By a `support` turn, or by contacts that they closed.
    answered_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Disclosure {self.pk}"

    @property
    def standing_passages(self) -> list[str]:
        """Those that are no news when they come again.

        A draft stays, but a message on another day is said anew.
        """
        lapsed = (
            self.place == self.Place.MESSAGE and self.created_at < timezone.now() - SAID_AGAIN_AFTER
        )
        return [] if lapsed else self.passages


class QueuedMail(models.Model):
    """An e-mail, until a mail server has taken it. It holds no learner's name or words."""

    recipient = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="queued_mail"
    )
    # A reminder's. An alert has none, and goes to the address of the recipient's account.
    address = models.EmailField(blank=True, default="", db_default="")
    subject = models.CharField(max_length=200)
    body = models.TextField()
    tries = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Mail {self.pk}"
