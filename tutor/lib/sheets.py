"""A file's cells, whatever its format. Only `tutor.lib.tables` needs this."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time
from functools import partial
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from tutor.lib.decoding import NotText, decoded
from tutor.lib.delimited import OpenQuote, rows_of
from tutor.lib.spreadsheets import unguard

MAX_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 250 * 2**20
MAX_CELLS = 10_000_000  # in a sheet, where one far cell makes all the empty ones before it
SEPARATORS = ",;\t|"
SPACES = " \t\n\r\xa0\u2007\u200b\u202f\u3000\ufeff"
SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV (UTF-8) or XLSX."

Grid = Iterator[list[str]]


class BadTable(ValueError):
    """The message names the cause and the fix."""


class TooManyRows(BadTable):
    pass


@dataclass(frozen=True)
class Sheet:
    name: str
    splits: list[Callable[[], Grid]]  # each way in which it could be split into cells
    notices: tuple[str, ...] = ()


def listed(names: Iterable[object], quote: bool = False, most: int = 20) -> str:
    """Rows or columns, for a notice."""
    every = [f"“{str(name)[:80]}”" if quote else str(name) for name in names]
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if every[most:] else "")


def sheets_of(data: bytes, most_rows: int = MAX_BYTES) -> list[Sheet]:
    """A grid raises TooManyRows after `most_rows` that are not empty, and the rest
    is never read.
    """
    if len(data) > MAX_BYTES:
        raise BadTable(
            f"The file is larger than {MAX_BYTES >> 20} MB. Leave out the columns that are not "
            "needed."
        )
    if not data.strip():
        raise BadTable("The file is empty.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadTable(f"This is an old Excel file (.xls), or one with a password. {SAVE_AGAIN}")
    sheets = _unpack(data, most_rows) if data.startswith(b"PK\x03\x04") else [_text_sheet("", data)]
    return [
        replace(one, splits=[partial(_at_most, most_rows, split) for split in one.splits])
        for one in sheets
    ]


def _at_most(room: int, split: Callable[[], Grid]) -> Grid:
    for cells in split():
        if (room := room - any(cells)) < 0:
            raise TooManyRows("The table has too many rows.")
        yield cells


def _text_sheet(name: str, data: bytes) -> Sheet:
    try:
        text, guess = decoded(data, strays=0.02)  # people paste odd characters into forms
    except NotText as error:
        raise BadTable(f"The file cannot be read as a table: {error}. {SAVE_AGAIN}") from error
    doubt = (
        f"The file does not name its encoding, and was read as {guess}. If letters look wrong, "
        "save it as UTF-8."
    )
    return Sheet(name, _splits(text), (doubt,) if guess else ())


def _splits(text: str) -> list[Callable[[], Grid]]:
    named = re.match(r'"?sep=([^"\n])', text, re.IGNORECASE)
    return [partial(_split, text, separator) for separator in (named[1] if named else SEPARATORS)]


def _split(text: str, separator: str) -> Grid:
    numbers = count(1)
    try:
        for cells, _ in zip(rows_of(text, separator), numbers, strict=False):
            yield [unguard(cell.strip(SPACES)) for cell in cells]
    except OpenQuote:
        raise BadTable(
            f'Row {next(numbers)} opens a quote (") that is never closed. Close it or delete it.'
        ) from None


def _unpack(data: bytes, most_rows: int) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadTable(
                    f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save the table "
                    "as CSV."
                )
            if "xl/workbook.xml" in archive.namelist():
                return _workbook(data, most_rows)
            return _zipped(archive)
    except BadTable:
        raise
    # Zipfile, zlib, the XML parser and openpyxl each fail in ways of their own.
    except Exception as error:
        raise BadTable(f"The file is damaged or has a password. {SAVE_AGAIN}") from error


def _zipped(archive: zipfile.ZipFile) -> list[Sheet]:
    """Qualtrics and Google Forms both hand out their CSV in a zip."""
    paths = {
        one.filename: PurePosixPath(one.filename) for one in archive.infolist() if not one.is_dir()
    }
    files = {name: path for name, path in paths.items() if not path.name.startswith(".")}
    tables = [name for name, path in files.items() if path.suffix.lower() in (".csv", ".tsv")]
    if not tables:
        raise BadTable(f"The file is neither CSV nor XLSX. {SAVE_AGAIN}")
    sheets = [_text_sheet(files[name].stem, archive.read(name)) for name in tables]
    return _noting(
        sheets,
        "Files in the zip that were left out",
        [name for name in files if name not in tables],
    )


def _noting(sheets: list[Sheet], what: str, names: list[str]) -> list[Sheet]:
    notices = (f"{what}: {listed(names, quote=True)}.",) if names else ()
    return [replace(sheet, notices=sheet.notices + notices) for sheet in sheets]


def _workbook(data: bytes, most_rows: int) -> list[Sheet]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    shown = [
        _sheet(sheet, MAX_CELLS, most_rows)
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]
    hidden = [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
    return _noting(shown, "Hidden sheets that were left out", hidden)


def _sheet(sheet: Any, room: int, most_rows: int) -> Sheet:
    sheet.reset_dimensions()  # many programs state them wrongly
    rows = []
    for values in sheet.iter_rows(values_only=True):
        room -= len(values) or 1
        if room < 0:
            raise BadTable(
                f"The sheet “{sheet.title}” has more than {MAX_CELLS:,} cells. Save the table as "
                "CSV."
            )
        rows.append([_cell(value) for value in values])
        if (most_rows := most_rows - any(rows[-1])) < 0:
            break
    width = max(map(len, rows), default=0)
    splits: list[Callable[[], Grid]] = [lambda: (_padded(row, width) for row in rows)]
    if width == 1:  # a CSV that was opened with the wrong separator
        splits += _splits("\n".join("".join(row) for row in rows))
    return Sheet(sheet.title, splits)


def _padded(row: list[str], width: int) -> list[str]:
    return row + [""] * (width - len(row)) if any(row) else []


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value).replace("_x000D_", "").replace("\r\n", "\n").strip(SPACES)
