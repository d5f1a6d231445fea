"""Invited raters, and their ratings on any rubric."""

import secrets
import uuid
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone

from survey.design import RatingRules
from survey.models.participant import Trial
from survey.models.study import Study
from tutor.language.rubric_table import RubricTable


def new_invitation_code() -> str:
    return secrets.token_hex(16)


class StudyRubric(models.Model):
    """A stored rubric that a design has named. While this row holds its key, it is not deleted."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="kept_rubrics")
    rubric = models.CharField(max_length=40)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "rubric"], name="one_keeper_per_rubric")
        ]

    def __str__(self) -> str:
        return self.rubric


class Rater(models.Model):
    """One person's role in one study. It outlives their account, so that their ratings count."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    number = models.PositiveIntegerField()  # from 1
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="rater_roles"
    )
    # Of their invitation. Empty once it is accepted.
    code = models.CharField(max_length=32, blank=True, db_index=True, default=new_invitation_code)
    invited_at = models.DateTimeField(default=timezone.now)
    is_removed = models.BooleanField(default=False)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_rater_per_number"),
            models.UniqueConstraint(fields=["study", "user"], name="one_rater_per_account"),
        ]

    def __str__(self) -> str:
        return f"Rater {self.number}"


class RatingScheme(models.Model):
    """The rules and rubrics as they stood when rating started. A pilot has its own."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="rating_schemes")
    pilot = models.BooleanField()
    frozen_rules = models.JSONField()
    rubric_by_task = models.JSONField()  # a rubric's key for each task that is rated
    frozen_rubrics = models.JSONField()  # a RubricTable for each of those keys
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "pilot"], name="one_scheme_per_study")
        ]

    def __str__(self) -> str:
        return f"Rating since {self.started_at:%Y-%m-%d}"

    @cached_property
    def rules(self) -> RatingRules:
        return RatingRules.model_validate(self.frozen_rules)

    @cached_property
    def rubrics(self) -> dict[str, RubricTable]:
        tables = sorted(self.frozen_rubrics.items())
        return {key: RubricTable.model_validate(table) for key, table in tables}

    def rubric_of(self, task: str) -> RubricTable:
        return self.rubrics[self.rubric_by_task[task]]


class PooledDraft(models.Model):
    """A draft that raters are to rate."""

    scheme = models.ForeignKey(RatingScheme, models.CASCADE, related_name="pool")
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="pooled_drafts")
    draft = models.CharField(max_length=10)  # "first" or "final"
    for_practice = models.BooleanField(default=False)  # it is still rated in earnest afterwards
    # 2 if it was drawn for double rating, and 3 if those two lie far apart.
    ratings_needed = models.PositiveSmallIntegerField(default=1)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trial", "draft"], name="one_pooled_per_draft")
        ]

    def __str__(self) -> str:
        return f"A {self.draft} draft"

    @property
    def text(self) -> str:
        return getattr(self.trial, f"{self.draft}_draft").strip()

    @property
    def rubric(self) -> RubricTable:
        return self.scheme.rubric_of(self.trial.task)


class DraftRating(models.Model):
    """One rater's levels for one draft. It is made when the draft is handed to them."""

    class Role(models.TextChoices):
        PRACTICE = "practice"
        FIRST = "first"
        SECOND = "second"
        THIRD = "third"
        PASSED = "passed"  # the rater gave the draft back, and does not get it again

    # All that a page may say about which draft this is.
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    pooled = models.ForeignKey(PooledDraft, models.CASCADE, related_name="ratings")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="ratings")
    role = models.CharField(max_length=10, choices=Role)
    levels = models.JSONField(default=dict, blank=True)  # a score for each criterion's name
    touched_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["pooled", "role"],
                condition=models.Q(role__in=["first", "second", "third"]),
                name="one_rater_per_role",
            ),
            models.UniqueConstraint(
                fields=["pooled", "rater"],
                condition=~models.Q(role="practice"),
                name="one_role_per_rater",
            ),
        ]

    def __str__(self) -> str:
        return f"A {self.role} rating"


# In the order in which they are handed out.
COUNTED_ROLES = (DraftRating.Role.FIRST, DraftRating.Role.SECOND, DraftRating.Role.THIRD)
