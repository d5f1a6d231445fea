"""The input's rows with their marks. Only scores have names that begin with `score`."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tutor.lib import spreadsheets
from tutor.lib.tables import Table
from tutor.marking.raters import Mark

if TYPE_CHECKING:
    import pandas as pd

KEPT = "input_"  # goes before an input column whose name is needed
# Excel shows more digits as 1.2E+11.
NUMBER = re.compile(r"-?(\d{1,11}([.,]\d{1,15})?|\.\d{1,15})", re.ASCII)
CODE = re.compile(r"0\d+|\d{12,}", re.ASCII)  # such as the ID 007
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")  # or are they decimals?


def scored_table(
    table: Table, marks: Sequence[Mark], traits: Sequence[str], rated_by: str
) -> "pd.DataFrame":
    import pandas as pd

    added = _added(marks, traits, rated_by)
    rows = [[*row.cells, *cells] for row, *cells in zip(table.rows, *added.values(), strict=True)]
    renamed = renamed_columns(table.header, traits)
    return pd.DataFrame(
        rows, columns=[*(renamed.get(name, name) for name in table.header), *added], dtype=object
    )


def as_workbook(scored: "pd.DataFrame") -> bytes:
    """The reader made every input cell text, and Excel cannot add up text."""
    typed = scored.copy()
    for column in range(typed.shape[1]):
        typed.iloc[:, column] = _with_numbers(list(typed.iloc[:, column]))
    return spreadsheets.to_xlsx({"Scores": typed})


def _with_numbers(cells: list[Any]) -> list[Any]:
    if any(isinstance(cell, str) and CODE.fullmatch(cell) for cell in cells):
        return cells
    return [float(cell.replace(",", ".")) if _is_number(cell) else cell for cell in cells]


def _is_number(cell: Any) -> bool:
    return isinstance(cell, str) and bool(NUMBER.fullmatch(cell)) and not THOUSANDS.fullmatch(cell)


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
    columns |= {
        f"score_{trait}": [one and one.value for one in estimates[trait]] for trait in traits
    }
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
