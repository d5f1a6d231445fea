from django.db import models


class Setup(models.Model):
    """How the tutor runs in a study: the same for every arm, and never changed once it is made."""

    model = models.TextField()
    provider = models.TextField(blank=True)  # the endpoint's address; empty for the embedded model
    prompts = models.JSONField()  # the texts themselves, so that an upgrade cannot change a running study
    prompt_version = models.CharField(max_length=64)
    even_wait = models.BooleanField(default=True)

    def __str__(self) -> str:
        return f"{self.model} with prompts {self.prompt_version}"
