from django.db import models

from tutor.models.conversation import Conversation


class DraftPlan(models.Model):
    """What a learner means to say, in their own words. Each part has a line for each point."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, related_name="plan")
    claim = models.TextField(blank=True)
    reasons = models.TextField(blank=True)
    evidence = models.TextField(blank=True)
    other_side = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Plan of conversation {self.conversation_id}"
