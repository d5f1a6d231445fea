"""Statistics of counts.

Each is a closed formula, so a report need not wait for scipy.stats to load.

Shares are in percent. Whatever does not exist is None, with a reason beside it.
"""

import math
from collections import Counter
from typing import Any

Result = dict[str, Any]

Z = 1.959963984540054  # 95% of a normal distribution lies within this
NOTHING = "There is no finished item to count."
NO_PAIRS = "No item is finished by both methods."


def number(value: float) -> float:
    """Rounded, so that the order in which things were added up does not show."""
    return round(float(value), 10) + 0.0


def undefined(reason: str) -> Result:
    return {"value": None, "interval": None, "reason": reason}


def share(hits: int, n: int) -> Result:
    if not n:
        return {"n": 0, "score": None, "interval": None, "reason": NOTHING}
    return {
        "n": n,
        "score": number(100 * hits / n),
        "interval": [number(100 * end) for end in _wilson(hits, n)],
    }


def _wilson(hits: int, n: int) -> tuple[float, float]:
    centre, reach = hits + Z**2 / 2, Z * math.sqrt(hits * (n - hits) / n + Z**2 / 4)
    return (centre - reach) / (n + Z**2), (centre + reach) / (n + Z**2)


def paired_difference(both: int, only_first: int, only_second: int, neither: int) -> Result:
    """First minus second, with Newcombe's interval for paired shares, which is built from their
    Wilson intervals.
    """
    if not (n := both + only_first + only_second + neither):
        return undefined(NO_PAIRS)
    first, second = both + only_first, both + only_second
    agreement, margins = (
        both * neither - only_first * only_second,
        first * (n - first) * second * (n - second),
    )
    phi = (
        (max(agreement - n / 2, 0) if agreement > 0 else agreement) / math.sqrt(margins)
        if margins
        else 0
    )

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 - 2 * phi * one * other + other**2, 0))

    (low_1, high_1), (low_2, high_2), value = (
        _wilson(first, n),
        _wilson(second, n),
        (first - second) / n,
    )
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
    return {"value": number(z), "p": float(f"{math.erfc(abs(z) / math.sqrt(2)):.8g}")}


def mcnemar(only_first: int, only_second: int) -> Result:
    """Exact and two-sided."""
    if not (n := only_first + only_second):
        return {"p": None, "reason": "There is no item on which the two methods differ."}
    ways = tail = 1
    for k in range(min(only_first, only_second)):
        ways = ways * (n - k) // (k + 1)
        tail += ways
    return {"p": float(f"{min(1.0, 2 * tail / 2**n):.8g}")}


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
