"""Finding the header of a table whose columns nobody has named yet, so that a page can ask about
them.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from tutor.lib.sheets import MAX_BYTES, Grid, TooManyRows, sheets_of
from tutor.lib.tables import TITLE_ROWS, BadTable, Table, table_among

ROWS_LOOKED_AT = 2 * TITLE_ROWS
Rows = list[list[str]]


def read_any_table(data: bytes, most_rows: int = MAX_BYTES) -> Table:
    """The table with the most text.

    Raises BadTable, and TooManyRows as soon as it is clearly past `most_rows`.
    """
    whole = sheets_of(data, most_rows + ROWS_LOOKED_AT)
    sheets = [[rows for split in sheet.splits if (rows := _first_rows(split))] for sheet in whole]
    splits = max(sheets, key=lambda splits: sum(map(_size, splits[0])) if splits else 0, default=[])
    faults = []
    for header in _headers(splits):
        try:
            return table_among(whole, header.__eq__, "the names of the columns")
        except TooManyRows:
            raise
        except BadTable as fault:
            faults.append(fault)
    raise faults[0] if faults else BadTable("The file has no cells to read.")


def likely_text_column(table: Table) -> int:
    """The longest, not counting repeats, since a task can be longer than its answers."""
    return max(
        range(len(table.header)),
        key=lambda column: sum(map(len, {row.cells[column] for row in table.rows})),
    )


def _first_rows(split: Callable[[], Grid]) -> Rows:
    rows: Rows = []
    with suppress(BadTable):  # reading the whole table reports it
        rows.extend(islice(filter(any, split()), ROWS_LOOKED_AT))
    return rows


def _headers(splits: list[Rows]) -> Iterator[list[str]]:
    """The right separator gives most of the text in rows of one width.

    A title fills fewer cells than they do.
    """
    first: list[str] = max((rows[0] for rows in splits), key=len, default=[])
    for rows in sorted(splits, key=_evenness, reverse=True):
        width, filled = _usual(rows, len)[0], _usual(rows, _filled)[0]
        header = next((row for row in rows if len(row) >= width and _filled(row) >= filled), None)
        if header and len(header) > 1 and (header is rows[0] or not any(map(_is_prose, header))):
            yield header
    if first:
        yield first


def _evenness(rows: Rows) -> tuple[bool, float, int]:
    width, share = _usual(rows, len)
    return width > 1 and share > 0.5, round(share, 1), width


def _usual(rows: Rows, measure: Callable[[list[str]], int]) -> tuple[int, float]:
    """The measure of the rows that hold the most text, and their share of it."""
    sizes: Counter[int] = Counter()
    for row in rows:
        sizes[measure(row)] += _size(row)
    [(usual, size)] = sizes.most_common(1)
    return usual, size / sizes.total()


def _filled(row: list[str]) -> int:
    return sum(map(bool, row[1:]))  # pandas and R leave the first name empty


def _size(row: list[str]) -> int:
    return sum(map(len, row))


def _is_prose(cell: str) -> bool:
    return len(cell.split()) > 3 and (cell.endswith(".") or ". " in cell)
