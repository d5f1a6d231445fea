from django.conf import settings
from django.db import models


class LearnerProfile(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="profile")
    introduction = models.TextField(blank=True)
    data = models.JSONField(default=dict, blank=True)  # a terms.Profile
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Profile of user {self.user_id}"
