"""Tables that open right in Excel, R and pandas.

Text never becomes a formula, and a number stays a number.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"-(\d+([.,]\d+)?|\.\d+)([eE][+-]?\d+)?")
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
CELL_LIMIT = 32_767  # Excel's, in UTF-16 units
CUT = " [cut here: too long for Excel]"


def to_csv(frame: "pd.DataFrame") -> bytes:
    """UTF-8 with the mark by which Excel knows it."""
    text = io.StringIO()
    csv.writer(text).writerows([_guard(value) for value in row] for row in _rows(frame))
    return text.getvalue().encode("utf-8-sig")


def to_xlsx(sheets: "dict[str, pd.DataFrame]") -> bytes:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    for name, frame in sheets.items():
        sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]]", " ", name)[:31])
        sheet.freeze_panes = "A2"
        for number, column in enumerate(frame.columns, 1):
            sheet.column_dimensions[get_column_letter(number)].width = max(14, len(str(column)) + 2)
        for row in _rows(frame):
            sheet.append(
                [_text_cell(sheet, value) if isinstance(value, str) else value for value in row]
            )
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def csv_writer(file: IO[str], columns: Sequence[str]) -> Callable[[Mapping[str, Any]], Any]:
    """For a table that is written a row at a time: writes the header, and gives what adds a row."""
    table = csv.writer(file)
    file.write("\ufeff")  # the mark by which Excel knows UTF-8
    table.writerow(columns)
    return lambda row: table.writerow([csv_cell(row.get(name)) for name in columns])


def csv_cell(value: Any) -> Any:
    return value if value is None or type(value) in (int, float) else _guard(_plain(value))


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def _guard(value: Any) -> Any:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"  # the spelling that all three know
    if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _rows(frame: "pd.DataFrame") -> list[list[Any]]:
    cells = frame.astype(object).where(frame.notna(), None)
    return [
        [_plain(value) for value in row]
        for row in [frame.columns, *cells.itertuples(index=False, name=None)]
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return UNWRITABLE.sub(" ", re.sub(r"\r\n?", "\n", value)) or None
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if value.tzinfo else value.isoformat()
    if isinstance(value, list | dict):
        return _plain(json.dumps(value, ensure_ascii=False))
    if hasattr(value, "item"):  # numpy's
        return value.item()
    return value if value is None or isinstance(value, int | float) else _plain(str(value))


def _text_cell(sheet: Any, text: str) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if len(text) > CELL_LIMIT // 2 and len(units := text.encode("utf-16-le")) > 2 * CELL_LIMIT:
        text = units[: 2 * (CELL_LIMIT - len(CUT))].decode("utf-16-le", "ignore") + CUT
    if not (FORMULA.match(text) or text.startswith("#")):
        return text
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl takes "=1+1" for a formula, and "#N/A" for an error
    cell.quotePrefix = True  # so that it stays text when somebody edits it
    return cell
