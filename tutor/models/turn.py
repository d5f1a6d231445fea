import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation

ACTIVE = ("queued", "running")


class Turn(models.Model):
    """A learner's message and the reply to it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="turns")
    key = models.CharField(max_length=100)  # made by the browser, so sending twice is harmless

    # What it was sent with. Later edits do not reach it, so every attempt answers the same
    # question.
    message = models.TextField()
    draft = models.TextField(blank=True)
    task = models.TextField(blank=True)
    rubric = models.CharField(max_length=40, default="analytical")
    profile = models.JSONField(default=dict, blank=True)  # a terms.Profile
    condition = models.CharField(max_length=40, default="metacrit")
    setup = models.ForeignKey("Setup", models.PROTECT, null=True, blank=True)
    model = models.TextField(blank=True)
    prompt_version = models.CharField(max_length=64, blank=True)
    # The parts that were not its setup's.
    pipeline_changes = models.TextField(blank=True, default="", db_default="")

    # The learner's own score for the draft. It counts only if it came before the reply: see
    # tutor.drafts.estimates.
    estimate = models.PositiveSmallIntegerField(null=True, blank=True)
    estimated_at = models.DateTimeField(null=True, blank=True)

    # How far it is.
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    # Raised by each claim, and checked by each write.
    attempt = models.PositiveIntegerField(default=0)
    tries = models.PositiveIntegerField(default=0)  # attempts since the learner last asked
    heartbeat_at = models.DateTimeField(default=timezone.now)
    seq = models.BigIntegerField(default=0)  # orders snapshots: see tutor.turns.store.STRIDE
    # Its position in the line for the model, or 0. Stored data and the page know it by this name.
    place = models.PositiveIntegerField(default=0, db_default=0)
    working = models.JSONField(default=list, blank=True)  # names of the steps that are running

    # What came of it.
    stage = models.CharField(max_length=40, blank=True)
    reply = models.TextField(blank=True)  # whole only when the status is `done`
    outcome = models.JSONField(default=dict, blank=True)  # a terms.Outcome, when done
    # A drafts.early.EarlyParts, until it is done.
    early = models.JSONField(default=dict, blank=True, db_default={})
    # A digest of the wording whose score it has given: see tutor.drafts.standing.
    assessed = models.CharField(max_length=64, blank=True, default="", db_default="", db_index=True)
    scored = models.ForeignKey(
        "ScoredDraft", models.SET_NULL, related_name="turns", null=True, blank=True
    )
    # The outcome still lacks that draft's profile.
    language_due = models.BooleanField(default=False, db_default=False)
    error = models.TextField(blank=True)  # for the learner
    cause = models.TextField(blank=True)  # for the operator
    # From `queued_at` until it could start.
    queue_ms = models.PositiveIntegerField(default=0, db_default=0)
    first_word_ms = models.PositiveIntegerField(null=True, blank=True)  # from `queued_at`
    # The same as the learner saw it, if evened out.
    shown_wait_ms = models.PositiveIntegerField(null=True, blank=True)

    created_at = models.DateTimeField(default=timezone.now)
    # When the learner last asked: Send, or Retry.
    queued_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at"]
        indexes = [
            models.Index(fields=["status", "heartbeat_at"]),
            models.Index(
                fields=["language_due"], condition=models.Q(language_due=True), name="profiles_due"
            ),
        ]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "key"], name="one_turn_per_key"),
            models.UniqueConstraint(
                fields=["conversation"],
                condition=models.Q(status__in=ACTIVE),
                name="one_active_turn",
            ),
        ]

    def __str__(self) -> str:
        return f"Turn {self.id}"

    def answered_before(self) -> "models.QuerySet[Turn]":
        """The earlier turns of its conversation that have a whole reply, newest first."""
        done = Turn.objects.filter(conversation=self.conversation_id, status="done")
        return done.filter(created_at__lt=self.created_at).order_by("-created_at")


class StepRecord(models.Model):
    """A journal.Step, kept. It belongs to a turn or, for the `profile` step, to a learner."""

    turn = models.ForeignKey(Turn, models.CASCADE, related_name="steps", null=True, blank=True)
    learner = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        related_name="profile_steps",
        null=True,
        blank=True,
    )
    attempt = models.PositiveIntegerField(default=1)
    model = models.TextField(blank=True)
    prompt_version = models.CharField(max_length=64, blank=True)
    # Its version, for `assess`.
    scorer = models.CharField(max_length=64, blank=True, default="", db_default="")
    name = models.CharField(max_length=60)
    started_ms = models.IntegerField()
    ended_ms = models.IntegerField(default=0)
    prompt = models.JSONField(default=list, blank=True)
    raw = models.TextField(blank=True)
    output = models.JSONField(null=True, blank=True)
    prompt_tokens = models.IntegerField(null=True, blank=True)
    cached_tokens = models.IntegerField(null=True, blank=True)
    completion_tokens = models.IntegerField(null=True, blank=True)
    loosened = models.CharField(max_length=60, blank=True, default="", db_default="")
    cancelled = models.BooleanField(default=False)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["attempt", "started_ms", "id"]

    def __str__(self) -> str:
        return self.name
