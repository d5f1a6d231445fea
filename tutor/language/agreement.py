"""How well two raters agree."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from tutor.lib.estimates import TINY, Result

Weights = Literal["linear", "quadratic"] | None
HALF_POINTS = [step / 2 for step in range(11)]  # 0 to 5
FIGURES = ("kappa", "exact", "adjacent", "rmse", "bias")
NO_PAIRS = "Nothing was rated by both raters."
ONE_ANSWER = "Both raters always gave the same one answer."


def round_to(score: float, step: float) -> float:
    """To half points, 2.25 becomes 2.5, where `round` would go to the even side."""
    return math.floor(round(score / step, 9) + 0.5) * step


def scale_of(lowest: float, highest: float, step: float = 0.5) -> list[float]:
    """Every score from one end to the other, in whole or half points."""
    return [
        index * step for index in range(math.floor(lowest / step), math.ceil(highest / step) + 1)
    ]


def score_agreement(
    machine: Sequence[float], human: Sequence[float], scale: Sequence[float] = HALF_POINTS
) -> Result:
    """`{n, kappa, exact, adjacent, rmse, bias}`.

    Each figure is `{value}`, or `{value: None, reason}`.

    κ is quadratic. For it and the two shares, scores are rounded to `scale`, and `adjacent` is the
    share that are at most one step apart. RMSE and bias use the scores as they are.
    """
    if not len(machine):
        return {"n": 0} | {name: undefined(NO_PAIRS) for name in FIGURES}
    table = counts(machine, human, scale)
    differences = np.subtract(machine, human)
    kappa = float(kappa_of_tables(table, "quadratic"))
    return {
        "n": len(machine),
        "kappa": undefined(ONE_ANSWER) if math.isnan(kappa) else {"value": kappa},
        "exact": {"value": float(np.trace(table) / len(machine))},
        "adjacent": {
            "value": float(sum(np.trace(table, offset) for offset in (-1, 0, 1)) / len(machine))
        },
        "rmse": {"value": float(np.sqrt(np.mean(differences**2)))},
        "bias": mean_with_interval(differences.tolist()),
    }


def counts(machine: Sequence[float], human: Sequence[float], scale: Sequence[float]) -> np.ndarray:
    """`counts[m, h]` essays got `scale[m]` from the machine and `scale[h]` from people, after
    rounding.
    """
    step = scale[1] - scale[0]

    def index(score: float) -> int:
        on_scale = min(max(round_to(score, step), scale[0]), scale[-1])
        return round((on_scale - scale[0]) / step)

    table = np.zeros((len(scale), len(scale)))
    for ours, theirs in zip(machine, human, strict=True):
        table[index(ours), index(theirs)] += 1
    return table


def mean_with_interval(values: Sequence[float]) -> Result:
    """The mean with Student's 95% interval. If there is no interval, there is a `reason`."""
    from scipy.special import stdtrit

    if not values:
        return undefined(NO_PAIRS) | {"interval": None}
    mean = float(np.mean(values))
    if np.ptp(values) < TINY:
        reason = (
            "One essay gives no interval."
            if len(values) == 1
            else "All the differences are the same."
        )
        return {"value": mean, "interval": None, "reason": reason}
    margin = float(
        stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / math.sqrt(len(values))
    )
    return {"value": mean, "interval": [mean - margin, mean + margin]}


def undefined(reason: str) -> Result:
    return {"value": None, "reason": reason}


def kappa_of_tables(tables: np.ndarray, weights: Weights = None) -> np.ndarray:
    """κ for each square table of counts in the last two axes, and NaN where there is none."""
    steps = np.arange(tables.shape[-1])
    distance = np.abs(steps[:, None] - steps)
    cost = {None: distance > 0, "linear": distance, "quadratic": distance**2}[weights]
    observed = (tables * cost).sum(axis=(-2, -1)) * tables.sum(axis=(-2, -1))
    by_chance = (tables.sum(axis=-1) @ cost * tables.sum(axis=-2)).sum(axis=-1)
    return 1 - observed / np.where(by_chance > 0, by_chance, np.nan)
