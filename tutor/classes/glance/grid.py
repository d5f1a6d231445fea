"""Pupils by assignments, with status and mark."""

import re
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from anyascii import anyascii
from django.utils import timezone

from tutor.classes.assignments.status import Status, WorkStatus, statuses
from tutor.classes.namesakes import distinct_names
from tutor.models import ClassTask, Mark, Membership, SchoolClass
from tutor.models.rubric import rubric_tables

# Sorting a column puts them in this order, and then the marks from the lowest.
WITHOUT_A_MARK = [
    Status.OVERDUE,
    Status.NOT_STARTED,
    Status.WRITING,
    Status.REVISION_ASKED,
    Status.LATE,
    Status.HANDED_IN,
    Status.RETURNED,
]


class Total(NamedTuple):
    points: float
    out_of: float
    submission_id: int

    @property
    def percent(self) -> float:
        return 100 * self.points / self.out_of


class Column(NamedTuple):
    task: ClassTask
    out_of: float | None


@dataclass(frozen=True)
class Cell:
    progress: WorkStatus
    out_of: float | None  # by the assignment's rubric as it is now
    returned: Total | None = None  # the last that the pupil got, which may be for an earlier text
    unreturned: Total | None = None

    @cached_property
    def status(self) -> Status:
        return self.progress.status

    @property
    def label(self) -> str:
        opens_at, submission = self.progress.task.opens_at, self.progress.submission
        if self.status == Status.NOT_STARTED and opens_at and opens_at > timezone.now():
            return "Not open yet"
        if self.status == Status.RETURNED and submission and submission.late:
            return "Marked, was late"
        if self.status == Status.HANDED_IN and submission and submission.number > 1:
            return "Handed in again"
        return self.status.label

    @property
    def is_of_earlier_text(self) -> bool:
        submission = self.progress.submission
        return bool(self.returned and submission and self.returned.submission_id != submission.id)

    @property
    def to_open(self) -> int | None:
        """The submission. A link from a name would give away a text whose name is hidden."""
        submission = self.progress.submission
        return submission.id if submission and not self.progress.task.hide_names else None

    @property
    def sort_key(self) -> float:
        total = self.unreturned or self.returned
        return total.percent if total else WITHOUT_A_MARK.index(self.status) - len(WITHOUT_A_MARK)


@dataclass(frozen=True)
class Row:
    pupil: Membership
    cells: list[Cell]

    @cached_property
    def average(self) -> float | None:
        """Of the returned marks, each as a percentage."""
        percents = [cell.returned.percent for cell in self.cells if cell.returned]
        return round(fmean(percents), 1) if percents else None


class Grid(NamedTuple):
    columns: list[Column]  # the newest first
    rows: list[Row]


def by_name(school_class: SchoolClass) -> list[Membership]:
    pupils = school_class.memberships.select_related("pupil")
    names = distinct_names(school_class.id)
    for pupil in pupils:
        pupil.distinct_name = names.get(pupil.id, "")
    return sorted(pupils, key=lambda pupil: (_alphabetical(pupil.name), pupil.id))


def _alphabetical(name: str) -> str:
    """Álvaro comes before Ben, and Pupil 2 before Pupil 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(10), anyascii(name).lower())


def set_tasks(school_class: SchoolClass) -> list[ClassTask]:
    """The newest first, without drafts."""
    return list(school_class.tasks.filter(is_draft=False).order_by("-created_at", "-id"))


def grid_of(school_class: SchoolClass, pupils: list[Membership]) -> Grid:
    tasks = set_tasks(school_class)
    progress = statuses(tasks, pupils)
    marks = Mark.objects.filter(
        total__isnull=False,
        submission__work__task__in=tasks,
        submission__work__membership__in=pupils,
    )
    totals = marks.order_by("submission__number").values_list(
        "rubric", "total", "submission", "submission__work", "returned_at", named=True
    )
    rubrics = rubric_tables([*(task.rubric for task in tasks), *(mark.rubric for mark in totals)])
    maximum = {key: table.maximum for key, table in rubrics.items()}
    returned_by_work, unreturned_by_submission = {}, {}
    for mark in totals:
        total = Total(mark.total or 0, maximum[mark.rubric], mark.submission)
        if mark.returned_at:
            returned_by_work[mark.submission__work] = total
        else:
            unreturned_by_submission[mark.submission] = total

    def cell(status: WorkStatus) -> Cell:
        out_of = maximum.get(status.task.rubric)
        if status.submission is None:
            return Cell(status, out_of)
        returned = returned_by_work.get(status.submission.work_id)
        if status.task.hide_names:  # a mark beside a name would tell whose text it is
            return Cell(status, out_of, returned)
        return Cell(status, out_of, returned, unreturned_by_submission.get(status.submission.id))

    return Grid(
        [Column(task, maximum.get(task.rubric)) for task in tasks],
        [Row(pupil, [cell(progress[pupil.id, task.id]) for task in tasks]) for pupil in pupils],
    )
