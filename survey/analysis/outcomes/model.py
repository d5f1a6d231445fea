"""The model that a plan calls for, fitted to one outcome. analysis.R builds the same one."""

from functools import cached_property

import numpy as np
import pandas as pd

from survey.analysis.estimates import (
    TINY,
    Result,
    no_test,
    number,
    t_estimate,
    t_test,
    undefined,
)
from survey.analysis.outcomes.fitting import NO_VARIANCE, Combination, Fit
from survey.analysis.outcomes.intercepts import FitFailed
from survey.analysis.outcomes.plan import FEWEST_CLASSES, AnalysisPlan, Contrast
from survey.analysis.outcomes.table import OutcomeTable, Scores
from survey.analysis.ratings import primary_contrast


class OutcomeModel:
    def __init__(self, table: OutcomeTable, plan: AnalysisPlan) -> None:
        self.table, self.plan = table, plan
        self.scores = table.scores(plan.outcome)
        self._follow_ups = [plan.waves.index(wave) for wave in plan.follow_ups]
        self.analysed = self.scores.where(np.isin(self.scores.wave, self._follow_ups))

    def cell(self, arm: str, wave: str) -> Scores:
        return self.scores.at(self.plan.arms.index(arm), self.plan.waves.index(wave))

    def difference(self, contrast: Contrast, wave: str) -> Result:
        """An estimate with `n`, the participants of the two arms who have a value, and `test`."""
        cells = [self.cell(arm, wave) for arm in (contrast.first, contrast.second)]
        about = {"n": len(np.union1d(cells[0].participant, cells[1].participant))}
        try:
            self._check_enough(contrast.first, wave)
            self._check_enough(contrast.second, wave)
            if self.plan.model in ("paired", "welch"):
                return _t_contrast(*cells)
            difference = self._combination({contrast.first: 1, contrast.second: -1}, wave)
        except FitFailed as failure:
            return undefined(str(failure)) | about | {"test": no_test(str(failure))}
        return t_estimate(*difference) | about | {"test": t_test(*difference)}

    def adjusted_mean(self, arm: str, wave: str) -> Result:
        """What the model expects if everyone who was assigned had been in this arm, and stayed."""
        try:
            self._check_enough(arm, wave)
            return t_estimate(*self._combination({arm: 1}, wave))
        except FitFailed as failure:
            return undefined(str(failure))

    def variances(self) -> dict[str, float | None]:
        if self.plan.model != "mixed" or isinstance(self._fit, str):
            return {}
        return {name: number(variance) for name, variance in self._fit.variances.items()}

    @cached_property
    def pretests(self) -> np.ndarray:
        """Each participant's, or NaN."""
        values = np.full(len(self.table.assigned), np.nan)
        if self.plan.baseline is not None:
            taken = self.scores.where(self.scores.wave == self.plan.waves.index(self.plan.baseline))
            values[taken.participant] = taken.value
        return values

    def _check_enough(self, arm: str, wave: str) -> None:
        count, plan = self.table.clusters_in(self.cell(arm, wave)), self.plan
        where = f'in "{arm}"' + (f' at "{plan.title_of(wave)}"' if wave else "")
        if not count:
            raise FitFailed(f"Nobody {where} has a value.")
        if count < plan.fewest_in_an_arm:
            units = "classes" if plan.unit == "class" else "participants"
            raise FitFailed(f"There are too few {units}: only one {where} has a value.")

    def _combination(self, arms: dict[str, int], wave: str) -> Combination:
        if isinstance(self._fit, str):
            raise FitFailed(self._fit)
        weights = np.zeros(self._design.shape[1])
        first_cell = self.plan.follow_ups.index(wave) * len(self.plan.arms)
        for arm, weight in arms.items():
            weights[first_cell + self.plan.arms.index(arm)] = weight
        combination = self._fit.combination(weights)
        if not combination.error > TINY:
            raise FitFailed(NO_VARIANCE)
        return combination

    @cached_property
    def _fit(self) -> Fit | str:
        """Or the reason why there is none."""
        people, count = self.analysed.participant, self.table.clusters_in(self.analysed)
        if not count:
            return "Nobody has a value."
        if self.plan.unit == "class" and count < FEWEST_CLASSES:
            return (
                f"There are too few classes: {count} have a value, and it takes {FEWEST_CLASSES} "
                "to tell an arm's effect from the differences between classes."
            )
        groups = {"participant": people, "class": self.table.school_class[people]}
        levels: dict[str, np.ndarray] = {name: groups[name] for name in self.plan.random_intercepts}
        try:
            return Fit(self._design, self.analysed.value, self.table.cluster[people], levels)
        except FitFailed as failure:
            return str(failure)

    @cached_property
    def _design(self) -> np.ndarray:
        """A column for each wave and arm comes first. The others are centred, so that the first
        ones' coefficients are the adjusted means.
        """
        rows, covariates = self.analysed, self.plan.covariates
        in_arm = rows.arm[:, None] == np.arange(len(self.plan.arms))
        in_waves = [(rows.wave == wave)[:, None] for wave in self._follow_ups]
        columns = [in_wave * in_arm for in_wave in in_waves]
        for in_wave in in_waves:
            usual_tasks = (in_wave * rows.tasks).sum(axis=0) / max(in_wave.sum(), 1)
            tasks = rows.tasks - usual_tasks
            columns.append(in_wave * tasks[:, usual_tasks > 0])
        if "baseline" in covariates:
            pretest = _standardised(self.pretests)[rows.participant, None]
            columns += [in_wave * pretest for in_wave in in_waves]
        for name, codes in (("class", self.table.school_class), ("stratum", self.table.stratum)):
            if name in covariates:
                columns.append(_centred_indicators(codes, rows.participant))
        return np.hstack(columns).astype(float)


def _standardised(values: np.ndarray) -> np.ndarray:
    """A missing value gets the mean."""
    known = values[np.isfinite(values)]
    if not len(known) or known.std() < TINY:
        return np.zeros(len(values))
    return np.nan_to_num((values - known.mean()) / known.std())


def _centred_indicators(codes: np.ndarray, analysed: np.ndarray) -> np.ndarray:
    """Centred on everyone who was assigned, in the groups that have any value."""
    groups = np.unique(codes[analysed])
    sizes = np.bincount(codes)[groups]
    return (codes[analysed, None] == groups) - sizes / sizes.sum()


def _t_contrast(first: Scores, second: Scores) -> Result:
    """The paired or Welch's t test, as for ratings."""
    stand_ins = ["metacrit", "multi-agent"]  # the two that it compares
    ratings = pd.DataFrame(
        {
            "participant": np.concatenate([first.participant, second.participant]),
            "condition": np.repeat(stand_ins, [len(first.value), len(second.value)]),
            "value": np.concatenate([first.value, second.value]),
        }
    )
    contrast = primary_contrast(ratings)
    return {key: contrast[key] for key in contrast if key not in ("first", "second", "means")}
