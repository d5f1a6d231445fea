from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A learner.

    A researcher is a learner who can also switch conditions and see a turn's steps.
    """

    is_researcher = models.BooleanField(default=False)
    is_teacher = models.BooleanField(default=False, db_default=False)
    is_rater = models.BooleanField(default=False, db_default=False)  # of at least one study

    @property
    def may_teach(self) -> bool:
        return self.is_active and (self.is_teacher or self.is_researcher)

    @property
    def has_role(self) -> bool:
        """Such a person did not come to learn English."""
        return self.is_teacher or self.is_researcher or self.is_staff or self.is_rater


class Invitation(models.Model):
    """A link that lets people sign up when sign-up is not open."""

    code_hash = models.CharField(max_length=64, unique=True)
    uses_left = models.PositiveIntegerField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation for {self.uses_left} more"
