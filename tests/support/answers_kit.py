"""Uploading a file of answers."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


def upload(client, text):
    return client.post(
        reverse("survey:upload"),
        {"file": SimpleUploadedFile("answers.txt", text.encode())},
        follow=True,
    )
