"""Addresses that are used away from the page: on paper, or by another site."""

from django.conf import settings
from django.http import HttpRequest


def full_url(request: HttpRequest, path: str) -> str:
    if settings.TUTOR_SITE_URL:
        return settings.TUTOR_SITE_URL + path
    return request.build_absolute_uri(path)
