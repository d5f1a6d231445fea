import uuid

from django.db import models
from django.utils import timezone

from tutor.models.conversation import Conversation
from tutor.models.points import PointsField


class DraftVersion(models.Model):
    """A draft as it was sent for feedback."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()  # from 1
    text = models.TextField()
    task = models.TextField(blank=True)
    rubric = models.CharField(max_length=40)
    # That scored it.
    turn = models.ForeignKey("Turn", models.SET_NULL, null=True, blank=True, related_name="+")
    score = PointsField(null=True, blank=True)  # on the rubric
    out_of = PointsField(default=5, db_default=5)
    # The score is the calibrated scorer's.
    language_only = models.BooleanField(default=False, db_default=False)
    # The learner's, before they saw the score.
    estimate = models.PositiveSmallIntegerField(null=True, blank=True)
    # How many language errors there are of each type.
    slips = models.JSONField(default=dict, blank=True)
    # That counted them; empty for older rules.
    detector = models.TextField(blank=True, default="", db_default="")
    # The detector has not read it yet.
    notes_due = models.BooleanField(default=False, db_default=False)
    # Made by Get feedback, not from the chat as an older release did. It is no Submission.
    handed_in = models.BooleanField(default=True, db_default=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["conversation", "number"], name="one_draft_per_number")
        ]
        indexes = [
            models.Index(
                fields=["id"], condition=models.Q(notes_due=True), name="versions_with_notes_due"
            )
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @property
    def provisional(self) -> bool:
        """Its score was given while the learner was still writing it."""
        return self.score is not None and self.turn is not None and self.turn.stage == "drafting"


class Note(models.Model):
    """Feedback on some words of a version.

    A language note on words that were not sent for feedback belongs to their check.
    """

    class Kind(models.TextChoices):
        """Those that the code treats specially. tutor.drafts.note_kinds lists all."""

        EVIDENCE = "evidence"  # the assessor's
        LANGUAGE = "language"  # an error that proofreading found
        REASONING = "reasoning"  # one of MetaCrit's concerns

    class Status(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        DISAGREED = "disagreed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    version = models.ForeignKey(
        DraftVersion, models.CASCADE, null=True, blank=True, related_name="notes"
    )
    language_check = models.ForeignKey(
        "LanguageCheck", models.CASCADE, null=True, blank=True, related_name="notes"
    )
    kind = models.CharField(max_length=20)
    title = models.CharField(max_length=100)
    # A key of proofreading.TYPES.
    error_type = models.CharField(max_length=40, blank=True, default="", db_default="")
    # A terms.Flaw, for a doubt.
    flaw = models.CharField(max_length=40, blank=True, default="", db_default="")
    start = models.PositiveIntegerField()  # in code points
    end = models.PositiveIntegerField()
    quote = models.TextField()
    hint = models.TextField()  # what it opens with
    # Further texts, shown one at a time when asked for.
    help = models.JSONField(default=list, blank=True)
    fix = models.TextField(null=True, blank=True)  # noqa: DJ001  (it replaces the quote, so an empty one deletes it)
    rank = models.PositiveIntegerField()  # 0 matters most
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    # The learner disagreed, and convinced the tutor.
    withdrawn = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["rank"]

    def __str__(self) -> str:
        return f"Note {self.id}"


class NoteAction(models.Model):
    """What a learner did with a note."""

    class Action(models.TextChoices):
        OPENED = "opened"
        HELP = "help"
        DONE = "done"
        DISAGREED = "disagreed"
        REOPENED = "reopened"
        CHAT = "chat"

    note = models.ForeignKey(Note, models.CASCADE, related_name="actions")
    action = models.CharField(max_length=20, choices=Action)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "id"]

    def __str__(self) -> str:
        return self.action
