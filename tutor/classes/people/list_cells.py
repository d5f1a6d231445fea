"""The cells of a class list. Unlike other tables it may have no header, or only one column."""

import re
from dataclasses import dataclass

from tutor.classes.people.list_titles import kinds_named
from tutor.lib.sheets import BadTable, Grid, Sheet, TooManyRows, listed, sheets_of
from tutor.lib.tables import TITLE_ROWS, Row

MAX_BYTES = 2**20
MAX_ROWS = 900  # the preview sends a tick for each, and Django takes 1,000 fields
MAX_COLUMNS = 200
_SURNAME_FIRST = re.compile(r"[^,\d@]{1,100}+,\s[^,\d@]{1,100}+")


@dataclass(frozen=True)
class Cells:
    header: list[str]  # empty if there is none
    rows: list[Row]
    notices: list[str]

    @property
    def width(self) -> int:
        return min(MAX_COLUMNS, max(len(row.cells) for row in self.rows))

    def column(self, index: int) -> list[str]:
        """Its cells that are not empty."""
        return [cell for row in self.rows if (cell := cell_at(row, index))]


def cell_at(row: Row, index: int | None) -> str:
    return row.cells[index] if index is not None and index < len(row.cells) else ""


def filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def read_cells(data: bytes) -> Cells:
    """Of several sheets, the first with a header is taken, or else the first of all."""
    if len(data) > MAX_BYTES:
        raise BadTable(f"The list is larger than {MAX_BYTES >> 20} MB. Paste only its names.")
    try:
        sheets = [(sheet, rows) for sheet in sheets_of(data, MAX_ROWS) if (rows := _rows(sheet))]
    except TooManyRows:
        raise BadTable(f"The list has more than {MAX_ROWS:,} rows. Send only one class.") from None
    if not sheets:
        raise BadTable("The list is empty.")
    sheet, rows = max(sheets, key=lambda each: _header_of(each[1]) is not None)
    notices = list(sheet.notices)
    if others := [other.name for other, _ in sheets if other is not sheet]:
        notices.append(f"Only “{sheet.name}” was read, and not {listed(others, quote=True)}.")
    if header := _header_of(rows):
        return _under(header, rows, notices)
    return Cells([], rows, notices)


def _under(header: Row, rows: list[Row], notices: list[str]) -> Cells:
    below = [row for row in rows if row.number > header.number]
    left_out = {
        "Rows above the header": [row for row in rows if row.number < header.number],
        "Rows that repeat the header": [row for row in below if row.cells == header.cells],
    }
    for why, unused in left_out.items():
        if unused:
            notices.append(f"{why}, which were left out: {listed(row.number for row in unused)}.")
    below = [row for row in below if row.cells != header.cells]
    if not below:
        raise BadTable("The list has a header but no pupils.")
    for row in below:
        if any(row.cells[len(header.cells) :]):
            raise BadTable(
                f"Row {row.number} has more cells than the header. Put quotes round a name that "
                "has a comma in it."
            )
    return Cells(header.cells, below, notices)


def _rows(sheet: Sheet) -> list[Row]:
    """The sheet, split by the separator that fits it."""
    splits, faults = [], []
    for split in sheet.splits:
        try:
            splits.append(_numbered(split()))
        except TooManyRows:
            raise
        except BadTable as fault:
            faults.append(fault)
    if not splits:
        raise faults[0]
    if not all(splits):  # it holds nothing but separators
        return []
    # The comma comes first, and loses a tie: names have commas in them, but no tabs.
    best = max(reversed(splits), key=_fit)
    unsplit = min(splits, key=lambda rows: sum(len(row.cells) for row in rows))
    has_wide_header, _, is_split = _fit(best)
    if not has_wide_header and (not is_split or _is_surname_first(unsplit)):
        best = unsplit
    if any(any(row.cells[MAX_COLUMNS:]) for row in best):
        raise BadTable(f"The list has more than {MAX_COLUMNS} columns. Paste only its names.")
    return best


def _numbered(grid: Grid) -> list[Row]:
    rows = [Row(number, cells) for number, cells in enumerate(grid, 1) if any(cells)]
    if rows and rows[0].cells[0].lower().startswith("sep="):
        del rows[0]
    return rows


def _fit(rows: list[Row]) -> tuple[int, int, bool]:
    """The known titles and the width of a header of several cells, and whether most rows split."""
    header = _header_of(rows)
    is_split = 2 * sum(len(row.cells) > 1 for row in rows) >= len(rows)
    if header is None or filled(header) == 1:
        return 0, 0, is_split
    return kinds_named(header.cells), filled(header), is_split


def _is_surname_first(rows: list[Row]) -> bool:
    """One column of names like “García, Ana”, with no quotes round them."""
    if any(len(row.cells) > 1 for row in rows):
        return False
    with_comma = [row.cells[0] for row in rows if "," in row.cells[0]]
    return 2 * sum(bool(_SURNAME_FIRST.fullmatch(text)) for text in with_comma) > len(with_comma)


def _header_of(rows: list[Row]) -> Row | None:
    """Neither a title such as “Pupils” above a wide table, nor a pupil whose role is “Student”."""
    is_wide = 2 * sum(filled(row) > 1 for row in rows) > len(rows)
    candidates = [
        row
        for row in rows[: TITLE_ROWS + 1]
        if kinds_named(row.cells)
        and (filled(row) > 1 or not is_wide)
        and kinds_named(_own_cells(row, rows))
    ]
    return max(candidates, key=lambda row: (kinds_named(row.cells), filled(row)), default=None)


def _own_cells(row: Row, rows: list[Row]) -> list[str]:
    """Without those that most rows have in the same column."""
    most = max(1, len(rows) // 2)
    return [
        cell
        for index, cell in enumerate(row.cells)
        if kinds_named([cell]) and sum(cell_at(other, index) == cell for other in rows) <= most
    ]
