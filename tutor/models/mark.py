"""A teacher's marking of a submission. A pupil may see none of it until it is returned."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.points import PointsField
from tutor.models.submission import Submission


class MarkQuerySet(models.QuerySet["Mark"]):
    def returned(self) -> "MarkQuerySet":
        """Whatever reaches a pupil starts here: pages, downloads and prompts."""
        return self.filter(returned_at__isnull=False)


class Mark(models.Model):
    """A teacher's first change makes it. A returned one cannot change until it is taken back."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="mark")
    rubric = models.CharField(max_length=40)
    # A score by the name of each criterion. It holds only those that a teacher has set.
    levels = models.JSONField(default=dict, blank=True)
    set_by = models.JSONField(default=dict, blank=True)  # the ID of that teacher, by the same names
    total = PointsField(null=True, blank=True)  # None while a criterion has no level
    closing_word = models.TextField(blank=True)
    # Raised by each change, so that nobody returns what they have not seen.
    revision = models.PositiveIntegerField(default=0)
    # Who changed it last.
    marked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    teacher_name = models.CharField(max_length=100, blank=True)  # theirs, as pupils know it
    updated_at = models.DateTimeField(default=timezone.now)
    returned_at = models.DateTimeField(null=True, blank=True)

    objects = MarkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Mark {self.pk}"


class Comment(models.Model):
    """A teacher's words on a passage, or their decision on a note of the tutor's."""

    class Status(models.TextChoices):
        OWN = "own"
        KEPT = "kept"
        EDITED = "edited"
        STRUCK = "struck"

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="comments")
    key = models.UUIDField(default=uuid.uuid4)  # made by the browser, or that of the tutor's note
    status = models.CharField(max_length=20, choices=Status, default=Status.OWN)
    start = models.PositiveIntegerField()  # in code points of the submission
    end = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    # Of the tutor's note; all are empty for a teacher's own comment.
    kind = models.CharField(max_length=20, blank=True)
    title = models.CharField(max_length=100, blank=True)
    tutor_text = models.TextField(blank=True)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="comments"
    )
    teacher_name = models.CharField(max_length=100, blank=True)  # as pupils know the author

    class Meta:
        ordering = ["start", "end", "id"]
        constraints = [models.UniqueConstraint(fields=["mark", "key"], name="one_comment_per_key")]

    def __str__(self) -> str:
        return f"Comment {self.key}"


class MarkReply(models.Model):
    """A pupil's reply to a returned mark, or a teacher's answer. It outlasts its comment."""

    mark = models.ForeignKey(Mark, models.CASCADE, related_name="replies")
    key = models.UUIDField(default=uuid.uuid4)  # made by the browser, so sending twice is harmless
    comment_key = models.UUIDField(null=True, blank=True)  # None for the mark as a whole
    text = models.TextField()
    teacher = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="answers"
    )
    teacher_name = models.CharField(max_length=100, blank=True)  # empty if the pupil wrote it
    created_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(null=True, blank=True)  # a pupil's reply, by a teacher

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["mark", "key"], name="one_reply_per_key")]

    def __str__(self) -> str:
        return f"Reply {self.pk}"


class TutorReading(models.Model):
    """What the tutor makes of a submission, for its teachers only. Those due are a queue."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="reading")
    notes = models.JSONField(default=list, blank=True)  # each a classes.marking.notes.TutorNote
    rubric = models.CharField(max_length=40)  # that the proposals are on
    proposals = models.JSONField(default=dict, blank=True)  # score and reason, by criterion
    no_proposal = models.TextField(blank=True)  # why, for the teacher
    errors_due = models.BooleanField(default=True)
    levels_due = models.BooleanField(default=True)
    tries = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, blank=True, default=timezone.now)  # None when it rests

    class Meta:
        indexes = [
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="readings_due"
            )
        ]

    def __str__(self) -> str:
        return f"Reading of submission {self.submission_id}"
