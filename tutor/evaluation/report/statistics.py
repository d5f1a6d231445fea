"""Statistics of counts. Shares are in percent."""

import math
from collections import Counter
from functools import lru_cache

from tutor.lib.estimates import Result, number, rounded_p, undefined

NOTHING = "There is no finished item to count."
NO_PAIRS = "No item is finished by both methods."


def share(hits: int, n: int) -> Result:
    if not n:
        return {"n": 0, "score": None, "interval": None, "reason": NOTHING}
    return {
        "n": n,
        "score": number(100 * hits / n),
        "interval": [number(100 * end) for end in _wilson(hits, n)],
    }


@lru_cache(maxsize=1024)  # the small groups of a breakdown repeat
def _wilson(hits: int, n: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    return binomtest(hits, n).proportion_ci(method="wilson")


def paired_difference(both: int, only_first: int, only_second: int, neither: int) -> Result:
    """First minus second, with Newcombe's interval for paired shares, which is built from their
    Wilson intervals.
    """
    if not (n := both + only_first + only_second + neither):
        return undefined(NO_PAIRS)
    first, second = both + only_first, both + only_second
    agreement = both * neither - only_first * only_second
    margins = first * (n - first) * second * (n - second)
    corrected = max(agreement - n / 2, 0) if agreement > 0 else agreement
    phi = corrected / math.sqrt(margins) if margins else 0

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 - 2 * phi * one * other + other**2, 0))

    low_1, high_1 = _wilson(first, n)
    low_2, high_2 = _wilson(second, n)
    value = (first - second) / n
    ends = (
        value - reach(first / n - low_1, high_2 - second / n),
        value + reach(high_1 - first / n, second / n - low_2),
    )
    return {"value": number(100 * value), "interval": [number(100 * end) for end in ends]}


def z_test(first: int, second: int, n: int) -> Result:
    """The paper's test: two-sided and pooled, as if each method had had n items of its own."""
    if not 0 < first + second < 2 * n:
        return {
            "value": None,
            "p": None,
            "reason": "Every answer has the same outcome." if n else NO_PAIRS,
        }
    pooled = (first + second) / (2 * n)
    z = (first - second) / math.sqrt(2 * n * pooled * (1 - pooled))
    return {"value": number(z), "p": rounded_p(math.erfc(abs(z) / math.sqrt(2)))}


def mcnemar(only_first: int, only_second: int) -> Result:
    """Exact and two-sided."""
    from scipy.stats import binomtest

    if not (n := only_first + only_second):
        return {"p": None, "reason": "There is no item on which the two methods differ."}
    return {"p": rounded_p(binomtest(only_first, n).pvalue)}


def auroc(right: Counter[float], wrong: Counter[float]) -> Result:
    """The chance that a right answer has a higher confidence than a wrong one.

    A tie counts half.
    """
    n = right.total() + wrong.total()
    if not (right and wrong):
        return {
            "n": n,
            "value": None,
            "reason": "It needs a right and a wrong answer, each with a confidence.",
        }
    wins = below = 0.0
    for confidence in sorted(right.keys() | wrong.keys()):
        wins += right[confidence] * (below + wrong[confidence] / 2)
        below += wrong[confidence]
    return {"n": n, "value": number(wins / (right.total() * wrong.total()))}
