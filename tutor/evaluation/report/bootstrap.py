"""Estimates with a seeded percentile bootstrap over items."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from tutor.lib.estimates import TINY, Result, number, undefined, without_interval

RESAMPLES = 1000
FEWEST = 5  # items. With fewer, the resamples say next to nothing about the error
AT_ONCE = 20_000  # items, so that memory does not grow with the run


def weighted_mean(values: ArrayLike, weights: ArrayLike, seed: int) -> Result:
    return _estimate(lambda x, w, axis: np.average(x, axis, w), values, weights, seed)


def correlation(first: ArrayLike, second: ArrayLike, seed: int, *, ranked: bool) -> Result:
    """Spearman's if `ranked`, otherwise Pearson's."""
    if np.size(first) < 3:
        return undefined("It needs three items or more.")
    if min(np.ptp(first), np.ptp(second)) < TINY:
        return undefined("One of the two measures does not vary.")
    return _estimate(_spearman if ranked else _pearson, first, second, seed)


def _estimate(statistic: Callable, first: ArrayLike, second: ArrayLike, seed: int) -> Result:
    value, n = statistic(first, second, axis=-1), np.size(first)
    if n < FEWEST:
        return without_interval(value, f"An interval needs {FEWEST} items or more.")
    # A resample that does not vary has no correlation. SciPy then warns, and gives no interval.
    with warnings.catch_warnings(action="ignore", category=stats.DegenerateDataWarning):
        resampled = stats.bootstrap(
            (first, second),
            statistic,
            paired=True,
            method="percentile",
            n_resamples=RESAMPLES,
            batch=max(1, AT_ONCE // n),
            rng=np.random.default_rng(abs(seed)),
        )
    low, high = np.nanpercentile(resampled.bootstrap_distribution, [2.5, 97.5])
    if high - low < TINY:
        return without_interval(value, "It does not vary between resamples.")
    return {"value": number(value), "interval": [number(low), number(high)]}


def _spearman(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
    return _pearson(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis)


def _pearson(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
    varies = np.minimum(np.ptp(x, axis), np.ptp(y, axis)) > TINY
    return np.where(varies, stats.pearsonr(x, y, axis=axis).statistic, np.nan)
