"""Which columns of a class list hold the names and the pupils' numbers."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from tutor.classes.people import list_titles as titles
from tutor.classes.people.list_cells import Cells, cell_at
from tutor.lib.sheets import BadTable

_DATE = re.compile(r"\d{1,4}[-./]\d{1,2}[-./]\d{1,4}")


@dataclass(frozen=True)
class Columns:
    name: int  # the whole name, or the first name if the surname has a column
    surname: int | None = None
    number: int | None = None


def guess_columns(cells: Cells) -> Columns:
    name, surname = _titled_names(cells) or _untitled_names(cells)
    if cells.header:
        numbered = titles.columns_called(titles.NUMBER, cells.header)
    else:
        numbered = [index for index in range(cells.width) if _holds_numbers(cells.column(index))]
    numbers = (
        index
        for index in numbered
        if index not in (name, surname) and not _only_counts_rows(cells.column(index))
    )
    return Columns(name, surname, next(numbers, None))


def column_titles(cells: Cells) -> dict[int, str]:
    """Those that hold anything, as the teacher would know them."""
    used = (index for index in range(cells.width) if cells.column(index))
    header = dict(enumerate(cells.header))
    return {
        index: header.get(index, "")[:60] or f"Column {index + 1} ({cells.column(index)[-1][:30]})"
        for index in used
    }


def is_east_asian(name: str) -> bool:
    return all(unicodedata.east_asian_width(letter) == "W" for letter in name)


def _titled_names(cells: Cells) -> tuple[int, int | None] | None:
    full, first, last = (
        next(filter(cells.column, titles.columns_called(kind, cells.header)), None)
        for kind in (titles.FULL_NAME, titles.FIRST_NAME, titles.SURNAME)
    )
    if first is not None and last is not None:
        return first, last
    part = last if first is None else first
    if full is None:
        return None if part is None else (part, None)
    if part is None or _contains(cells, full, part):
        return full, None
    # Beside “Surname”, “Name” is the first name. Beside “Vorname”, it is the surname.
    return (full, part) if first is None else (part, full)


def _contains(cells: Cells, whole: int, part: int) -> bool:
    inside = [cell_at(row, part) in cell_at(row, whole) for row in cells.rows]
    return 2 * sum(inside) > len(inside)


def _untitled_names(cells: Cells) -> tuple[int, int | None]:
    wordy = [index for index in range(cells.width) if _holds_words(cells, index)]
    # A column that is the same for all holds the class or the role.
    named = [index for index in wordy if not _is_constant(cells.column(index))] or wordy
    if not named:
        raise BadTable(
            f"No column of the list holds names. Row {cells.rows[0].number} begins: "
            f"{', '.join(filter(None, cells.rows[0].cells))[:80]}"
        )
    first = named[0]
    is_whole = _mostly(cells.column(first), _has_several_words)
    if first + 1 in named and not is_whole:
        starts_with_surname = _mostly(cells.column(first), is_east_asian)
        return (first + 1, first) if starts_with_surname else (first, first + 1)
    return first, None


def _holds_words(cells: Cells, index: int) -> bool:
    column = cells.column(index)
    return 2 * len(column) >= len(cells.rows) and _mostly(column, _is_wordy)


def _is_constant(column: list[str]) -> bool:
    return len(column) > 2 and len(set(column)) == 1


def _holds_numbers(column: list[str]) -> bool:
    return _mostly(column, _is_number) and 4 * len(set(column)) > 3 * len(column)


def _only_counts_rows(column: list[str]) -> bool:
    """Such a number would pass to another pupil when the list changes. An empty column fits too."""
    numbers = [cell.rstrip(".)").lstrip("0") for cell in column if cell[0].isdigit()]
    return not column or (bool(numbers) and numbers == [str(n + 1) for n in range(len(numbers))])


def _mostly(column: list[str], test: Callable[[str], bool]) -> bool:
    return 2 * sum(map(test, column)) > len(column)


def _is_wordy(cell: str) -> bool:
    """Not an address, a code, or one letter for a gender."""
    letters, digits = sum(map(str.isalpha, cell)), sum(map(str.isdigit, cell))
    return "@" not in cell and letters > digits and (letters > 1 or not cell.isascii())


def _is_number(cell: str) -> bool:
    is_code = "@" not in cell and " " not in cell and not _DATE.match(cell)
    return is_code and sum(map(str.isdigit, cell)) >= 3


def _has_several_words(cell: str) -> bool:
    return len(cell.replace(",", " ").split()) > 1
