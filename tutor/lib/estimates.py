"""The shapes of statistical results. Whatever does not exist is None, with a reason beside it."""

import math
from typing import Any

Result = dict[str, Any]

TINY = 1e-9  # a spread below this is rounding error


def number(value: Any) -> float | None:
    """Rounded, so that the order in which things were added up does not show."""
    return round(float(value), 10) + 0.0 if math.isfinite(value) else None


def rounded_p(p: float) -> float:
    return float(f"{p:.8g}")


def undefined(reason: str) -> Result:
    return {"value": None, "interval": None, "reason": reason}


def without_interval(value: Any, reason: str) -> Result:
    return {"value": number(value), "interval": None, "interval_reason": reason}
