"""A study in a class. No researcher's page or file shows a row of these that names a pupil."""

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from survey.models.participant import Participant, Trial
from survey.models.study import Study, Version, new_code


def new_invitation_code() -> str:
    return new_code(16)


class ClassInvitation(models.Model):
    """The link that a researcher gives to teachers."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="class_invitation")
    code = models.CharField(max_length=20, unique=True, default=new_invitation_code)

    def __str__(self) -> str:
        return f"Invitation to study {self.study_id}"


class StudyClass(models.Model):
    """A class whose teacher let a study invite it. It outlasts the class, for the counts."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="classes")
    school_class = models.ForeignKey(
        "tutor.SchoolClass", models.SET_NULL, null=True, related_name="studies"
    )
    pseudonym = models.CharField(max_length=20)  # its participants' `cluster`
    arm = models.CharField(max_length=40, blank=True)  # if whole classes are assigned
    # All who have taught it since. None of them may see the study's participants.
    teachers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="taught_in_studies")
    starts_at = models.DateTimeField(default=timezone.now)
    left_at = models.DateTimeField(null=True, blank=True)  # a teacher ended its part

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "school_class"], name="class_in_study_once"),
            models.UniqueConstraint(fields=["study", "pseudonym"], name="one_class_per_pseudonym"),
        ]

    def __str__(self) -> str:
        return self.pseudonym


class StudyAssignment(models.Model):
    """The assignment on which a class's pupils do one trial."""

    study_class = models.ForeignKey(StudyClass, models.CASCADE, related_name="assignments")
    class_task = models.OneToOneField("tutor.ClassTask", models.CASCADE, related_name="in_study")
    wave = models.CharField(max_length=40, blank=True)
    task = models.CharField(max_length=40)
    position = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.task} {self.position}"


class InvitedPupil(models.Model):
    """Each has an arm, whatever they answer, so that their coursework does not show the answer."""

    class Answer(models.TextChoices):
        NONE = ""
        AGREED = "agreed"
        DECLINED = "declined"
        TOO_YOUNG = "too_young"
        WITHDREW = "withdrew"
        NOT_ASKED = "not_asked"  # they came to the class after the study had closed

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="invited_pupils")
    # The first of their classes that was invited.
    study_class = models.ForeignKey(StudyClass, models.CASCADE, related_name="pupils")
    # The pupil's own account. Their participant has another, which owns the research copy.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="study_invitations"
    )
    answer = models.CharField(max_length=20, choices=Answer, blank=True)
    participant = models.OneToOneField(
        Participant, models.SET_NULL, null=True, blank=True, related_name="pupil"
    )
    # These two are set once, when the pupil first needs an arm.
    version = models.ForeignKey(Version, models.RESTRICT, null=True, blank=True, related_name="+")
    planned_trials = models.JSONField(default=list, blank=True)
    steps_answered = models.JSONField(default=list, blank=True)  # their keys

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="pupil_invited_once")]

    def __str__(self) -> str:
        return f"Pupil of class {self.study_class_id}"


class ConsentedWork(models.Model):
    """Coursework that a pupil started after consenting. No other is ever copied to a trial."""

    trial = models.OneToOneField(Trial, models.CASCADE, related_name="+")
    work = models.OneToOneField("tutor.ClassWork", models.CASCADE, related_name="consented")

    def __str__(self) -> str:
        return f"Work on trial {self.trial_id}"
