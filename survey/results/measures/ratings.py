"""The mean of the ratings that the plan names, among those asked straight after each tutor."""

from typing import TYPE_CHECKING

from survey.design import RATING, Design
from survey.editing.outcomes import Measure
from survey.models import Study
from survey.results.measures.answers import answers_to, trials_with_a_tutor, waves_with_a_tutor

if TYPE_CHECKING:
    import pandas as pd


def offered(design: Design) -> dict[str, str]:
    return {RATING: "Rating of the tutor (1 to 5)"}


def measure(design: Design, outcome: str) -> Measure:
    chosen = [each.statement for each in design.ratings if each.id in design.plan.primary_outcome]
    return Measure(waves_with_a_tutor(design), needs_tutor=True, made_of=sorted(chosen))


def values(study: Study) -> "pd.DataFrame":
    """A row for each answer, with its question as `item`, so that a task which was rated only in
    part weighs less in a participant's mean.
    """
    answers = answers_to(study.plan().primary_outcome, study).dropna(subset="value")
    rows = answers.merge(trials_with_a_tutor(study))
    rows = rows.assign(outcome=RATING, item=rows.question)
    return rows[["participant", "wave", "task", "position", "outcome", "value", "item"]]
