"""What Celery workers do. Each task is harmless to deliver twice."""

import threading
from uuid import UUID

from django.db import connection

from tutor import jobs
from tutor.backends.celery import app
from tutor.turns.detector import wake_here
from tutor.turns.dispatch import start_here


@app.task
def run_turn(turn_id: str) -> None:
    """Returns at once, so no turn waits for a thread."""
    start_here(UUID(turn_id))


@app.task
def proofread() -> None:
    """A draft waits in the detector's queue."""
    wake_here()


@app.task
def run_job(job_id: str) -> None:
    """Also returns at once, so a long analysis holds up neither a turn nor a shutdown."""
    threading.Thread(target=_run_and_close, args=[job_id], name="job", daemon=True).start()


def _run_and_close(job_id: str) -> None:
    try:
        jobs.run(job_id)
    finally:
        connection.close()
