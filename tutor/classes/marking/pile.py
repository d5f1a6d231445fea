"""The texts of one assignment, in the order in which they are marked."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from tutor.classes.assignments.status import latest_submissions
from tutor.classes.marking.names import shown_name
from tutor.classes.namesakes import distinct_names
from tutor.models import ClassTask

WHOSE = "work__membership", "work__membership__name", "work"


class Entry(NamedTuple):
    """A pupil's latest submission."""

    name: str
    work_id: int
    id: int
    number: int
    late: bool
    revision: int | None  # None until a teacher has changed something
    total: float | None
    returned_at: datetime | None

    @property
    def is_done(self) -> bool:
        return self.total is not None or self.returned_at is not None

    @property
    def may_be_returned(self) -> bool:
        return self.revision is not None and self.returned_at is None

    @property
    def state(self) -> str:
        if self.returned_at:
            return "Returned"
        if self.total is not None:
            return "Ready to return"
        return "Not marked" if self.revision is None else "Begun"


@dataclass(frozen=True)
class Neighbours:
    position: int  # from 1
    count: int
    previous: int | None  # a submission's ID
    next: int | None


def pile_of(task: ClassTask) -> list[Entry]:
    """It loads no text."""
    of_the_mark = "mark__revision", "mark__total", "mark__returned_at"
    rows = latest_submissions([task]).values_list(*WHOSE, "id", "number", "late", *of_the_mark)
    names = distinct_names(task.school_class_id)
    entries = [
        Entry(shown_name(task, work_id, names.get(pupil_id, name)), work_id, *rest)
        for pupil_id, name, work_id, *rest in rows
    ]
    return sorted(entries, key=lambda entry: (entry.name.casefold(), entry.work_id))


def neighbours_of(task: ClassTask, work_id: int, names: dict[int, str]) -> Neighbours:
    """The order of `pile_of`, from as little as can be read: it is asked for every text."""
    rows = latest_submissions([task]).values_list(*WHOSE, "id")
    in_order = sorted(
        (shown_name(task, work, names.get(pupil_id, name)).casefold(), work, id)
        for pupil_id, name, work, id in rows
    )
    ids = [None, *(id for _, _, id in in_order), None]
    position = next((at for at, row in enumerate(in_order, 1) if row[1] == work_id), 0)
    return Neighbours(position, len(in_order), ids[position - 1], ids[position + 1])
