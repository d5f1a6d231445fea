import secrets
from datetime import datetime
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone

from survey.design import Design, Plan
from tutor.models import Setup
from tutor.models.classes import random_letters


def new_code(length: int = 8) -> str:
    return random_letters(length)


def new_seed() -> int:
    return secrets.randbelow(2**31)


class Study(models.Model):
    class Status(models.TextChoices):
        DRAFT = "draft"
        PILOT = "pilot"
        OPEN = "open"
        CLOSED = "closed"

    name = models.SlugField(max_length=80, unique=True)  # in addresses, and for `export`
    # None for a study made on the command line, or whose owner has left.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="own_studies"
    )
    colleagues = models.ManyToManyField(
        settings.AUTH_USER_MODEL, related_name="shared_studies", blank=True
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    # What the researcher is editing; participants get a Version.
    working_design = models.JSONField()
    code = models.CharField(max_length=20, unique=True, default=new_code)  # to join with
    seed = models.PositiveIntegerField(default=new_seed)
    # For the hashes of Prolific IDs. It is made when first needed, and is not the site's key, which
    # a backup lacks.
    hash_key = models.CharField(max_length=64, blank=True, default="", db_default="")
    # Not in the design, which is frozen.
    token_budget = models.PositiveBigIntegerField(null=True, blank=True)
    simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    opened_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.working_design["title"]

    @cached_property
    def first_days(self) -> dict[str, datetime]:
        """Of its classes, by their pseudonyms."""
        return dict(self.classes.values_list("pseudonym", "starts_at"))

    def opening_version(self) -> "Version | None":
        """Its plan holds for the whole study."""
        if self.status not in (self.Status.OPEN, self.Status.CLOSED):
            return None
        return (
            self.versions.filter(created_at__gte=self.opened_at or self.created_at).first()
            or self.versions.last()
        )

    def planned_design(self) -> Design:
        """The one whose plan the results follow."""
        version = self.opening_version() or self.versions.last()
        return version.design if version else Design.model_validate(self.working_design)

    def plan(self) -> Plan:
        return self.planned_design().plan


class Version(models.Model):
    """A frozen design, model and prompts. A participant keeps the one that they joined."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    frozen_design = models.JSONField()
    setup = models.OneToOneField("tutor.Setup", models.PROTECT, related_name="version")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="one_version_per_number")
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def design(self) -> Design:
        return Design.model_validate(self.frozen_design)

    @cached_property
    def setups(self) -> dict[str, Setup]:
        """How each arm with a tutor runs, by its name."""
        tutors = self.design.tutors
        all_bare = all(arm.is_bare for arm in tutors)
        own = {} if all_bare else {setup.arm: setup for setup in self.setup.arms.all()}
        return {arm.name: own.get(arm.name, self.setup) for arm in tutors}

    @property
    def first_setup(self) -> Setup:
        """It makes everybody's profile, so that no arm starts with a better one."""
        return next(iter(self.setups.values()))


class PlaygroundRun(models.Model):
    """One draft sent through a design's arms. Each arm has a conversation of the researcher's."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="playground_runs")
    # The run outlives the account, so that its tokens still count toward the study's budget.
    researcher = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="playground_runs"
    )
    setup = models.OneToOneField("tutor.Setup", models.PROTECT, related_name="playground_run")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Run of {self.created_at:%Y-%m-%d %H:%M}"


class BlockSequence(models.Model):
    """How many slots one stratum has dealt. A withdrawal takes none back."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # of the stratum's name
    dealt = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "digest"], name="one_sequence_per_stratum")
        ]

    def __str__(self) -> str:
        return f"{self.dealt} dealt"


class Event(models.Model):
    """The study's log. It never holds a participant's words."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    actor = models.CharField(max_length=150, blank=True)  # a researcher's username
    pseudonym = models.CharField(max_length=20, blank=True)
    action = models.CharField(max_length=60)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.action


class StoredExport(models.Model):
    """In the database, so that every process can serve it and an erasure can reach it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="exports")
    archive = models.BinaryField()
    # results.METHOD, when it was made.
    method = models.PositiveSmallIntegerField(default=1, db_default=1)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Export of {self.created_at:%Y-%m-%d %H:%M}"
