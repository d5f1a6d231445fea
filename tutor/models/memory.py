from django.conf import settings
from django.db import models


class MemoryErasure(models.Model):
    """The memory is read from a learner's conversations, and has no copy.

    So erasing it is a time to read from.
    """

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="memory_erasure"
    )
    erased_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Erasure by user {self.user_id}"
