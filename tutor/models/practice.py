from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation


class Exam(models.Model):
    """A conversation's time against the clock."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="exam")
    started_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField()
    # Set together with the draft, and never after `due_at`.
    ended_at = models.DateTimeField(null=True, blank=True)
    draft = models.TextField(blank=True)  # as it stood at the end
    # Typed in time, but received after the end.
    late_draft = models.TextField(blank=True, default="", db_default="")
    late_at = models.DateTimeField(null=True, blank=True)  # when that was received

    def __str__(self) -> str:
        return f"Exam {self.pk}"

    @property
    def seconds_left(self) -> float:
        return 0 if self.ended_at else max(0, (self.due_at - timezone.now()).total_seconds())

    @property
    def final_draft(self) -> str:
        """Once the time is up. An exam that is not yet ended has had no later save."""
        if self.late_at:
            return self.late_draft
        return self.draft if self.ended_at else self.conversation.draft


class BankWord(models.Model):
    """A word from a lesson, in a learner's word bank."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="bank_words")
    key = models.CharField(max_length=200)  # as `lemmas.key_of` gives it
    card = models.JSONField()  # a terms.Card
    # That taught it.
    turn = models.ForeignKey("Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at", "key"]
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="each_word_once")]

    def __str__(self) -> str:
        return self.key


class WordUse(models.Model):
    """The first use of a bank word in a conversation.

    The sentence is the learner's, so it goes with that.
    """

    word = models.ForeignKey(BankWord, models.CASCADE, related_name="uses")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="word_uses")
    sentence = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["word", "conversation"], name="one_use_per_conversation"
            )
        ]

    def __str__(self) -> str:
        return f"Use {self.pk}"
