"""The entry point of both `metacrit-tutor` and `manage.py`."""

import os
import sys
import threading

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


def jobs_beside_parent() -> None:
    """A worker's child. Its standard input is a pipe that closes when the worker ends, even after `kill -9`."""

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)  # an unfinished job is run again

    threading.Thread(target=end_with_parent, daemon=True).start()
    os.nice(5)
    sys.argv = ["metacrit-tutor", "worker", "--only", "jobs"]
    main()
