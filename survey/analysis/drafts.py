"""Raters' scores of drafts: whether the raters agree, and whether revision went better with one
tutor.
"""

from itertools import combinations

import numpy as np
import pandas as pd

from survey.analysis.arms import PAPER_ORDER, Arms, pairs_of
from survey.analysis.estimates import (
    Result,
    no_test,
    number,
    t_estimate,
    t_test,
    undefined,
)
from survey.analysis.kappas import mean_kappa
from survey.analysis.resampling import jackknife_interval, jackknife_samples, order_by_content
from tutor.language.agreement import HALF_POINTS
from tutor.lib.holm import add_holm

DRAFT = ["participant", "task", "condition", "draft"]
KINDS = ["first", "final", "unaided"]


def analyze_drafts(
    scores: pd.DataFrame,
    *,
    tests: bool = True,
    baseline_task: str | None = None,
    arms: Arms = PAPER_ORDER,
) -> Result:
    """`scores` has `participant, task, condition, draft, rater, score`.

    See `estimates` for an estimate and a test.

    An unaided draft is adjusted for its writer's first draft in `baseline_task`, which should be
    the study's first task, since a later one follows some tutoring. With none named it is adjusted
    for the mean of their first drafts.

    Returns `{participants, drafts, raters, weighted_kappa, final: OUTCOME, unaided: OUTCOME}`.
    `weighted_kappa`: an estimate with `agreement`, `raters` (a sentence), `n`, `pairs`,
    `pairs_left_out`. OUTCOME: `{drafts, participants, left_out, adjusted, means: {condition:
    estimate with n, first, unadjusted}, pairwise: [estimate with first, second and, with `tests`,
    test: {value, df, p, p_holm}]}`. `adjusted` is false if no first draft was scored. Otherwise
    `left_out` counts the drafts that have none.
    """
    rows = _usable(scores)
    drafts = rows.groupby(DRAFT, as_index=False)["score"].mean()
    first, final, unaided = (drafts[drafts["draft"] == kind] for kind in KINDS)
    before = first.rename(columns={"score": "first"}).drop(columns="draft")
    baseline = before if baseline_task is None else before[before["task"] == baseline_task]
    tutors = drafts[drafts["draft"] != "unaided"].groupby("participant")["condition"].nunique()
    # No one tutor can have the credit.
    unaided = unaided[~unaided["participant"].isin(tutors.index[tutors > 1])]
    return {
        "participants": int(rows["participant"].nunique()),
        "drafts": len(drafts),
        "raters": int(rows["rater"].nunique()),
        "weighted_kappa": _agreement(rows),
        "final": _outcome(final.merge(before, "left", on=DRAFT[:3]), "No final draft", tests, arms),
        "unaided": _outcome(
            unaided.join(baseline.groupby("participant")["first"].mean(), on="participant"),
            "No unaided draft by someone who had only one tutor",
            tests,
            arms,
        ),
    }


def _usable(scores: pd.DataFrame) -> pd.DataFrame:
    rows = scores.reindex(columns=[*DRAFT, "rater", "score"]).dropna(subset="score")
    rows = (
        rows.astype(dict.fromkeys([*DRAFT, "rater"], "str") | {"score": float})
        .fillna("")
        .drop_duplicates()
    )
    if (wrong := ~rows["score"].isin(HALF_POINTS)).any():
        raise ValueError(
            f"The score {rows['score'][wrong].iloc[0]} is not a whole or half point from 0 to 5."
        )
    if (wrong := ~rows["draft"].isin(KINDS)).any():
        raise ValueError(
            f'The draft "{rows["draft"][wrong].iloc[0]}" is none of {", ".join(KINDS)}.'
        )
    if (wrong := rows.duplicated([*DRAFT, "rater"])).any():
        raise ValueError(
            f"Rater {rows['rater'][wrong].iloc[0]} gave one draft two different scores."
        )
    return rows


