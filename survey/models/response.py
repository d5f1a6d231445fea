from django.db import models
from django.utils import timezone

from survey.models.participant import Participant
from survey.models.study import Version


class Response(models.Model):
    """One participant's answers to one questionnaire, at one point of the study."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="responses")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="responses")
    questionnaire = models.CharField(max_length=40)  # its key
    wave = models.CharField(max_length=40, blank=True)
    moment = models.CharField(max_length=10)  # see design.Moment
    task = models.CharField(max_length=40, blank=True)
    position = models.PositiveSmallIntegerField(default=0)  # of the trial that it follows, if any
    # By item: a number, a text, an option or a list of options. An unanswered item is absent.
    answers = models.JSONField(default=dict, blank=True)
    # The answers as they stood when the study closed. It is set by the first change after that.
    at_closing = models.JSONField(null=True, blank=True)
    saved_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "questionnaire", "wave", "moment", "task", "position"],
                name="one_response_each",
            )
        ]

    def __str__(self) -> str:
        return self.questionnaire
