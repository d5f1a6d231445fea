"""The input's rows with their marks. Only scores have names that begin with `score`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tutor.marking.raters import Mark
from tutor.tables import Table

if TYPE_CHECKING:
    import pandas as pd

KEPT = "input_"  # goes before an input column whose name is needed


def scored_table(table: Table, marks: Sequence[Mark], traits: Sequence[str], rated_by: str) -> "pd.DataFrame":
    import pandas as pd

    added = _added(marks, traits, rated_by)
    rows = [[*row.cells, *cells] for row, *cells in zip(table.rows, *added.values(), strict=True)]
    renamed = renamed_columns(table.header, traits)
    return pd.DataFrame(rows, columns=[*(renamed.get(name, name) for name in table.header), *added], dtype=object)


def renamed_columns(header: Sequence[str], traits: Sequence[str]) -> dict[str, str]:
    added = _added([], traits, "")
    taken, renamed = {*header, *added}, {}
    for name in (name for name in added if name in header):
        free = name
        while free in taken:
            free = KEPT + free
        taken.add(free)
        renamed[name] = free
    return renamed


def _added(marks: Sequence[Mark], traits: Sequence[str], rated_by: str) -> dict[str, list[Any]]:
    estimates = {trait: [mark.traits.get(trait) for mark in marks] for trait in traits}
    columns: dict[str, list[Any]] = {"score": [mark.score for mark in marks]}
    columns |= {f"score_{trait}": [one and one.value for one in estimates[trait]] for trait in traits}
    if traits:  # the model gives neither traits nor a range
        columns["low"] = [mark.range and mark.range[0] for mark in marks]
        columns["high"] = [mark.range and mark.range[1] for mark in marks]
    for trait in traits:
        columns[f"low_{trait}"] = [one and one.low for one in estimates[trait]]
        columns[f"high_{trait}"] = [one and one.high for one in estimates[trait]]
    return columns | {
        "reason": [mark.reason for mark in marks],
        "cautions": [" ".join(mark.cautions) for mark in marks],
        "rated_by": [rated_by] * len(marks),
    }
