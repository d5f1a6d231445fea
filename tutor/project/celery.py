"""The Celery application, under the name that operators give to `celery -A`."""

from tutor.backends.celery import app

__all__ = ["app"]
