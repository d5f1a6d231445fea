"""Uploading a table of essays."""

from django.core.files.uploadedfile import SimpleUploadedFile


def upload(client, data):
    return client.post("/essays/", {"file": SimpleUploadedFile("5B.csv", data)}, follow=True)
