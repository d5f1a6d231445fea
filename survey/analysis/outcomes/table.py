"""The long table of outcomes, checked and turned into arrays.

Its columns are `COLUMNS`. Everybody who was assigned has rows, and a missing value is empty. Within
subjects, a row that belongs to no arm, such as a pre-test, has an empty `arm` and is not analysed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from survey.analysis.outcomes.plan import AnalysisPlan

COLUMNS = ["participant", "arm", "class", "stratum", "wave", "task", "outcome", "value"]


@dataclass(frozen=True)
class Scores:
    """One outcome: a row for each participant, arm and wave that has a value, averaged over tasks.

    Participants, arms and waves are given by their positions.
    """

    participant: np.ndarray
    arm: np.ndarray
    wave: np.ndarray
    value: np.ndarray
    tasks: np.ndarray  # [row, task]: the share of the value that comes from each task

    def where(self, keep: np.ndarray) -> "Scores":
        return Scores(**{name: column[keep] for name, column in vars(self).items()})

    def at(self, arm: int, wave: int) -> "Scores":
        return self.where((self.arm == arm) & (self.wave == wave))


class OutcomeTable:
    """Raises ValueError if the table contradicts the plan or itself.

    `assigned[participant, arm]` says who was to have which arm. `school_class`, `stratum`,
    `cluster` (whatever was assigned) and `excluded` have an entry for each participant.
    """

    def __init__(self, table: pd.DataFrame, plan: AnalysisPlan) -> None:
        if lacking := [name for name in COLUMNS if name not in table]:
            raise ValueError(f"The table of outcomes has no column {', '.join(lacking)}.")
        self._plan = plan
        self._participant, self._people = _coded(table["participant"])
        self._outcome, self._outcomes = _coded(table["outcome"])
        self._task, self._tasks = _coded(table["task"])
        self._arm = _positions(table["arm"], plan.arms, may_be_empty=plan.layout == "within")
        self._wave = _positions(table["wave"], plan.waves, may_be_empty=False)
        self._value = _numbers(table["value"])

        classes, class_names = _coded(table["class"])
        self.school_class = self._one_each(classes, "class")
        self.stratum = self._one_each(_coded(table["stratum"])[0], "stratum")
        self.cluster = self.school_class if plan.unit == "class" else np.arange(len(self._people))
        self.excluded = np.zeros(len(self._people), bool)
        if plan.exclusions and "excluded" in table:
            self.excluded[self._participant[table["excluded"].eq(True).to_numpy()]] = True

        self.assigned = np.ones((len(self._people), len(plan.arms)), bool)
        if plan.layout == "between":
            self.assigned = self._one_each(self._arm, "arm")[:, None] == np.arange(len(plan.arms))
        if plan.unit == "class":
            self._check_whole_classes(class_names)

    def outcomes(self) -> dict[str, list[str]]:
        """Each outcome, with the waves in which it has rows."""
        has_rows = np.zeros((len(self._outcomes), len(self._plan.waves)), bool)
        in_an_arm = self._arm >= 0
        has_rows[self._outcome[in_an_arm], self._wave[in_an_arm]] = True
        return {
            name: [self._plan.waves[wave] for wave in np.flatnonzero(waves).tolist()]
            for name, waves in zip(self._outcomes, has_rows, strict=True)
        }

    def scores(self, outcome: str) -> Scores:
        position = self._outcomes.index(outcome) if outcome in self._outcomes else -1
        used = (self._outcome == position) & (self._arm >= 0) & np.isfinite(self._value)
        used &= ~self.excluded[self._participant]
        shape = (*self.assigned.shape, len(self._plan.waves))
        cells = np.ravel_multi_index(
            (self._participant[used], self._arm[used], self._wave[used]), shape
        )
        cells, row, counts = np.unique(cells, return_inverse=True, return_counts=True)
        tasks = np.zeros((len(cells), len(self._tasks)))
        np.add.at(tasks, (row, self._task[used]), 1)
        participant, arm, wave = np.unravel_index(cells, shape)
        means = np.bincount(row, self._value[used], len(cells)) / counts
        return Scores(participant, arm, wave, means, tasks / counts[:, None])

    def clusters_in(self, scores: Scores) -> int:
        return len(np.unique(self.cluster[scores.participant]))

    def _one_each(self, codes: np.ndarray, what: str) -> np.ndarray:
        own = np.zeros(len(self._people), int)
        own[self._participant] = codes
        if (differs := own[self._participant] != codes).any():
            name = self._people[self._participant[differs][0]]
            raise ValueError(f"Participant {name} is in more than one {what}.")
        return own

    def _check_whole_classes(self, names: list[str]) -> None:
        if "" in names:
            raise ValueError("Whole classes were assigned, but some participants have no class.")
        arms = np.zeros((len(names), len(self._plan.arms)), bool)
        np.logical_or.at(arms, self.school_class, self.assigned)
        if (split := arms.sum(axis=1) > 1).any():
            name = names[split.argmax()]
            raise ValueError(f'Whole classes were assigned, but "{name}" is in more than one arm.')


def _coded(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the sorted names, so that the order of rows changes nothing."""
    codes, values = pd.factorize(column.to_numpy(object), use_na_sentinel=False)
    texts = np.array(list(map(str, np.where(pd.isna(values), "", values))), object)
    names, position = np.unique(texts, return_inverse=True)
    return position[codes], list(names)


def _positions(column: pd.Series, known: Sequence[str], *, may_be_empty: bool) -> np.ndarray:
    codes, names = _coded(column)
    for name in names:
        if name not in known and (name or not may_be_empty):
            raise ValueError(f'The plan has no {column.name} called "{name}".')
    return np.array([known.index(name) if name in known else -1 for name in names], int)[codes]


def _numbers(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    if (wrong := column.notna().to_numpy() & ~np.isfinite(values)).any():
        raise ValueError(f'The value "{column[wrong].iloc[0]}" is not a number.')
    return values
