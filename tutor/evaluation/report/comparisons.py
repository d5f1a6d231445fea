"""Paired tests between one model's methods, on the items that both finished."""

from collections import Counter
from collections.abc import Mapping, Sequence

from tutor.evaluation.report.statistics import NO_PAIRS, mcnemar, paired_difference, share, z_test
from tutor.lib.estimates import Result
from tutor.lib.holm import add_holm


def pairs(methods: Sequence[str]) -> list[tuple[str, str]]:
    if "metacrit" in methods:
        # Against `multi-agent` first: these two tutors differ in nothing but the critique.
        others = sorted(
            (method for method in methods if method != "metacrit"),
            key=lambda name: name != "multi-agent",
        )
        compared = [("metacrit", other) for other in others if not other.startswith("metacrit+")]
    else:
        compared = [
            (method, methods[0])
            for method in methods[1:]
            if methods[0].rpartition("+")[0] != method
        ]
    compared += [
        (method, base) for method in methods if (base := method.rpartition("+")[0]) in methods
    ]
    return list(dict.fromkeys(compared))


class Comparisons:
    def __init__(self, methods: Sequence[str], measures: Sequence[str]) -> None:
        self.pairs = pairs(methods)
        self.cells = {
            measure: {pair: Counter[tuple[bool, bool]]() for pair in self.pairs}
            for measure in measures
        }

    def add(self, outcomes: Mapping[str, Mapping[str, bool]]) -> None:
        """One item's outcomes, by method and measure."""
        for first, second in self.pairs:
            ours, theirs = outcomes.get(first, {}), outcomes.get(second, {})
            for measure in ours.keys() & theirs.keys():
                self.cells[measure][first, second][ours[measure], theirs[measure]] += 1

    def result(self) -> list[Result]:
        comparisons = []
        for measure, tables in self.cells.items():
            family: list[Result] = [
                {"measure": measure, "first": a, "second": b, **_test(cells)}
                for (a, b), cells in tables.items()
            ]
            for test in ("z_test", "mcnemar"):
                add_holm(comparison[test] for comparison in family)
            comparisons += family
        return comparisons


def _test(cells: Counter[tuple[bool, bool]]) -> Result:
    n = cells.total()
    both = cells[True, True]
    only_first = cells[True, False]
    only_second = cells[False, True]
    return {
        "n": n,
        "first_score": share(both + only_first, n)["score"],
        "second_score": share(both + only_second, n)["score"],
        "only_first": only_first,
        "only_second": only_second,
        "difference": paired_difference(both, only_first, only_second, cells[False, False]),
        "z_test": z_test(both + only_first, both + only_second, n),
        "mcnemar": mcnemar(only_first, only_second) if n else {"p": None, "reason": NO_PAIRS},
    }
