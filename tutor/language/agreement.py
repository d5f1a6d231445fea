"""How well two raters agree."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, Literal

import numpy as np

Weights = Literal["linear", "quadratic"] | None
HALF_POINTS = [step / 2 for step in range(11)]  # 0 to 5


def round_to_half(score: float) -> float:
    """2.25 becomes 2.5, where `round` would go to the even side."""
    return math.floor(round(score * 2, 9) + 0.5) / 2


def cohen_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> dict[str, Any]:
    """`{value, agreement, n}`. If κ does not exist, `value` is None and there is a `reason`."""
    return _kappa(first, second, list(dict.fromkeys([*first, *second])), None)


def weighted_kappa(
    first: Sequence[float],
    second: Sequence[float],
    scale: Sequence[float] = HALF_POINTS,
    weights: Weights = "quadratic",
) -> dict[str, Any]:
    """As `cohen_kappa`. `scale` has every possible score in order, since an unused one still lies between others."""
    return _kappa(first, second, scale, weights)


def kappa_of_tables(tables: np.ndarray, weights: Weights = None) -> np.ndarray:
    """κ for each square table of counts in the last two axes, and NaN where there is none."""
    steps = np.arange(tables.shape[-1])
    distance = np.abs(steps[:, None] - steps)
    cost = {None: distance > 0, "linear": distance, "quadratic": distance**2}[weights]
    observed = (tables * cost).sum(axis=(-2, -1)) * tables.sum(axis=(-2, -1))
    by_chance = (tables.sum(axis=-1) @ cost * tables.sum(axis=-2)).sum(axis=-1)
    return 1 - observed / np.where(by_chance > 0, by_chance, np.nan)


def _kappa(first: Sequence, second: Sequence, scale: Sequence, weights: Weights) -> dict[str, Any]:
    table, n = _table(first, second, scale), len(first)
    if not n:
        return {"value": None, "reason": "Nothing was rated by both raters.", "agreement": None, "n": 0}
    value = float(kappa_of_tables(table, weights))
    found: dict[str, Any] = {"value": value, "agreement": float(np.trace(table) / n), "n": n}
    if math.isnan(value):
        found |= {"value": None, "reason": "Both raters always gave the same one answer."}
    return found


def _table(first: Sequence, second: Sequence, scale: Sequence) -> np.ndarray:
    if len(first) != len(second):
        raise ValueError(f"The first rater has {len(first)} ratings and the second has {len(second)}.")
    place = {score: index for index, score in enumerate(scale)}
    table = np.zeros((len(scale), len(scale)))
    for one, other in zip(first, second, strict=True):
        if one not in place or other not in place:
            raise ValueError(f"The rating {other if one in place else one} is not on the scale {list(scale)}.")
        table[place[one], place[other]] += 1
    return table
