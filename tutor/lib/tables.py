"""The one reader of tables as people save them.

Every cell stays text, and every row keeps its number.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from tutor.lib.sheets import MAX_BYTES, BadTable, Grid, Sheet, TooManyRows, listed, sheets_of

__all__ = ["MAX_BYTES", "BadTable", "Row", "Table", "fold", "listed", "read_table"]

TITLE_ROWS = 100  # at most, above the header
HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True, slots=True)
class Row:
    number: int  # as a spreadsheet shows it, so a cell of several lines is one row
    cells: list[str]  # as many as the header has


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[Row]
    # What else the file holds, and what may be misread.
    notices: Sequence[str] = field(default=(), compare=False)

    def find(self, *names: str) -> int | None:
        """The column with the first of these names that the table has."""
        for name in names:
            indices = [
                index for index, title in enumerate(self.header) if fold(title) == fold(name)
            ]
            if len(indices) > 1 and any(
                len({row.cells[index] for index in indices}) > 1 for row in self.rows
            ):
                raise BadTable(f"Two different columns are called “{name}”. Delete or rename one.")
            if indices:
                return indices[0]
        return None


def fold(name: str) -> str:
    """A name without its letter case, width, spaces and signs."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold()) or name


def read_table(
    data: bytes, expected: Sequence[str] | HeaderTest, *, wanted: str = "", sheet: str = ""
) -> Table:
    """The table under the first row that has all the `expected` columns, or that passes that test.

    `wanted` describes such a header for the error message. `sheet` is the one to take if several
    have it.
    """
    return table_among(sheets_of(data), expected, wanted, sheet)


def table_among(
    sheets: list[Sheet], expected: Sequence[str] | HeaderTest, wanted: str, sheet: str = ""
) -> Table:
    is_header = expected if callable(expected) else _has(expected)
    wanted = wanted or (
        "the expected columns" if callable(expected) else f"the columns {', '.join(expected)}"
    )
    tables: dict[str, Table] = {}
    for one in sorted(sheets, key=lambda one: not _is_called(one, sheet)):
        if table := _table_in(one, is_header):
            if _is_called(one, sheet) and table.rows:
                return _naming_the_rest(table, one, sheets)
            tables[one.name] = table
    if not tables:
        raise BadTable(f"No row of the file has {wanted}. {_beginning(sheets)}")
    name = _only(tables)
    return _naming_the_rest(tables[name], next(one for one in sheets if one.name == name), sheets)


def _naming_the_rest(table: Table, used: Sheet, sheets: list[Sheet]) -> Table:
    others = [one.name for one in sheets if one is not used and _header(one.splits[0](), any)]
    rest = [f"Only “{used.name}” was read, and not {listed(others, quote=True)}."] if others else []
    return replace(table, notices=[*used.notices, *rest, *table.notices])


def _is_called(sheet: Sheet, name: str) -> bool:
    return bool(name) and fold(sheet.name) == fold(name)


def _has(names: Sequence[str]) -> HeaderTest:
    return lambda cells: {fold(name) for name in names} <= {fold(cell) for cell in cells}


def _only(tables: dict[str, Table]) -> str:
    filled = {name: table for name, table in tables.items() if table.rows}
    if not filled:
        raise BadTable("The table has a header but no rows.")
    first, *others = filled.values()
    if any(other != first for other in others):
        names = ", ".join(f"“{name}”" for name in filled)
        raise BadTable(
            f"The file has several such tables: {names}. Save the one that you want as a file of "
            "its own."
        )
    return next(iter(filled))


def _table_in(sheet: Sheet, is_header: HeaderTest) -> Table | None:
    """Of the ways to split a sheet into cells, the right one gives the widest header."""
    headers = [(header, split) for split in sheet.splits if (header := _header(split(), is_header))]
    if not headers:
        return None
    widest = max(len(header.cells) for header, _ in headers)
    faults = []
    for header, split in headers:
        if len(header.cells) == widest:
            try:
                return _table(header, split())
            except TooManyRows:
                raise
            except BadTable as fault:  # in a table of one column, a comma may be only a comma
                faults.append(fault)
    raise faults[0]


def _header(grid: Grid, is_header: HeaderTest) -> Row | None:
    filled = (Row(number, cells) for number, cells in enumerate(grid, 1) if any(cells))
    try:
        return next((row for row in islice(filled, TITLE_ROWS + 1) if is_header(row.cells)), None)
    except BadTable:
        return None


def _table(header: Row, grid: Grid) -> Table:
    width, rows, short = len(header.cells), [], []
    above = [
        number
        for number, cells in enumerate(islice(grid, header.number), 1)
        if number < header.number and any(cells) and not cells[0].lower().startswith("sep=")
    ]
    for number, cells in enumerate(grid, header.number + 1):
        if any(cells[width:]):
            raise BadTable(
                f"Row {number} has more cells than the header. Put quotes round any text with a "
                "separator in it."
            )
        only_cell = width == len(cells) == 1  # so `""` is a row there, though an empty line is not
        if only_cell or (any(cells) and cells != header.cells):  # joined files repeat their header
            rows.append(Row(number, cells[:width] + [""] * (width - len(cells))))
            if any(header.cells[len(cells) :]):
                short.append(number)
    notices = []
    if above:
        notices.append(f"Rows above the header, which were left out: {listed(above)}.")
    if short:
        notices.append(
            f"Rows with fewer cells than the header: {listed(short)}. If a text there has line "
            "breaks, put quotes round it."
        )
    return Table(header.cells, rows, notices)


def _beginning(sheets: list[Sheet]) -> str:
    rows = (_header(sheet.splits[0](), any) for sheet in sheets)
    first = next((row for row in rows if row), None)
    if first:
        return f"It begins: {', '.join(filter(None, first.cells))[:120]}"
    return "It has no cells to read."
