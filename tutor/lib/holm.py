"""Holm's correction for a family of tests."""

from collections.abc import Iterable
from typing import Any


def add_holm(family: Iterable[dict[str, Any]]) -> None:
    """Gives each test its `p_holm`. One that could not be run is not counted."""
    tests = list(family)
    ran = sorted((test for test in tests if test["p"] is not None), key=lambda test: test["p"])
    for test in tests:
        test["p_holm"] = None
    highest = 0.0
    for rank, test in enumerate(ran):
        highest = max(highest, min(1.0, test["p"] * (len(ran) - rank)))
        test["p_holm"] = float(f"{highest:.8g}")
