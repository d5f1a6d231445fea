"""A table of plain text, which the page, the LaTeX file and the terminal each show in their own
way.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tutor.evaluation.report.summary import each_result
from tutor.lib.estimates import Result

MISSING = "–"


class Cell(NamedTuple):
    text: str
    detail: str = ""  # such as an interval
    reason: str = ""  # why something is missing


@dataclass
class Table:
    key: str
    title: str
    header: list[str]
    rows: list[list[Cell]]
    note: str = ""
    names: int = 1  # how many columns name the row

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(cell.reason for row in self.rows for cell in row if cell.reason))


def by_method(
    summary: Result,
    key: str,
    title: str,
    header: Sequence[str],
    row: Callable[[Result], list[Cell] | None],
    note: str,
) -> Table:
    """A row for each result of which `row` has something to say."""
    rows = ((model, result["label"], row(result)) for model, _, result in each_result(summary))
    named = ((model, [Cell(label), *cells]) for model, label, cells in rows if cells)
    return by_model(summary, key, title, ["Method", *header], named, note)


def by_model(
    summary: Result,
    key: str,
    title: str,
    header: list[str],
    rows: Iterable[tuple[str, list[Cell]]],
    note: str,
) -> Table:
    if len(summary["models"]) == 1:
        return Table(key, title, header, [cells for _, cells in rows], note)
    return Table(
        key,
        title,
        ["Model", *header],
        [[Cell(model), *cells] for model, cells in rows],
        note,
        names=2,
    )


def figure(value: float | None, digits: int = 1, *, signed: bool = False) -> str:
    sign = "+" if signed else ""
    return MISSING if value is None else f"{value:{sign}z,.{digits}f}".replace("-", "−")


def money(value: float | None) -> str:
    """Three significant digits, since a question can cost a thousandth of a cent."""
    return figure(value, max(2, 2 - int(f"{value:.2e}".split("e")[1])) if value else 0)


def p_value(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else figure(p, 3)


def count(value: int) -> Cell:
    return Cell(f"{value:,}")


def estimate(
    result: Result, digits: int = 1, *, signed: bool = False, with_n: bool = False
) -> Cell:
    """Of a score or a value, with its interval."""
    ends = result.get("interval")
    details = [f"[{figure(ends[0], digits)}, {figure(ends[1], digits)}]"] if ends else []
    if with_n:
        details.append(f"n = {result['n']:,}")
    value = figure(result.get("score", result.get("value")), digits, signed=signed)
    return Cell(
        value, ", ".join(details), result.get("reason") or result.get("interval_reason", "")
    )
