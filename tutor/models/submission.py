from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.classes import ClassTask, ClassWork, Membership, random_letters


def new_receipt() -> str:
    return "-".join(random_letters(4) for _ in range(3))


class Submission(models.Model):
    """A text as a pupil handed it in. The text never changes."""

    work = models.ForeignKey(ClassWork, models.CASCADE, related_name="submissions")
    number = models.PositiveIntegerField()  # from 1
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    late = models.BooleanField(default=False)  # by the due time as it now stands for this pupil
    receipt = models.CharField(max_length=20, unique=True, default=new_receipt)
    # Made by the browser, so sending twice is harmless.
    key = models.CharField(max_length=100, blank=True)
    automatic = models.BooleanField(default=False)  # an exam's time ran out

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["work", "number"], name="one_submission_per_number")
        ]

    def __str__(self) -> str:
        return f"Submission {self.receipt}"


class RevisionRequest(models.Model):
    """A teacher asks for this text again. The pupil's next submission answers it."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="revision_request")
    note = models.TextField(blank=True)
    due_at = models.DateTimeField(null=True, blank=True)
    asked_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Revision request {self.pk}"


class Extension(models.Model):
    """More time for one pupil on one assignment."""

    task = models.ForeignKey(ClassTask, models.CASCADE, related_name="extensions")
    membership = models.ForeignKey(Membership, models.CASCADE, related_name="extensions")
    due_at = models.DateTimeField(null=True, blank=True)
    extra_minutes = models.PositiveIntegerField(default=0)  # in a timed exam

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "membership"], name="one_extension_per_task")
        ]

    def __str__(self) -> str:
        return f"Extension {self.pk}"


class ExamStart(models.Model):
    """When a pupil first started an exam's clock.

    It outlasts their membership and their conversation, so joining again gives no new clock.
    """

    task = models.ForeignKey(ClassTask, models.CASCADE, related_name="exam_starts")
    pupil = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="exam_starts")
    started_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "pupil"], name="one_clock_per_exam")]

    def __str__(self) -> str:
        return f"Start of exam {self.task_id}"
