"""What an app says about its jobs, and what their code is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from tutor.models import Job, JobFile

Files = Mapping[str, bytes]


class Refused(Exception):
    """The job cannot be done, for a reason that whoever asked may read."""


class Replaced(Exception):
    """The job was deleted, or given to a later attempt."""


@dataclass(frozen=True)
class Work:
    """One attempt at a job. Each write names it, so one that was replaced can change nothing."""

    job: Job

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(id=self.job.id, attempt=self.job.attempt, status="running")

    def progress(self, done: float, total: float, doing: str = "") -> None:
        self._write(percent=min(99, int(100 * done / max(total, 1))), doing=doing[:200])

    @transaction.atomic
    def keep(self, files: Files) -> None:
        """Saves a part that a later attempt can read, and so need not pay for again."""
        self._write()
        self.job.files.filter(name__in=files).delete()
        self._add(files)

    @transaction.atomic
    def end(self, files: Files, error: str = "") -> None:
        """What the job was given goes now, and only its result stays."""
        self._write(
            status="failed" if error else "done",
            error=error,
            percent=100,
            doing="",
            ended_at=timezone.now(),
        )
        self.job.files.all().delete()
        self._add(files)

    def _add(self, files: Files) -> None:
        for name, content in files.items():
            JobFile.objects.create(job=self.job, name=name, content=content)

    def _write(self, **changes: object) -> None:
        if not self.row.update(heartbeat_at=timezone.now(), **changes):
            raise Replaced


def _is_owner(user: User, job: Job) -> bool:
    return job.owner_id == user.pk


@dataclass(frozen=True)
class Kind:
    name: str  # stored, so it never changes
    title: str
    work: Callable[[Work], Files]  # it may run more than once
    result_url: Callable[[Job], str] = lambda job: "/"
    back_url: Callable[[Job], str] = lambda job: "/"  # where to ask again
    allows: Callable[[User, Job], bool] = _is_owner
    # So it gets a process of its own. One that mostly waits, as for the model, gets a thread.
    computes: bool = True


KINDS: dict[str, Kind] = {}


def register(kind: Kind) -> None:
    """Call it from the app's `ready`, so that every process knows the kind."""
    KINDS[kind.name] = kind
