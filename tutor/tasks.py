"""What Celery workers do. Each task is harmless to deliver twice."""

from importlib import import_module
from typing import Any
from uuid import UUID

from django.db import connection

from tutor.project.celery import app
from tutor.turns.dispatch import start_here


@app.task
def run_turn(turn_id: str) -> None:
    """Returns at once, so no turn waits for a thread."""
    start_here(UUID(turn_id))


@app.task
def run_job(job_id: Any) -> None:
    """A process of its own reads the queue of jobs, so a long analysis cannot hold up a turn."""
    try:
        import_module("tutor.jobs").run(job_id)
    finally:
        connection.close()
