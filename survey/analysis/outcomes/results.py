"""Differences, means and drop-out. See `estimates` for an estimate and a test."""

from dataclasses import replace

import numpy as np
import pandas as pd

from survey.analysis.estimates import TINY, Result, estimate, number, t_estimate, undefined
from survey.analysis.outcomes.fitting import Fit
from survey.analysis.outcomes.intercepts import FitFailed
from survey.analysis.outcomes.model import OutcomeModel
from survey.analysis.outcomes.plan import AnalysisPlan, Contrast
from survey.analysis.outcomes.table import OutcomeTable, Scores
from tutor.lib.estimates import without_interval
from tutor.lib.holm import add_holm

FEW_DF = 4


def analyze_outcomes(table: pd.DataFrame, plan: AnalysisPlan, *, tests: bool = True) -> Result:
    """Returns `{participants, primary: DIFFERENCE, outcomes: {name: OUTCOME}, arms: {name: ARM}}`.

    The primary outcome comes first. The others get the same analysis, in the waves in which they
    have rows. It is all plain JSON. A table that contradicts the plan raises ValueError.

    OUTCOME: `{model, wave, differences: [DIFFERENCE], means: [MEAN], variances, cautions}`.
    DIFFERENCE: an estimate with `name, first, second, wave, n, effect_size` (an estimate) and, with
    `tests`, `test: {value, df, p, p_holm}`. Those at the OUTCOME's `wave` come first.
    MEAN: an estimate of the observed mean, with `arm, wave, n, sd`, and after the pre-test
    `adjusted` (an estimate) if the model adjusts.
    ARM, for the primary outcome: `{assigned, classes, excluded, with_value: {wave: count},
    analysed, dropped_out, drop_out}`. The last two are the count and the share who have no value at
    the primary wave, and were not excluded.
    """
    checked = OutcomeTable(table, plan)
    primary = OutcomeModel(checked, plan)
    outcomes = {plan.outcome: _outcome(primary, tests)}
    for name, waves in checked.outcomes().items():
        if name != plan.outcome and (own_plan := _plan_for(name, waves, plan)):
            outcomes[name] = _outcome(OutcomeModel(checked, own_plan), tests)
    return {
        "participants": len(checked.assigned),
        "primary": outcomes[plan.outcome]["differences"][0],
        "outcomes": outcomes,
        "arms": {arm: _attrition(primary, arm) for arm in plan.arms},
    }


def _plan_for(outcome: str, waves: list[str], plan: AnalysisPlan) -> AnalysisPlan | None:
    """None if nothing was measured after the pre-test."""
    follow_ups = replace(plan, measured_in=()).follow_ups
    if not set(waves) & set(follow_ups):
        return None
    wave = plan.primary_wave if plan.primary_wave in waves else None
    return replace(plan, outcome=outcome, measured_in=waves, wave=wave)


def _outcome(model: OutcomeModel, tests: bool) -> Result:
    plan = model.plan
    main = [_difference(model, contrast, plan.primary_wave) for contrast in plan.contrasts]
    others = [
        _difference(model, contrast, wave)
        for wave in plan.follow_ups
        if wave != plan.primary_wave
        for contrast in plan.contrasts
    ]
    cautions = _cautions(model, main)
    for family in (main, others):
        add_holm(difference["test"] for difference in family)
    if not tests:
        for difference in main + others:
            del difference["test"]
    return {
        "model": plan.model,
        "wave": plan.primary_wave,
        "differences": main + others,
        "means": _means(model),
        "variances": model.variances(),
        "cautions": cautions,
    }


def _difference(model: OutcomeModel, contrast: Contrast, wave: str) -> Result:
    difference = model.difference(contrast, wave)
    cells = [model.cell(arm, wave) for arm in (contrast.first, contrast.second)]
    return difference | {
        "name": model.plan.name_of(contrast),
        "first": contrast.first,
        "second": contrast.second,
        "wave": wave,
        "effect_size": _hedges_g(difference, cells),
    }


