import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.turn import ACTIVE


class Job(models.Model):
    """Work that is too long for a request: see tutor.jobs."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    kind = models.CharField(max_length=40)
    # The same work has the same key, so asking twice is harmless.
    key = models.CharField(max_length=200)
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="jobs", null=True, blank=True
    )
    # Whose data it reads, for erasure.
    scope = models.CharField(max_length=100, blank=True, db_index=True)
    arguments = models.JSONField(default=dict, blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    # Raised by each claim, and checked by each write.
    attempt = models.PositiveIntegerField(default=0)
    tries = models.PositiveIntegerField(default=0)  # attempts that count against the limit
    heartbeat_at = models.DateTimeField(default=timezone.now)
    percent = models.PositiveSmallIntegerField(default=0)
    doing = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)  # for whoever asked

    created_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"],
                condition=models.Q(status__in=ACTIVE),
                name="one_active_job_per_key",
            )
        ]

    def __str__(self) -> str:
        return f"Job {self.id}"

    def read(self, name: str) -> bytes | None:
        content = self.files.filter(name=name).values_list("content", flat=True).first()
        return None if content is None else bytes(content)


class JobFile(models.Model):
    """What a job was given or has made. In the database, so that every process can serve it."""

    job = models.ForeignKey(Job, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="one_file_per_name")]

    def __str__(self) -> str:
        return self.name
