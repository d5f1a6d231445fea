"""The table of jobs is the queue.

A message to a worker is only a hint, and the sweep repeats a lost one.
"""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.http import Http404
from django.utils import timezone

from accounts.models import User
from tutor.jobs.kinds import KINDS, Files, Kind
from tutor.models import Job, JobFile
from tutor.models.turn import ACTIVE

SILENCE = timedelta(seconds=settings.TUTOR_SILENCE)
JOB_DAYS = 7  # for which an ended job and its files are kept
MAX_TRIES = 3  # a job that itself brings its process down must not do so for ever
BROKE_OFF = f"The work broke off {MAX_TRIES} times. The server may be short of memory."

_serving = threading.Event()


def submit(
    kind: str,
    key: str,
    owner: User | None,
    /,
    *,
    scope: str = "",
    given: Files | None = None,
    **args: Any,
) -> Job:
    """The unfinished job of this kind and key, or else a new one.

    Not for use inside a transaction.
    """
    with transaction.atomic(durable=True):
        fresh = {"owner": owner, "scope": scope, "arguments": args}
        job, created = Job.objects.filter(status__in=ACTIVE).get_or_create(
            kind=kind, key=key, defaults=fresh
        )
        if created:
            JobFile.objects.bulk_create(
                JobFile(job=job, name=n, content=c) for n, c in (given or {}).items()
            )
    if created:
        dispatch(job.id)
    return job


def job_for(user: User, id: UUID, *kinds: Kind) -> Job:
    """The only way to fetch a job for somebody. With `kinds`, it must be of one of those.

    One that they may not see looks like one that does not exist.
    """
    job = Job.objects.filter(id=id, kind__in=[kind.name for kind in kinds] or KINDS).first()
    if job is None or not KINDS[job.kind].allows(user, job):
        raise Http404
    return job


@contextmanager
def serving() -> Iterator[None]:
    _serving.set()
    try:
        yield
    finally:
        _serving.clear()


def dispatch(job_id: UUID) -> None:
    from tutor.jobs import running

    if settings.REDIS_URL:
        from tutor.backends.celery import send

        send("tutor.tasks.run_job", str(job_id))
    elif _serving.is_set():
        threading.Thread(target=_run_and_close, args=[job_id], name="job", daemon=True).start()
    elif work := running.claim(job_id):  # there is no server to leave it to, and no turn to stall
        running.perform(work)


def _run_and_close(job_id: UUID) -> None:
    from tutor.jobs.running import run

    with closing(connection):
        run(job_id)


def sweep(silence: timedelta = SILENCE) -> None:
    """Starts again each job that nobody is running."""
    now = timezone.now()
    silent = Job.objects.filter(status__in=ACTIVE, heartbeat_at__lte=now - silence)
    for id in list(silent.values_list("id", flat=True)):
        job = silent.filter(id=id)
        if job.filter(tries__gte=MAX_TRIES).update(status="failed", error=BROKE_OFF, ended_at=now):
            JobFile.objects.filter(job=id).delete()
        elif job.update(status="queued", heartbeat_at=timezone.now()):
            dispatch(id)


def forget(scope: str) -> None:
    """Some of this scope's data is being erased: its results go, and its unfinished jobs start
    afresh.
    """
    _forget(scope)
    # One may have begun meanwhile, and read the old data.
    transaction.on_commit(partial(_forget, scope))


@transaction.atomic
def _forget(scope: str) -> None:
    jobs = Job.objects.filter(scope=scope)
    jobs.filter(status__in=ACTIVE).update(
        status="queued", tries=0, percent=0, heartbeat_at=timezone.now() - SILENCE
    )
    JobFile.objects.filter(job__scope=scope).delete()
    jobs.exclude(status__in=ACTIVE).delete()
