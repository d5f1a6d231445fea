"""Ratings from 1 to 5. Each participant counts once, by their mean, however many ratings they gave.

A table of ratings has `participant, task, condition, question, value`. See `estimates` for an
estimate and a test.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import stats

from survey.analysis.arms import PAPER_ORDER, Arms, pairs_of
from survey.analysis.estimates import (
    TINY,
    Result,
    estimate,
    no_test,
    number,
    t_estimate,
    t_test,
    tested,
    undefined,
)
from survey.analysis.questionnaire import Questionnaire
from tutor.lib.holm import add_holm

COLUMNS = ["participant", "task", "condition", "question", "value"]


def primary_contrast(
    ratings: pd.DataFrame, *, tests: bool = True, arms: Arms = PAPER_ORDER
) -> Result:
    """The first arm minus the second, on the mean of all the given ratings: pass only the primary
    outcome's.

    Returns a DIFFERENCE with `means: {arm: MEAN}`. DIFFERENCE: an estimate with `first`,
    `second`, `paired`, `n` and, with `tests`, `test: {value, df, p}`. MEAN: an estimate with `n`
    and `sd`.
    """
    people = _by_person(_usable(ratings, arms), arms)
    return _difference(people, arms, arms[0], arms[1], tests) | {"means": _means(people, arms)}


def analyze_ratings(
    ratings: pd.DataFrame,
    questionnaire: Questionnaire | None = None,
    *,
    tests: bool = True,
    arms: Arms = PAPER_ORDER,
) -> Result:
    """For a study with one tutor per participant.

    Returns `{participants, answers, aspects: {key: ASPECT}}`.

    ASPECT: `{participants, means: {arm: MEAN}, pairwise: [DIFFERENCE], cronbach_alpha:
    estimate with n and items, questions: {id: {means}}, sub_dimensions: {name: {means}}}`. With
    `tests` it has `welch_anova: {value, df: [between, within], p, p_holm}`, and each DIFFERENCE's
    `test` has `p_holm`.
    """
    questionnaire = questionnaire or Questionnaire.of(ratings)
    rows = questionnaire.scored(_usable(ratings, arms))
    aspects = {
        key: _aspect(
            rows[rows["aspect"] == key], ids, questionnaire.sub_dimensions.get(key, {}), tests, arms
        )
        for key, ids in questionnaire.aspects.items()
    }
    if tests:
        add_holm(aspect["welch_anova"] for aspect in aspects.values())
        add_holm(pair["test"] for aspect in aspects.values() for pair in aspect["pairwise"])
    return {
        "participants": int(rows["participant"].nunique()),
        "answers": len(rows),
        "aspects": aspects,
    }


def _usable(ratings: pd.DataFrame, arms: Arms) -> pd.DataFrame:
    rows = ratings.reindex(columns=[*COLUMNS, "aspect", "sub_dimension"])
    rows = rows.assign(value=pd.to_numeric(rows["value"]).astype(float)).dropna(subset="value")
    if (unknown := ~rows["condition"].isin(arms)).any():
        raise ValueError(
            f'The condition "{rows["condition"][unknown].iloc[0]}" is none of {", ".join(arms)}.'
        )
    return rows.assign(
        participant=pd.factorize(rows["participant"], use_na_sentinel=False)[0],
        condition=pd.Index(arms).get_indexer(rows["condition"]),
    )


def _by_person(rows: pd.DataFrame, arms: Arms) -> np.ndarray:
    """`[participant, arm]`: their mean, or NaN."""
    person = pd.factorize(rows["participant"].to_numpy())[0]
    return _cell_means(person, rows["condition"].to_numpy(), rows["value"].to_numpy(), len(arms))


def _cell_means(row: np.ndarray, column: np.ndarray, values: np.ndarray, width: int) -> np.ndarray:
    cell, size = row * width + column, (row.max(initial=-1) + 1) * width
    counts = np.bincount(cell, minlength=size)
    return (np.bincount(cell, values, minlength=size) / np.where(counts, counts, np.nan)).reshape(
        -1, width
    )


def _aspect(
    rows: pd.DataFrame, ids: list[str], sub_dimensions: Iterable[str], tests: bool, arms: Arms
) -> Result:
    def part(column: str, name: str) -> Result:
        return {"means": _means(_by_person(rows[rows[column] == name], arms), arms)}

    people = _by_person(rows, arms)
    return {
        "participants": len(people),
        "means": _means(people, arms),
        "pairwise": [_difference(people, arms, *pair, tests) for pair in pairs_of(arms)],
        "cronbach_alpha": _cronbach_alpha(rows),
        "questions": {id: part("question", id) for id in ids},
        "sub_dimensions": {name: part("sub_dimension", name) for name in sub_dimensions},
    } | ({"welch_anova": _welch_anova(people)} if tests else {})


def _known(values: np.ndarray) -> np.ndarray:
    return np.sort(values[np.isfinite(values)])


def _variance_of_mean(values: np.ndarray) -> float:
    return values.var(ddof=1) / len(values) if len(values) > 1 else np.nan


def _means(people: np.ndarray, arms: Arms) -> Result:
    return {arm: mean_of(people[:, index]) for index, arm in enumerate(arms)}


def mean_of(values: np.ndarray, if_none: str = "Nobody rated this tutor.") -> Result:
    """A MEAN of those that are not NaN."""
    values = _known(values)
    if not (n := len(values)):
        return undefined(if_none) | {"n": 0, "sd": None}
    error = np.sqrt(_variance_of_mean(values))
    return t_estimate(values.mean(), error, n - 1) | {"n": n, "sd": number(error * np.sqrt(n))}


def _difference(people: np.ndarray, arms: Arms, first: str, second: str, tests: bool) -> Result:
    one, other = people[:, arms.index(first)], people[:, arms.index(second)]
    paired = bool(np.isfinite(one - other).any())
    groups = [_known(one - other)] if paired else [_known(one), -_known(other)]
    about = {"first": first, "second": second, "paired": paired, "n": sum(map(len, groups))}
    if not all(map(len, groups)):
        reason = f"It needs ratings of both {first} and {second}."
        return undefined(reason) | about | ({"test": no_test(reason)} if tests else {})
    value = sum(group.mean() for group in groups)
    variances = np.array([_variance_of_mean(group) for group in groups])
    error = np.sqrt(variances.sum())
    # Welch's degrees of freedom, which for one group of differences are the paired test's.
    df = (
        error**4 / (variances**2 / [len(group) - 1 for group in groups]).sum()
        if error > TINY
        else np.nan
    )
    return (
        t_estimate(value, error, df) | about | ({"test": t_test(value, error, df)} if tests else {})
    )


def _welch_anova(people: np.ndarray) -> Result:
    from statsmodels.stats.oneway import anova_oneway

    if (np.isfinite(people).sum(axis=1) > 1).any():
        return no_test(
            "Some participants rated more than one tutor, so the groups are not independent."
        )
    groups = [group for group in map(_known, people.T) if len(group)]
    if len(groups) < 2 or not all(_variance_of_mean(group) > TINY for group in groups):
        return no_test("It needs two or more tutors, each with participants whose ratings differ.")
    anova = anova_oneway(groups, use_var="unequal")
    return tested(anova.statistic, anova.pvalue, df=[number(df) for df in anova.df])


def _cronbach_alpha(rows: pd.DataFrame) -> Result:
    person = pd.factorize(rows["participant"])[0]
    item, questions = pd.factorize(rows["question"], sort=True)
    table = _cell_means(person, item, rows["value"].to_numpy(), max(len(questions), 1))
    return cronbach_alpha(table[:, : len(questions)])


def cronbach_alpha(table: np.ndarray) -> Result:
    """Of `[participant, question]`, over those who answered them all, with Feldt's interval."""
    table = table[np.isfinite(table).all(axis=1)]
    n, items = table.shape
    about = {"n": n, "items": items}
    if n < 2 or items < 2:
        return (
            undefined("It needs two or more questions, all answered by two or more participants.")
            | about
        )
    if (total := table.sum(axis=1).var()) < TINY:
        return undefined("Every participant has the same total.") | about
    alpha = items / (items - 1) * (1 - table.var(axis=0).sum() / total)
    return (
        estimate(alpha, 1 - (1 - alpha) * stats.f.ppf([0.975, 0.025], n - 1, (n - 1) * (items - 1)))
        | about
    )
