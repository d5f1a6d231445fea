from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A learner. A researcher is a learner who can also switch conditions and see a turn's steps."""

    is_researcher = models.BooleanField(default=False)
