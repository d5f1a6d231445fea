"""The grid as a file for Excel."""

from tutor.classes.glance.grid import Cell, Column, Grid
from tutor.lib.spreadsheets import to_xlsx

Columns = dict[str, list[object]]  # by their headings


def workbook_of(grid: Grid) -> bytes:
    """The oldest assignment comes first, so a later download only adds columns on the right."""
    import pandas as pd

    pupils = [row.pupil for row in grid.rows]
    columns: Columns = {
        "Pupil": [pupil.name for pupil in pupils],
        "Pupil number": [pupil.pupil_number for pupil in pupils],
        "Username": [pupil.pupil.username for pupil in pupils],
        "Average of returned marks (%)": [row.average for row in grid.rows],
    }
    for number, index in enumerate(reversed(range(len(grid.columns))), 1):
        column, cells = grid.columns[index], [row.cells[index] for row in grid.rows]
        for heading, values in _for_one_task(column, cells).items():
            columns[f"{number}. {column.task.title}: {heading}"] = values  # two may share a title
    return to_xlsx({"Marks": pd.DataFrame(columns, dtype=object)})


def _for_one_task(column: Column, cells: list[Cell]) -> Columns:
    """Some pupils may have written to an earlier rubric, with another highest total."""
    totals = [cell.returned or cell.unreturned for cell in cells]
    is_mixed = any(total and total.out_of != column.out_of for total in totals)
    scale = "" if is_mixed else f" (of {column.out_of})"
    columns: Columns = {
        "status": [cell.label for cell in cells],
        f"mark{scale}": [cell.returned and cell.returned.points for cell in cells],
        f"not returned{scale}": [cell.unreturned and cell.unreturned.points for cell in cells],
    }
    if is_mixed:
        columns["out of"] = [total and total.out_of for total in totals]
    return columns
