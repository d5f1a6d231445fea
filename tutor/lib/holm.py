"""Holm's correction for a family of tests.

The one in statsmodels runs a full garbage collection at each call, which would stall a web process.
"""

from collections.abc import Iterable

from tutor.lib.estimates import Result, rounded_p


def add_holm(family: Iterable[Result]) -> None:
    """Gives each test its `p_holm`. One that could not be run is not counted."""
    tests = list(family)
    ran = sorted((test for test in tests if test["p"] is not None), key=lambda test: test["p"])
    for test in tests:
        test["p_holm"] = None
    highest = 0.0
    for rank, test in enumerate(ran):
        highest = max(highest, min(1.0, test["p"] * (len(ran) - rank)))
        test["p_holm"] = rounded_p(highest)
