"""The process of one attempt at a job."""

import os
import sys
import threading

import django


def _end_with_parent() -> None:
    """The pipe closes even if the parent is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(job_id: str, attempt: int) -> None:
    from tutor.jobs.kinds import Work
    from tutor.jobs.running import perform
    from tutor.models import Job

    if job := Job.objects.filter(id=job_id, attempt=attempt).first():
        perform(Work(job))


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # turns come first
    django.setup()
    main(sys.argv[1], int(sys.argv[2]))
