"""The trials whose drafts are rated and measured, and the columns that name one."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import QuerySet

from survey.design import Design
from survey.models import Study, Trial
from survey.results.tidy import counted

if TYPE_CHECKING:
    import pandas as pd

DRAFTS = ("first", "final")
OUTCOME_COLUMNS = ["participant", "wave", "task", "position", "outcome", "value"]


class TrialKey(NamedTuple):
    participant: str  # their pseudonym
    wave: str
    task: str
    position: int
    condition: str
    version: int  # the study's


def key_columns(to_trial: str = "") -> list[str]:
    """What `values_list` needs for a TrialKey. `to_trial` is the path to it, such as "trial__"."""
    names = ("participant__pseudonym", *TrialKey._fields[1:-1], "participant__version__number")
    return [to_trial + name for name in names]


def present_trials(study: Study) -> QuerySet[Trial]:
    return Trial.objects.filter(participant__in=counted(study).filter(withdrawn_at=None))


def finished_trials(study: Study) -> QuerySet[Trial]:
    """Those in the sample, which is fixed at closing."""
    trials = present_trials(study).filter(finished_at__isnull=False)
    return trials.filter(finished_at__lte=study.closed_at) if study.closed_at else trials


def outcome_table(values: Iterable[tuple[TrialKey, str, float | None]]) -> "pd.DataFrame":
    """From a trial, an outcome's key and its value. A value that is not known gets no row."""
    import pandas as pd

    rows = [
        (trial.participant, trial.wave, trial.task, trial.position, outcome, value)
        for trial, outcome, value in values
        if value is not None
    ]
    return pd.DataFrame(rows, columns=OUTCOME_COLUMNS).astype({"position": int, "value": float})


def waves_with_drafts(design: Design, tests_only: bool = False) -> list[str]:
    """A study of one pass has one, called "". A test is a text that is written in no arm."""
    if not design.waves:
        return [] if tests_only and not design.unaided else [""]
    return [wave.key for wave in design.waves if wave.tasks and not (tests_only and wave.tutor)]