def _hedges_g(difference: Result, cells: list[Scores]) -> Result:
    """In units of the unadjusted spread, so that it means the same in every design."""
    if difference["value"] is None:
        return undefined(difference["reason"])
    df = sum(len(cell.value) - 1 for cell in cells)
    if df < 2:
        return undefined("There are too few participants.")
    pooled = np.sqrt(sum(len(cell.value) * cell.value.var() for cell in cells) / df)
    if pooled < TINY:
        return undefined("The values do not vary within the arms.")
    scale = (1 - 3 / (4 * df - 1)) / pooled
    if difference["interval"] is None:
        return without_interval(difference["value"] * scale, difference["interval_reason"])
    return estimate(difference["value"] * scale, [end * scale for end in difference["interval"]])


def _cautions(model: OutcomeModel, differences: list[Result]) -> list[str]:
    cautions = []
    dfs = [each["test"]["df"] for each in differences if each["test"]["p"] is not None]
    if model.plan.unit == "class" and dfs and min(dfs) < FEW_DF:
        cautions.append(
            f"With so few classes a contrast has under {FEW_DF} degrees of freedom. Its interval "
            "is wide, and its p-value is only approximate."
        )
    if dfs and "baseline" in model.plan.covariates and np.isnan(model.pretests).all():
        cautions.append("Nobody has a pre-test, so the differences are not adjusted for it.")
    return cautions


def _means(model: OutcomeModel) -> list[Result]:
    plan, means = model.plan, []
    for wave in plan.follow_ups if plan.layout == "within" else plan.measured:
        for arm in plan.arms:
            mean = _observed_mean(model.cell(arm, wave), model) | {"arm": arm, "wave": wave}
            if wave in plan.follow_ups and plan.model in ("regression", "mixed"):
                mean["adjusted"] = model.adjusted_mean(arm, wave)
            means.append(mean)
    return means


def _observed_mean(cell: Scores, model: OutcomeModel) -> Result:
    values, n = cell.value, len(cell.value)
    if not n:
        return undefined("Nobody has a value.") | {"n": 0, "sd": None}
    sd = values.std(ddof=1) if n > 1 else np.nan
    about = {"n": n, "sd": number(sd)}
    if model.plan.unit == "participant":
        return t_estimate(values.mean(), sd / np.sqrt(n), n - 1) | about
    if model.table.clusters_in(cell) < 2:
        return without_interval(values.mean(), "One class gives no interval.") | about
    try:
        fit = Fit(np.ones((n, 1)), values, model.table.cluster[cell.participant], {})
        return t_estimate(*fit.combination(np.ones(1))) | about
    except FitFailed as failure:
        return without_interval(values.mean(), str(failure)) | about


def _attrition(model: OutcomeModel, arm: str) -> Result:
    plan, table, position = model.plan, model.table, model.plan.arms.index(arm)
    members = table.assigned[:, position]
    assigned, excluded = int(members.sum()), int(table.excluded[members].sum())
    waves = plan.follow_ups if plan.layout == "within" else plan.measured
    with_value = {wave: len(model.cell(arm, wave).value) for wave in waves}
    dropped_out = assigned - excluded - with_value[plan.primary_wave]
    return {
        "assigned": assigned,
        "classes": len(np.unique(table.school_class[members])) if plan.unit == "class" else None,
        "excluded": excluded,
        "with_value": with_value,
        "analysed": _analysed(model, position),
        "dropped_out": dropped_out,
        "drop_out": number(dropped_out / assigned) if assigned else None,
    }


def _analysed(model: OutcomeModel, arm: int) -> int:
    rows = model.analysed
    if model.plan.model == "paired":
        rows = rows.where(np.bincount(rows.participant)[rows.participant] > 1)
    return len(np.unique(rows.participant[rows.arm == arm]))
