"""Estimates with a seeded percentile bootstrap over items.

A statistic takes rows of item numbers, one row a sample.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from tutor.evaluation.report.statistics import Result, number, undefined

RESAMPLES = 1000
FEWEST = 5  # items. With fewer, the resamples say next to nothing about the error
AT_ONCE = 20_000  # item numbers, so that memory does not grow with the run
TINY = 1e-9  # a spread below this is rounding error


def weighted_mean(values: ArrayLike, weights: ArrayLike, seed: int) -> Result:
    x, w = np.asarray(values), np.asarray(weights)
    return _estimate(
        lambda rows: (x[rows] * w[rows]).sum(axis=1) / w[rows].sum(axis=1), len(x), seed
    )


def correlation(first: ArrayLike, second: ArrayLike, seed: int, *, ranked: bool) -> Result:
    """Spearman's if `ranked`, otherwise Pearson's."""
    x, y = np.asarray(first), np.asarray(second)
    if len(x) < 3:
        return undefined("It needs three items or more.")
    if min(np.ptp(x), np.ptp(y)) < TINY:
        return undefined("One of the two measures does not vary.")
    if not ranked:
        return _estimate(lambda rows: _pearson(x[rows], y[rows]), len(x), seed)
    x, y = (np.unique(values, return_inverse=True)[1] for values in (x, y))
    return _estimate(lambda rows: _pearson(_ranks(x[rows]), _ranks(y[rows])), len(x), seed)


def _estimate(statistic: Callable[[np.ndarray], np.ndarray], n: int, seed: int) -> Result:
    value = number(statistic(np.arange(n)[None])[0])
    if n < FEWEST:
        return {
            "value": value,
            "interval": None,
            "interval_reason": f"An interval needs {FEWEST} items or more.",
        }
    random, rows = np.random.default_rng(abs(seed)), max(1, AT_ONCE // n)
    sizes = (min(rows, RESAMPLES - done) for done in range(0, RESAMPLES, rows))
    found = np.concatenate([statistic(random.integers(n, size=(size, n))) for size in sizes])
    low, high = np.percentile(found[np.isfinite(found)], [2.5, 97.5])
    if high - low < TINY:
        return {
            "value": value,
            "interval": None,
            "interval_reason": "It does not vary between resamples.",
        }
    return {"value": value, "interval": [number(low), number(high)]}


def _ranks(levels: np.ndarray) -> np.ndarray:
    """Mid-ranks in each row, of whole numbers below its length.

    Counting them is much quicker than sorting.
    """
    rows, n = levels.shape
    places = levels + n * np.arange(rows)[:, None]
    counts = np.bincount(places.ravel(), minlength=rows * n).reshape(rows, n)
    return (counts.cumsum(axis=1) - counts / 2).ravel()[places]


def _pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each row. NaN where one of the two does not vary."""
    x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    xx, yy, xy = (np.einsum("ij,ij->i", a, b) for a, b in ((x, x), (y, y), (x, y)))
    return xy / np.sqrt(np.where(np.minimum(xx, yy) > TINY**2, xx * yy, np.nan))