def _agreement(rows: pd.DataFrame) -> Result:
    wide = rows.pivot(index=DRAFT, columns="rater", values="score")
    person, people = pd.factorize(wide.index.get_level_values("participant"))
    pairs = list(combinations(wide.to_numpy().T * 2, 2))
    tables = np.zeros((len(people), len(pairs), len(HALF_POINTS), len(HALF_POINTS)))
    for pair, (one, other) in enumerate(pairs):
        both = np.isfinite(one + other)
        np.add.at(tables, (person[both], pair, one[both].astype(int), other[both].astype(int)), 1)
    tables = tables[order_by_content(tables)]
    samples, if_empty = jackknife_samples(len(people)), "No draft was scored by two raters."
    kappa = mean_kappa(
        list(tables.swapaxes(0, 1)), samples, "quadratic", if_empty, jackknife_interval
    )
    raters = "The two raters are two people who scored the same drafts."
    return kappa | {
        "raters": raters + (" This is the mean over all pairs of raters." if len(pairs) > 1 else "")
    }


def _outcome(drafts: pd.DataFrame, none: str, tests: bool, arms: Arms) -> Result:
    drafts = drafts[drafts["condition"].isin(arms)]
    adjusted = bool(drafts["first"].notna().any())
    used = drafts.dropna(subset="first") if adjusted else drafts
    fit = _Fit(used, adjusted, f"{none} was scored", arms)
    means = {
        condition: fit.contrast({condition: 1}, False) | _plain(used, condition)
        for condition in arms
    }
    pairwise: list[Result] = [
        fit.contrast({one: 1, other: -1}, tests) | {"first": one, "second": other}
        for one, other in pairs_of(arms)
    ]
    if tests:
        add_holm(pair["test"] for pair in pairwise)
    return {
        "drafts": len(used),
        "participants": int(used["participant"].nunique()),
        "left_out": len(drafts) - len(used),
        "adjusted": adjusted,
        "means": means,
        "pairwise": pairwise,
    }


def _plain(drafts: pd.DataFrame, condition: str) -> Result:
    own = drafts[drafts["condition"] == condition]
    return {
        "n": len(own),
        "first": number(own["first"].mean()),
        "unadjusted": number(own["score"].mean()),
    }


class _Fit:
    """Score by condition, task and first score.

    Errors come from leaving out each participant in turn, which allows for their several drafts
    and, unlike the usual clustered errors, is not too narrow in a small study.
    """

    def __init__(self, drafts: pd.DataFrame, adjusted: bool, none: str, arms: Arms) -> None:
        self.none, self.arms = none, arms
        in_arm = drafts["condition"].to_numpy()[:, None] == np.array(arms)
        others = pd.get_dummies(drafts["task"]).to_numpy(float)
        if adjusted:
            others = np.column_stack([others, drafts["first"]])
        # Centred, so that a condition's coefficient is its mean for the average first draft.
        x = np.column_stack([in_arm, others - others.sum(axis=0) / max(len(drafts), 1)])
        person, people = pd.factorize(drafts["participant"])
        xx = np.zeros((len(people), x.shape[1], x.shape[1]))
        xy = np.zeros((len(people), x.shape[1], 1))
        np.add.at(xx, person, x[:, :, None] * x[:, None, :])
        np.add.at(xy, person, (x * drafts[["score"]].to_numpy())[:, :, None])
        xx, xy = (
            np.concatenate([[part.sum(axis=0)], part.sum(axis=0) - part]) for part in (xx, xy)
        )
        inverse = np.linalg.pinv(xx, rcond=1e-10, hermitian=True)
        self.coefficients, self.known = (inverse @ xy)[..., 0], inverse @ xx
        self.people = {name: len(set(person[in_arm[:, index]])) for index, name in enumerate(arms)}
        self.df = len(people) - 1

    def contrast(self, weights: dict[str, int], tests: bool) -> Result:
        vector = np.zeros(self.known.shape[-1])
        vector[: len(self.arms)] = [weights.get(arm, 0) for arm in self.arms]
        estimable = np.abs(self.known @ vector - vector).max(axis=1) < 1e-6
        if not estimable[0]:
            missing = " or ".join(condition for condition in weights if not self.people[condition])
            reason = (
                f"{self.none} for {missing}."
                if missing
                else "Too few drafts to tell tutor from task or writer."
            )
            return undefined(reason) | ({"test": no_test(reason)} if tests else {})
        values = self.coefficients @ vector
        error = np.sqrt(self.df * values[1:].var()) if estimable.all() else np.nan
        df = min(self.df, sum(self.people[condition] - 1 for condition in weights))
        return t_estimate(values[0], error, df) | (
            {"test": t_test(values[0], error, df)} if tests else {}
        )
