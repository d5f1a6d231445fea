"""What ties a learning platform's people, courses and gradebook to ours.

Platforms, their deployments and the tutor's signing key are in django-lti's tables.
"""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from tutor.models.classes import ClassTask, ClassWork, SchoolClass

LAUNCH_LIFE = timedelta(hours=1)  # in which a teacher can choose a link
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"


def new_ticket() -> str:
    return secrets.token_urlsafe(32)


class Launch(models.Model):
    """A launch whose signature was good. Its row is what refuses the same launch again."""

    nonce = models.CharField(primary_key=True, max_length=64)
    deployment = models.ForeignKey("lti_tool.LtiDeployment", models.CASCADE, related_name="+")
    # Known only to the browser that delivered the launch.
    ticket = models.CharField(max_length=64, unique=True, default=new_ticket)
    browser = models.CharField(max_length=64)  # a hash of the cookie of the one that began it
    message = models.JSONField(null=True, blank=True)  # an lti.claims.Message, until it is used
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"Launch at {self.created_at}"


def old_launches() -> models.QuerySet[Launch]:
    return Launch.objects.filter(created_at__lt=timezone.now() - LAUNCH_LIFE)


class PlatformAccount(models.Model):
    """Who an account's owner is on their platform."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="platform_account"
    )
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    # A launch gives the role only once, so that an operator can take it away.
    was_made_teacher = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_per_subject")
        ]

    def __str__(self) -> str:
        return f"Platform account {self.pk}"


class PlatformCourse(models.Model):
    """A course on a platform, and the class that its launches open."""

    deployment = models.ForeignKey("lti_tool.LtiDeployment", models.CASCADE, related_name="+")
    context_id = models.CharField(max_length=255)
    title = models.CharField(max_length=100)
    school_class = models.ForeignKey(SchoolClass, models.CASCADE, related_name="platform_courses")
    lineitems_url = models.TextField(blank=True)  # lists the columns of its gradebook
    scopes = models.JSONField(default=list, blank=True)  # what the tutor may do there

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["deployment", "context_id"], name="one_class_per_course"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def takes_marks(self) -> bool:
        return SCORE_SCOPE in self.scopes


class GradebookColumn(models.Model):
    """Where a course keeps an assignment's marks. LTI calls it a line item."""

    course = models.ForeignKey(PlatformCourse, models.CASCADE, related_name="columns")
    task = models.ForeignKey(ClassTask, models.CASCADE, related_name="+")
    url = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "task"], name="one_column_per_task")
        ]

    def __str__(self) -> str:
        return f"Column for task {self.task_id}"


class MarkDelivery(models.Model):
    """The stored job of sending one pupil's latest returned mark to a gradebook."""

    course = models.ForeignKey(PlatformCourse, models.CASCADE, related_name="deliveries")
    work = models.ForeignKey(ClassWork, models.CASCADE, related_name="mark_deliveries")
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)  # None if sent or given up
    tries = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)  # of the last try, for the teacher
    sent_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["course", "work"], name="one_delivery_per_work")
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
