"""A file's cells, whatever its format. Only `tutor.tables` needs this."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from tutor.decoding import NotText, decode
from tutor.spreadsheets import unguard

MAX_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 250 * 2**20
MAX_CELLS = 10_000_000  # in a sheet, where one far cell makes all the empty ones before it
SEPARATORS = ",;\t|"
SPACES = " \t\n\r\xa0\u2007\u200b\u202f\u3000\ufeff"
END = "\0"  # a last line that only an unclosed quote can swallow
SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV (UTF-8) or XLSX."

csv.field_size_limit(MAX_BYTES)
Grid = Iterator[list[str]]


class BadTable(ValueError):
    """The message names the cause and the fix."""


@dataclass(frozen=True)
class Sheet:
    name: str
    splits: list[Callable[[], Grid]]  # each way in which it could be split into cells


def sheets_of(data: bytes) -> list[Sheet]:
    if len(data) > MAX_BYTES:
        raise BadTable(f"The file is larger than {MAX_BYTES >> 20} MB. Leave out the columns that are not needed.")
    if not data.strip():
        raise BadTable("The file is empty.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadTable(f"This is an old Excel file (.xls), or one with a password. {SAVE_AGAIN}")
    return _unpack(data) if data.startswith(b"PK\x03\x04") else [Sheet("", _splits(_text(data)))]


def _text(data: bytes) -> str:
    try:
        return decode(data, strays=0.02)  # people paste odd characters into forms
    except NotText as error:
        raise BadTable(f"The file cannot be read as a table: {error}. {SAVE_AGAIN}") from error


def _splits(text: str) -> list[Callable[[], Grid]]:
    named = re.match(r'"?sep=(.)', text, re.IGNORECASE)
    return [partial(_split, text, separator) for separator in (named[1] if named else SEPARATORS)]


def _split(text: str, separator: str) -> Grid:
    lines = chain((line[0] for line in re.finditer(r".*\n|.+", text)), [END])
    for number, cells in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=separator != " "), 1):
        if cells == [END]:
            return
        if cells and cells[-1].endswith(END):
            raise BadTable(f'Row {number} opens a quote (") that is never closed. Close it or delete it.')
        yield [unguard(cell.strip(SPACES)) for cell in cells]


def _unpack(data: bytes) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadTable(f"The file unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save the table as CSV.")
            return _workbook(data) if "xl/workbook.xml" in archive.namelist() else _zipped(archive)
    except BadTable:
        raise
    except Exception as error:  # zipfile, zlib, the XML parser and openpyxl each fail in ways of their own
        raise BadTable(f"The file is damaged or has a password. {SAVE_AGAIN}") from error


def _zipped(archive: zipfile.ZipFile) -> list[Sheet]:
    """Qualtrics and Google Forms both hand out their CSV in a zip."""
    paths = {name: PurePosixPath(name) for name in archive.namelist()}
    sheets = [
        Sheet(path.stem, _splits(_text(archive.read(name))))
        for name, path in paths.items()
        if path.suffix.lower() in (".csv", ".tsv") and not path.name.startswith(".")
    ]
    if not sheets:
        raise BadTable(f"The file is neither CSV nor XLSX. {SAVE_AGAIN}")
    return sheets


def _workbook(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [_sheet(sheet, MAX_CELLS) for sheet in shown]


def _sheet(sheet: Any, room: int) -> Sheet:
    sheet.reset_dimensions()  # many programs state them wrongly
    rows = []
    for values in sheet.iter_rows(values_only=True):
        room -= len(values) or 1
        if room < 0:
            raise BadTable(f"The sheet “{sheet.title}” has more than {MAX_CELLS:,} cells. Save the table as CSV.")
        rows.append([_cell(value) for value in values])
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
