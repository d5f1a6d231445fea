"""How many participants the primary contrast needs."""

import math
from bisect import bisect_left
from functools import cache

from scipy import stats

from survey.analysis.arms import PAPER_ARMS, PAPER_CONTRAST
from survey.analysis.estimates import Result, number
from survey.analysis.simulation import DROP_OUT, ORDERS, simulate_ratings

LIMITS = {
    "effect": (0.01, 4),
    "power": (0.5, 0.999),
    "drop_out": (0, 0.9),
    "alpha": (0.0001, 0.2),
    "sd": (0.05, 4),
    "tasks": (1, 20),
    "ratings": (1, 20),
}


def participants_needed(
    effect: float,
    layout: str = "within",
    power: float = 0.8,
    *,
    drop_out: float = DROP_OUT,
    alpha: float = 0.05,
    sd: float | None = None,
    tasks: int = 2,
    ratings: int = 3,
) -> Result:
    """`effect` is `metacrit` minus `multi-agent` in rating points.

    `ratings` is how many make the primary outcome.

    `sd` is the spread between participants: of their difference between the two tutors within
    subjects, and of their mean rating between subjects. Take it from a pilot if there was one.
    Otherwise it is that of simulated people.

    Returns `{participants, finishers, effect, layout, power, alpha, drop_out, sd, sd_simulated}`.
    `participants` is how many to recruit over all three arms, in whole blocks, so that `finishers`
    are left. Raises ValueError, with a message for the user, for a setting outside `LIMITS`.
    """
    if layout not in ("within", "between"):
        raise ValueError('The layout must be "within" or "between".')
    _check(
        effect=abs(effect),
        power=power,
        drop_out=drop_out,
        alpha=alpha,
        sd=sd,
        tasks=tasks,
        ratings=ratings,
    )
    spread = sd or _simulated_sd(layout, tasks, ratings)
    size = bisect_left(
        range(10**9), power, lo=2, key=lambda n: _power(n, abs(effect) / spread, layout, alpha)
    )
    finishers, block = (
        (size, len(ORDERS)) if layout == "within" else (size * len(PAPER_ARMS), len(PAPER_ARMS))
    )
    return {
        "participants": block * math.ceil(round(finishers / (1 - drop_out) / block, 9)),
        "finishers": finishers,
        "effect": effect,
        "layout": layout,
        "power": power,
        "alpha": alpha,
        "drop_out": drop_out,
        "sd": number(spread),
        "sd_simulated": sd is None,
    }


def _check(**settings: float | None) -> None:
    for name, value in settings.items():
        low, high = LIMITS[name]
        if value is not None and not low <= value <= high:
            raise ValueError(
                f"The {name.replace('_', '-')} setting must be between {low} and {high}."
            )


def _power(n: int, effect_size: float, layout: str, alpha: float) -> float:
    """Of the two-sided t test, with `n` people in all (within) or in each arm (between)."""
    arms = 1 if layout == "within" else 2
    df, shift = arms * (n - 1), effect_size * math.sqrt(n / arms)
    return 1.0 if shift > 200 else stats.nct.sf(stats.t.isf(alpha / 2, df), df, shift)


@cache
def _simulated_sd(layout: str, tasks: int, ratings: int) -> float:
    people = min(3000, 60_000 // (tasks * ratings))
    table = simulate_ratings(people, layout, questions=[""] * ratings, tasks=tasks, drop_out=0)
    means = table.groupby(["participant", "condition"])["value"].mean()
    if layout == "between":
        return float(means.std())
    first, second = (means.xs(arm, level=1) for arm in PAPER_CONTRAST)
    return float((first - second).std())
