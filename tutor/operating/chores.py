"""What a web process does by itself: it restarts lost jobs, sends waiting mail and marks, hands
in exams whose time is up, and applies the retention rules.
"""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

from django.conf import settings
from django.db import connection
from django.utils import timezone

from tutor import jobs
from tutor.classes.assignments.handing_in import collect_exams
from tutor.jobs.queue import SILENCE, serving
from tutor.lti import deliveries
from tutor.models import Job
from tutor.operating import retention, wiping
from tutor.safeguarding import outbox
from tutor.signals import minute_passed

EVERY_SECONDS = 5

log = logging.getLogger(__name__)


def _delete_due(work: jobs.Work) -> jobs.Files:
    return {"deleted.json": json.dumps(retention.delete_due()).encode()}


RETENTION = jobs.Kind("retention", "Deleting old data", _delete_due, computes=False)


@contextmanager
def doing_chores() -> Iterator[None]:
    stop = threading.Event()
    with serving():
        threading.Thread(target=_keep_on, args=[stop], name="chores", daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def _keep_on(stop: threading.Event) -> None:
    # A lone process knows that no job is running.
    _try(lambda: jobs.sweep(SILENCE if settings.REDIS_URL else timedelta(0)))
    rounds = count()
    while not stop.wait(EVERY_SECONDS):
        _try(jobs.sweep)
        _try(outbox.deliver_soon)
        _try(deliveries.deliver_soon)
        _try(collect_exams)
        _try(_start_retention)
        _try(wiping.go_on)
        if next(rounds) % (60 // EVERY_SECONDS) == 0:
            _try(lambda: minute_passed.send(None))


def _try(chore: Callable[[], object]) -> None:
    try:
        chore()
    except Exception as error:
        log.warning("A chore failed, and will run again: %s", error)
    finally:
        connection.close()


def _start_retention() -> None:
    """The day's job is the record that all processes share."""
    today = timezone.now().date().isoformat()
    if not Job.objects.filter(kind=RETENTION.name, key=today).exists():
        jobs.submit(RETENTION.name, today, None)
