"""The cells of each sheet or Word table of a file, with merged cells filled in."""

import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tutor.documents import process, refusals, rich_text
from tutor.documents.reading import OFFICE, PICTURE
from tutor.documents.refusals import Unreadable
from tutor.language.rubric_table import MAX_TABLE_CHARS
from tutor.lib.sheets import SPACES, BadTable, Sheet, TooManyRows, sheets_of

MAX_ROWS = 500  # that are not empty, in a sheet
MAX_COLUMNS = 100
MAX_TABLES = 50  # or sheets
MAX_CELL_CHARS = 10_000
PASTE = "Save it as Word (.docx), XLSX or CSV, or copy the table's cells and paste them."
TOO_MANY_ROWS = f"The table has more than {MAX_ROWS} rows. Keep only the rubric in the file."
MERGED_RANGE = re.compile(
    rb"<(?:\w{1,9}:)?mergeCell\s{1,9}ref=.([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"
)
RULE = re.compile(r":?-{3,}:?")  # under the header of a Markdown table


class Merged(str):
    """The text of the cell that this one is merged into."""


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]
    margin: int = 0  # the empty columns before the table, which `cells` leaves out

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        """A merged cell counts once."""
        return [cell for cell in self.cells if cell and not isinstance(cell, Merged)]


class Grid(NamedTuple):
    name: str  # such as "Table 2"; empty if the file has no other
    splits: list[list[Row]]  # each way in which it could be split into cells
    is_sheet: bool = True  # Word's tables may be the parts of one


def grids_of(data: bytes) -> tuple[list[Grid], list[str]]:
    """And notices of what was left out. Raises BadTable."""
    if len(data) > refusals.MAX_BYTES:
        raise BadTable(f"The file is larger than {refusals.MAX_MEGABYTES} MB. {PASTE}")
    if data.startswith((b"%PDF-", OFFICE, rich_text.START)) or PICTURE.match(data):
        raise BadTable(f"A table cannot be read from this kind of file. {PASTE}")
    names = _names_in_zip(data)
    if "content.xml" in names:
        raise BadTable(f"A table cannot be read from an OpenDocument file. {PASTE}")
    is_word = any(name.startswith("word/") for name in names)
    grids, notices = _word(data) if is_word else _sheets(data, "xl/workbook.xml" in names)
    if len(grids) > MAX_TABLES:
        raise BadTable(f"The file has more than {MAX_TABLES} tables. Keep only the rubric in it.")
    return grids if len(grids) > 1 else [grid._replace(name="") for grid in grids], notices


def _names_in_zip(data: bytes) -> list[str]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):  # `sheets_of` says if it is one
        return []


def _word(data: bytes) -> tuple[list[Grid], list[str]]:
    try:
        tables, left_out = process.read("tables", data, MAX_TABLE_CHARS)
    except Unreadable as refusal:
        is_busy = str(refusal) == refusals.BUSY
        raise BadTable(refusal if is_busy else f"This Word file cannot be read. {PASTE}") from None
    grids = []
    for number, (cells, merged) in enumerate(json.loads(tables), 1):
        rows = _rows([text.strip(SPACES) for text in row] for row in cells)
        for row, column, source_row, source_column in merged:
            _merge(rows, (row + 1, column), (source_row + 1, source_column))
        grids.append(Grid(f"Table {number}", [_padded(rows)], is_sheet=False))
    if not grids:
        raise BadTable("This Word file has no table. Put the rubric in one, with Insert, Table.")
    return grids, list(filter(None, ["Only the file’s tables were read.", left_out]))


def _sheets(data: bytes, is_workbook: bool) -> tuple[list[Grid], list[str]]:
    sheets = sheets_of(data, MAX_ROWS)
    ranges = _merged_ranges(data) if is_workbook else {}
    grids = [
        Grid(f"Sheet “{each.name}”", _splits(each, ranges.get(each.name, []))) for each in sheets
    ]
    return grids, list(dict.fromkeys(notice for each in sheets for notice in each.notices))


def _splits(sheet: Sheet, ranges: list[str]) -> list[list[Row]]:
    splits, faults = [], []
    for split in sheet.splits:
        try:
            rows = _rows(split())
        except TooManyRows:
            raise BadTable(TOO_MANY_ROWS) from None
        except BadTable as fault:  # it may be the wrong separator
            faults.append(fault)
            continue
        for place, source in _merged_cells(ranges, rows):
            _merge(rows, place, source)
        splits.append(list(rows.values()))
    if faults and not any(len(row.texts) > 1 for rows in splits for row in rows):
        raise faults[0]
    return splits


def _rows(grid: Iterable[list[str]]) -> dict[int, Row]:
    """By their numbers, without the empty ones."""
    rows = {}
    for number, cells in enumerate(grid, 1):
        if any(cells[MAX_COLUMNS:]):
            raise BadTable(f"Row {number} has more than {MAX_COLUMNS} columns.")
        if any(len(cell) > MAX_CELL_CHARS for cell in cells):
            raise BadTable(f"Row {number} has a cell of more than {MAX_CELL_CHARS:,} characters.")
        if any(cell and not RULE.fullmatch(cell) for cell in cells):
            rows[number] = Row(number, cells[:MAX_COLUMNS])
        if len(rows) > MAX_ROWS:
            raise BadTable(TOO_MANY_ROWS)
    return rows


def _padded(rows: dict[int, Row]) -> list[Row]:
    width = max((len(row.cells) for row in rows.values()), default=0)
    return [Row(row.number, list(map(row.cell, range(width)))) for row in rows.values()]


Position = tuple[int, int]  # a row's number and a column's index


def _merge(rows: dict[int, Row], place: Position, source: Position) -> None:
    if place[0] in rows and source[0] in rows and place[1] < len(rows[place[0]].cells):
        cells = rows[place[0]].cells
        cells[place[1]] = cells[place[1]] or Merged(rows[source[0]].cell(source[1]))


def _merged_cells(ranges: list[str], rows: dict[int, Row]) -> Iterator[tuple[Position, Position]]:
    """Each cell of a range, with its first.

    Only rows with text count, since a range can be vast.
    """
    from openpyxl.utils import coordinate_to_tuple

    cells_left = MAX_ROWS * MAX_COLUMNS  # only ranges that overlap can have more
    for each in ranges[: MAX_ROWS * 10]:
        (top, left), (bottom, right) = map(coordinate_to_tuple, each.split(":"))
        columns = range(left - 1, min(right, MAX_COLUMNS))
        for number in (number for number in rows if top <= number <= bottom):
            if (cells_left := cells_left - len(columns)) < 0:
                return
            yield from (((number, column), (top, left - 1)) for column in columns)


def _merged_ranges(data: bytes) -> dict[str, list[str]]:
    """By the sheet's name. openpyxl tells them only after it has made an object for every cell."""
    from openpyxl.reader.excel import ExcelReader

    with warnings.catch_warnings(action="ignore", category=UserWarning):
        reader = ExcelReader(io.BytesIO(data), read_only=True)
        reader.read_manifest()
        reader.read_workbook()
    return {
        sheet.name: [each.decode() for each in MERGED_RANGE.findall(reader.archive.read(to.target))]
        for sheet, to in reader.parser.find_sheets()
        if to.target in reader.valid_files
    }
