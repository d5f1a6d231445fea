"""The entry point of both `metacrit-tutor` and `manage.py`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.project.settings"
    try:
        import tutor.project.settings  # noqa: F401  (Django would hide a bad setting behind "Unknown command")

        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
