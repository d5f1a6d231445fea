"""Work that is too long for a request.

An app registers a Kind, submits a job, and sends the user to its page.
"""

from tutor.jobs.kinds import Files, Kind, Refused, Work, register
from tutor.jobs.queue import JOB_DAYS, forget, job_for, submit, sweep
from tutor.jobs.running import run

__all__ = [
    "JOB_DAYS",
    "Files",
    "Kind",
    "Refused",
    "Work",
    "forget",
    "job_for",
    "register",
    "run",
    "submit",
    "sweep",
]
