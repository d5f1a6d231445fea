"""95% intervals from resampling participants.

A sample is a row of weights, one for each participant, so a statistic of every sample is one matrix
product. The first row is always the study itself.
"""

from functools import cache

import numpy as np
from scipy import optimize, special

SAMPLES = 2000
SPLITS = 500
GROUPS = 200


def bootstrap_samples(participants: int, seed: int) -> np.ndarray:
    samples = np.ones((SAMPLES + 1, participants))
    if participants:
        drawn = np.random.default_rng(seed).integers(participants, size=(SAMPLES, participants))
        drawn += np.arange(SAMPLES)[:, None] * participants
        samples[1:] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
    return samples


def bootstrap_interval(values: np.ndarray, participants: int) -> tuple[float, float] | None:
    """Percentiles, taken further out for a small study, where the plain ones lie too close
    together.
    """
    defined = values[1:][np.isfinite(values[1:])]
    if participants < 2 or not defined.size:
        return None
    tail = special.ndtr(-np.sqrt(participants / (participants - 1)) * _t(participants))
    low, high = _quantile(defined, tail), _quantile(defined, 1 - tail)
    return min(low, values[0]), max(high, values[0])


def jackknife_samples(participants: int) -> np.ndarray:
    """The study, then the study without each participant, or in a large one without each group of
    them.
    """
    groups = np.arange(participants) % GROUPS
    return np.vstack(
        [np.ones(participants), groups != np.arange(min(participants, GROUPS))[:, None]]
    )


def jackknife_interval(values: np.ndarray, participants: int) -> tuple[float, float] | None:
    """On Fisher's scale.

    Weighted κ is skewed like a correlation, and its bootstrap percentiles cover too seldom.
    """
    if participants < 3 or not (np.abs(values) < 1).all():
        return None
    whole, parts = np.arctanh(values[0]), np.arctanh(values[1:])
    margin = _t(min(participants, GROUPS)) * np.sqrt((len(parts) - 1) * parts.var())
    centre = whole + (len(parts) - 1) * (whole - parts.mean())  # κ runs low in a small study
    return float(np.tanh(min(centre - margin, whole))), float(np.tanh(max(centre + margin, whole)))


def half_samples(participants: int, seed: int) -> np.ndarray:
    """The study, then random halves of it, then the other half of each.

    Nobody is in a sample twice.
    """
    halves = np.random.default_rng(seed).permuted(
        np.tile(np.arange(participants) % 2.0, (SPLITS, 1)), axis=1
    )
    return np.vstack([np.ones(participants), halves, 1 - halves])


def pairs_interval(values: np.ndarray, participants: int) -> tuple[float, float] | None:
    """For agreement among all participants, from its value in each of `half_samples`.

    Near 0, the usual bootstrap makes such a statistic's variance three times too large. Its error
    has two parts: one that is always there, seen in the mean of two halves, and one whose variance
    grows with the true agreement, seen in their difference. The interval holds each true value
    under which the error would be no surprise.
    """
    value, one, other = values[0], values[1 : SPLITS + 1], values[SPLITS + 1 :]
    usable = np.isfinite(one + other)
    if participants < 6 or not usable.any():
        return None
    constant = np.tile(((one + other) / 2 - value)[usable], 2)
    growing = np.concatenate([(one - other)[usable], (other - one)[usable]]) / 2
    # Chance adds to what the halves show.
    seen_at = max(value + (1 - value) / participants, 0.1 / participants)
    widen = _t(participants) / special.ndtri(0.975)

    def gap(truth: float, level: float) -> float:
        errors = constant + growing * np.sqrt(max(truth, 0) / seen_at)
        return value - truth - widen * _quantile(errors, level)

    def end(limit: float, level: float) -> float:
        if gap(value, level) * limit <= 0:
            return value
        return (
            limit
            if gap(limit, level) * limit >= 0
            else optimize.brentq(gap, value, limit, (level,), xtol=1e-7)
        )

    return min(round(end(-1, 0.975), 6), value), max(round(end(1, 0.025), 6), value)


@cache
def _t(participants: int) -> float:
    return special.stdtrit(participants - 1, 0.975)


def _quantile(values: np.ndarray, level: float) -> float:
    """The nearest value: `np.quantile` is several times slower, and a dashboard needs hundreds."""
    index = round(level * (len(values) - 1))
    return np.partition(values, index)[index]


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of_defined(values: np.ndarray, axis: int = -1) -> np.ndarray:
    return ratio(np.nansum(values, axis=axis), np.isfinite(values).sum(axis=axis))


def order_by_content(rows: np.ndarray) -> np.ndarray:
    """An order along the first axis that names and row order cannot change, so they cannot change
    an interval.
    """
    return np.array(sorted(range(len(rows)), key=lambda index: rows[index].tobytes()), dtype=int)
