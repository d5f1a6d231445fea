"""Running a job beside the turns.

Python computes on one core at a time, so the work gets a process of its own.
"""

import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from uuid import UUID

from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from tutor.backends.database import CONNECTION_ERRORS
from tutor.jobs.kinds import KINDS, Refused, Replaced, Work
from tutor.jobs.queue import SILENCE, dispatch
from tutor.models import Job

AT_ONCE = 2  # in one server or worker
HEARTBEAT_SECONDS = 1
FAULT = (
    "Something went wrong in the tutor. The operator can find it in the log by the ID in this "
    "page’s address."
)

log = logging.getLogger(__name__)
_slots = threading.BoundedSemaphore(AT_ONCE)


def run(job_id: UUID | str) -> None:
    """Harmless to call twice.

    With no slot free it returns at once, and the job waits for one that ends.
    """
    if not _slots.acquire(blocking=False):
        return
    try:
        if (work := claim(job_id)) is None:
            return
        kind = KINDS.get(work.job.kind)
        (_in_a_process if kind and kind.computes else _in_a_thread)(work)
    finally:
        _slots.release()
    if waiting := Job.objects.filter(status="queued").first():
        dispatch(waiting.id)


@transaction.atomic
def claim(job_id: UUID | str) -> Work | None:
    """Of several callers, one gets the job."""
    job = Job.objects.filter(id=job_id)
    counts = {"attempt": F("attempt") + 1, "tries": F("tries") + 1}
    won = job.filter(status="queued").update(
        status="running", heartbeat_at=timezone.now(), **counts
    )
    return Work(job.get()) if won else None


def perform(work: Work) -> None:
    with suppress(Replaced):
        try:
            work.end(KINDS[work.job.kind].work(work))
        except Replaced:
            raise
        except Refused as refusal:
            work.end({}, str(refusal))
        except CONNECTION_ERRORS as error:
            log.warning(
                "Job %s lost the database, and is left to the sweep: %s", work.job.id, error
            )
        except Exception:
            log.exception("Job %s failed", work.job.id)
            work.end({}, FAULT)


def _in_a_process(work: Work) -> None:
    command = [
        sys.executable,
        "-P",
        "-m",
        "tutor.project.job_process",
        str(work.job.id),
        str(work.job.attempt),
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as child:

        def ended() -> bool:
            with suppress(subprocess.TimeoutExpired):
                child.wait(HEARTBEAT_SECONDS)
            return child.returncode is not None

        _keep_alive(work, ended)
        child.kill()


def _in_a_thread(work: Work) -> None:
    def perform_and_close() -> None:
        with closing(connection):
            perform(work)

    def ended() -> bool:
        thread.join(HEARTBEAT_SECONDS)
        return not thread.is_alive()

    thread = threading.Thread(target=perform_and_close, name="job", daemon=True)
    thread.start()
    _keep_alive(work, ended)


def _keep_alive(work: Work, ended: Callable[[], bool]) -> None:
    """Returns when the work has ended, or is no longer this attempt's."""
    while not ended():
        try:
            if not work.row.update(heartbeat_at=timezone.now()):
                return
        except Error:
            connection.close()  # the next beat opens a new one
    if work.row.update(heartbeat_at=timezone.now() - SILENCE):  # so the next sweep takes it
        log.error("Job %s broke off", work.job.id)
