"""How well raters agree on any rubric, when only some drafts are rated more than once.

A table of ratings has `draft, rater, criterion, score`, and may have `participant`. Leave out
practice ratings, and third ratings that were asked for because two lay far apart: those drafts are
no fair sample.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from survey.analysis.estimates import TINY, Result, estimate, number, undefined
from survey.analysis.resampling import GROUPS, jackknife_interval, jackknife_samples, ratio
from tutor.language.agreement import kappa_of_tables
from tutor.lib.estimates import without_interval

STATISTICS = ("weighted_kappa", "krippendorff_alpha", "icc")
NO_PAIR = "No draft was scored by two raters."
ONE_DRAFT = "Only one draft was scored by two raters."
ONE_SCORE = "The raters always gave the same one score, so chance alone explains their agreement."
NO_LEVELS = "κ needs fixed levels, and this score has none."


def reliability(
    ratings: pd.DataFrame, scales: Mapping[str, Sequence[float] | None]
) -> dict[str, Result]:
    """`scales` gives each criterion's possible scores, used or not, or None for a total.

    Returns `{criterion: {drafts, double_rated, raters, agreement, weighted_kappa,
    krippendorff_alpha, icc}}`. The last three are estimates, and `agreement` is the share of pairs
    of ratings that are equal. Raises ValueError for a score that is off its scale or given twice.
    """
    rows = ratings.dropna(subset="score").astype({"score": float}).drop_duplicates()
    if "participant" not in rows:
        rows = rows.assign(participant=rows["draft"])
    if unknown := set(rows["criterion"]) - set(scales):
        raise ValueError(f'The rubric has no criterion "{min(unknown)}".')
    if (twice := rows.duplicated(["draft", "rater", "criterion"])).any():
        raise ValueError(f"Rater {rows['rater'][twice].iloc[0]} gave one draft two scores.")
    return {
        criterion: _criterion(rows[rows["criterion"] == criterion], scale)
        for criterion, scale in scales.items()
    }


def _criterion(rows: pd.DataFrame, scale: Sequence[float] | None) -> Result:
    levels = np.unique(rows["score"] if scale is None else scale)
    if (wrong := ~rows["score"].isin(levels)).any():
        raise ValueError(f"The score {rows['score'][wrong].iloc[0]:g} is not one of the levels.")
    shared = rows[rows.duplicated("draft", keep=False)]
    about = {
        "drafts": rows["draft"].nunique(),
        "double_rated": shared["draft"].nunique(),
        "raters": rows["rater"].nunique(),
    }
    if shared.empty:
        return about | {"agreement": None} | {name: undefined(NO_PAIR) for name in STATISTICS}
    sample = _Sample(shared, levels)
    about["agreement"] = sample.agreement()
    if about["double_rated"] == 1 or np.ptp(shared["score"]) < TINY:
        reason = ONE_DRAFT if about["double_rated"] == 1 else ONE_SCORE
        return about | {name: undefined(reason) for name in STATISTICS}
    return about | {
        "weighted_kappa": undefined(NO_LEVELS) if scale is None else sample.result(sample.kappa()),
        "krippendorff_alpha": sample.result(sample.ordinal_alpha()),
        "icc": sample.result(sample.icc()),
    }


class _Sample:
    """The drafts with two or more ratings. Each statistic is given for all of them, and then with
    each participant left out, since one person's drafts are alike.
    """

    def __init__(self, rows: pd.DataFrame, levels: np.ndarray) -> None:
        self.levels = levels
        draft, rater, person = (
            pd.factorize(rows[name], sort=True)[0] for name in ("draft", "rater", "participant")
        )
        level = np.searchsorted(levels, rows["score"])
        self.people, self.raters = person.max() + 1, rater.max() + 1
        self.samples = jackknife_samples(self.people)[:, :GROUPS]  # [sample, group of people]
        self.group = np.zeros(draft.max() + 1, int)
        self.group[draft] = person % GROUPS
        self.weights = self.samples[:, self.group]  # [sample, draft]
        self.counts = np.zeros((len(self.group), len(levels)))  # [draft, level]
        np.add.at(self.counts, (draft, level), 1)
        self.sizes = self.counts.sum(axis=1)

        coded = pd.DataFrame({"draft": draft, "rater": rater, "level": level})
        pairs = coded.merge(coded, on="draft")
        self.pairs = pairs[pairs["rater_x"] < pairs["rater_y"]]

    def result(self, values: np.ndarray) -> Result:
        if interval := jackknife_interval(values, self.people):
            return estimate(values[0], interval)
        reason = "The raters differ on too few drafts, or there are too few, for an interval."
        return without_interval(values[0], reason)

    def agreement(self) -> float | None:
        return number((self.pairs["level_x"] == self.pairs["level_y"]).mean())

    def kappa(self) -> np.ndarray:
        """Cohen's, with quadratic weights. The pairs of more than two raters are pooled, in both
        orders, since a pair who share few drafts have no κ worth averaging.
        """
        tables = np.zeros((self.samples.shape[1], len(self.levels), len(self.levels)))
        cells = self.group[self.pairs["draft"]], self.pairs["level_x"], self.pairs["level_y"]
        np.add.at(tables, cells, 1)
        if self.raters > 2:
            tables = tables + tables.swapaxes(1, 2)
        return kappa_of_tables(np.tensordot(self.samples, tables, 1), "quadratic")

    def ordinal_alpha(self) -> np.ndarray:
        """Krippendorff's ordinal distance is the squared difference of mean ranks.

        The `krippendorff` package takes only one sample at a time.
        """
        totals = self.weights @ self.counts
        ranks = totals.cumsum(axis=1) - totals / 2
        within, overall = self._squares(ranks)
        observed = (self.weights * within * self.sizes / (self.sizes - 1)).sum(axis=1)
        ratings = totals.sum(axis=1)
        return 1 - ratio(observed * (ratings - 1), overall * ratings)

    def icc(self) -> np.ndarray:
        """One-way, for a single rating, since drafts may have different raters."""
        scores = np.tile(self.levels - self.levels.mean(), (len(self.samples), 1))
        within, overall = self._squares(scores)
        within = (self.weights * within).sum(axis=1)
        drafts, ratings = self.weights.sum(axis=1), self.weights @ self.sizes
        error, between = ratio(within, ratings - drafts), ratio(overall - within, drafts - 1)
        per_draft = ratio(ratings - ratio(self.weights @ self.sizes**2, ratings), drafts - 1)
        return ratio(between - error, between + (per_draft - 1) * error)

    def _squares(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From `scores[sample, level]`: the sums of squares within each draft, and over all."""
        sums, squares = scores @ self.counts.T, scores**2 @ self.counts.T
        total = (self.weights * sums).sum(axis=1)
        overall = (self.weights * squares).sum(axis=1) - ratio(total**2, self.weights @ self.sizes)
        return squares - sums**2 / self.sizes, overall
