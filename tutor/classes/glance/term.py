"""One pupil's term."""

from typing import NamedTuple

from tutor.classes.glance.criteria import OnRubric, weakest_as_returned
from tutor.classes.glance.faults import Fault, common_errors, common_flaws
from tutor.classes.glance.grid import Cell, grid_of
from tutor.classes.glance.progress import Summary, summaries
from tutor.classes.glance.texts import latest_texts, writing_of
from tutor.models import Membership
from tutor.web.sharing import shared_with

FAULTS = 6


class Term(NamedTuple):
    assignments: list[tuple[Cell, Summary | None]]  # the oldest first
    average: float | None
    rubrics: list[OnRubric]
    faults: list[Fault]
    other_texts: list[Summary]  # their own practice, and work whose assignment was deleted


def term_of(pupil: Membership) -> Term:
    school_class = pupil.school_class
    [row] = grid_of(school_class, [pupil]).rows
    readable = shared_with(school_class).filter(owner=pupil.pupil_id)
    unlisted = {summary["id"]: summary for summary in summaries(readable)}
    assignments = []
    for cell in reversed(row.cells):
        work = cell.progress.work
        assignments.append((cell, unlisted.pop(work.conversation_id, None) if work else None))
    writing = writing_of(school_class).filter(owner=pupil.pupil_id)
    texts = latest_texts(writing)
    faults = sorted([*common_errors(texts), *common_flaws(texts)], key=lambda fault: -fault.times)
    rubrics = weakest_as_returned(writing)
    return Term(assignments, row.average, rubrics, faults[:FAULTS], list(unlisted.values()))
