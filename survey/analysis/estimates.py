"""The shapes that every result is made of.

An estimate is `{value, interval: [low, high]}`. With no interval it has `interval: None` and an
`interval_reason`. A test is `{value, p}`, where `value` is its statistic; in a family of tests it
also has `p_holm`. Whatever does not exist is `{value: None, reason}`.
"""

import math
from collections.abc import Sequence
from typing import Any

from scipy import stats

from tutor.lib.estimates import TINY, Result, number, rounded_p, without_interval
from tutor.lib.estimates import undefined as undefined

TIE = "tie"


def estimate(value: Any, interval: Sequence[float] | None) -> Result:
    if interval is None or not math.isfinite(interval[1] - interval[0]):
        return without_interval(value, "There are too few participants.")
    if interval[1] - interval[0] < TINY:
        return without_interval(value, "It does not vary between participants.")
    return {"value": number(value), "interval": [number(end) for end in interval]}


def t_estimate(value: float, error: float, df: float) -> Result:
    reach = stats.t.ppf(0.975, df) * error if error > TINY else error
    return estimate(value, (value - reach, value + reach))


def t_test(value: float, error: float, df: float) -> Result:
    if not error > TINY:
        return no_test("There are too few participants, or they do not vary.")
    return tested(value / error, 2 * stats.t.sf(abs(value / error), df), df=number(df))


def tested(statistic: Any, p: Any, **details: Any) -> Result:
    return {"value": number(statistic), "p": rounded_p(p), **details}


def no_test(reason: str) -> Result:
    return {"value": None, "p": None, "reason": reason}
