import uuid

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from accounts.models import User
from survey.analysis.arms import THEN
from survey.models.study import Study, Version


class Participant(models.Model):
    """Withdrawing erases all but this row, its slot and its trials' arms, so that drop-out can
    still be counted.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="participants")
    # An account with no password that serves only this study.
    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="participant"
    )
    pseudonym = models.CharField(max_length=20)  # P001
    pilot = models.BooleanField(default=False)
    # In the balanced blocks. It is given on consent, and never to a pilot.
    slot = models.PositiveIntegerField(null=True, blank=True)
    # An arm's name, or within subjects the first task's order: "a > b > c".
    arm = models.CharField(max_length=300, blank=True)
    # A pupil's class, by its pseudonym.
    cluster = models.CharField(max_length=20, blank=True, default="", db_default="")
    # Whose blocks gave the arm.
    stratum = models.TextField(blank=True, default="", db_default="")
    prolific_id = models.CharField(max_length=64, blank=True)  # only the payment list may show it
    private_code_hash = models.CharField(max_length=64, db_index=True, blank=True)

    age = models.PositiveSmallIntegerField(null=True, blank=True)
    consented_at = models.DateTimeField(null=True, blank=True)  # to the text of `version`
    # Who consented for a minor; never exported.
    guardian = models.CharField(max_length=200, blank=True)
    guardian_consented_at = models.DateTimeField(null=True, blank=True)

    step = models.CharField(max_length=100, default="age")
    # Time on the pages, without breaks between sittings.
    active_seconds = models.PositiveIntegerField(default=0)
    joined_at = models.DateTimeField(default=timezone.now)
    last_seen_at = models.DateTimeField(default=timezone.now)
    # Cleared when a researcher has answered.
    help_called_at = models.DateTimeField(null=True, blank=True)
    # Disclosures up to then are dealt with.
    support_seen_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # Set on finishing, or by a researcher.
    completion_code = models.CharField(max_length=64, blank=True)
    # Their answers and turns then, if they had not finished.
    at_closing = models.JSONField(null=True, blank=True)
    # The key of the last wave that they were reminded of.
    reminded_of = models.CharField(max_length=40, blank=True, default="", db_default="")

    class Meta:
        ordering = ["joined_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "pseudonym"], name="one_participant_per_pseudonym"
            ),
            models.UniqueConstraint(fields=["study", "slot"], name="one_participant_per_slot"),
            models.UniqueConstraint(
                fields=["study", "pilot", "prolific_id"],
                condition=~models.Q(prolific_id=""),
                name="prolific_id_once",
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def desk_features(self) -> set[str]:
        """Those that any of their tutors has."""
        design, names = self.version.design, self.arm.split(THEN)
        own = (arm.desk for arm in design.tutors if arm.name in names)
        return set(self.version.setup.desk).union(*own)


@receiver(post_delete, sender=Participant)
def _delete_account(instance: Participant, **_: object) -> None:
    """So that deleting a study leaves no conversation behind."""
    if instance.user_id:
        User.objects.filter(pk=instance.user_id).delete()


class Departure(models.Model):
    """Somebody who withdrew or was too young.

    It has no time and no pseudonym, so it leads to nobody.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="departures")
    # Of their Prolific ID or private code.
    digest = models.CharField(max_length=64, primary_key=True)
    reason = models.CharField(max_length=20)  # "withdrawn" or "too_young"

    def __str__(self) -> str:
        return self.reason


class Trial(models.Model):
    """One participant's work on one prompt in one arm.

    The unaided task is a trial in no arm, and so is each in a wave with no tutor.
    """

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="trials")
    wave = models.CharField(max_length=40, blank=True, default="", db_default="")  # its key
    task = models.CharField(max_length=40)  # a task's key, or "unaided"
    position = models.PositiveSmallIntegerField()  # from 1, within the task
    condition = models.CharField(max_length=40, blank=True)  # the arm's name
    label = models.CharField(max_length=40, blank=True)  # the tutor's neutral name
    prompt = models.PositiveSmallIntegerField(default=1)  # which of the task's prompts, from 1
    conversation = models.OneToOneField(
        "tutor.Conversation", models.SET_NULL, null=True, related_name="trial"
    )
    first_draft = models.TextField(blank=True)  # if the task locks one
    final_draft = models.TextField(blank=True)
    # What arrived after a time limit. It is kept, and does not count.
    late_draft = models.TextField(blank=True, default="", db_default="")
    pastes = models.JSONField(default=list, blank=True)  # the size of each, in characters
    started_at = models.DateTimeField(null=True, blank=True)
    due_at = models.DateTimeField(null=True, blank=True, db_index=True)  # if it is timed
    finished_at = models.DateTimeField(null=True, blank=True)
    # Time on its pages, in all and until the first draft was locked. None if it was not timed.
    active_seconds = models.PositiveIntegerField(null=True, blank=True)
    first_draft_seconds = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "wave", "task", "position"], name="one_trial_per_place"
            )
        ]

    def __str__(self) -> str:
        return f"{self.task} {self.position}"


class Answer(models.Model):
    """One of `choice`, `value` and `text` is set."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="answers")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="answers")
    wave = models.CharField(max_length=40, blank=True, default="", db_default="")
    task = models.CharField(max_length=40, blank=True)  # empty for the background
    condition = models.CharField(max_length=40, blank=True)  # the arm that a `value` is about
    question = models.CharField(max_length=40)
    choice = models.CharField(max_length=40, blank=True)  # an arm's name, or "tie"
    value = models.PositiveSmallIntegerField(null=True, blank=True)  # 1 to 5
    text = models.TextField(blank=True)  # a comment, or an option of a background question
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "wave", "task", "condition", "question"],
                name="one_answer_each",
            )
        ]

    def __str__(self) -> str:
        return self.question


class DraftScore(models.Model):
    """A human rater's score of one draft."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="scores")
    draft = models.CharField(max_length=10)  # "first" or "final"
    # A username, kept as text so that the score outlives the account.
    rater = models.CharField(max_length=150)
    score = models.PositiveSmallIntegerField()  # 0 to 5
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["trial", "draft", "rater"], name="one_score_per_rater")
        ]

    def __str__(self) -> str:
        return f"{self.score} for a {self.draft} draft"
