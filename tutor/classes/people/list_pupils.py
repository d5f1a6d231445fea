"""The pupils in a class list's rows."""

import re
import unicodedata
from dataclasses import dataclass, replace
from statistics import median_high

from tutor.classes.people.list_cells import Cells, cell_at, filled
from tutor.classes.people.list_columns import Columns, column_titles, is_east_asian
from tutor.lib.sheets import BadTable, listed
from tutor.lib.tables import Row, fold

MAX_CHARS = 100  # of a name, and of a number
_BULLET = re.compile(r"(?:\d{1,3}[.)]|[-•*·])\s")
_NOT_IN_NAMES = re.compile(r"[\d:@]|^totals?$", re.IGNORECASE)
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}


@dataclass(frozen=True)
class ListedPupil:
    row: int
    name: str
    number: str = ""
    doubtful: bool = False  # it looks like a title or a total, so the teacher must tick it


def name_key(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace("’", "'")


def number_key(number: str) -> str:
    """A spreadsheet drops the zeros in front, and may write 1041 as 1,041 or 1041.0."""
    return fold(number.removesuffix(".0")).lstrip("0") or number


def pupils_in(cells: Cells, columns: Columns) -> tuple[list[ListedPupil], list[str]]:
    """With notices that name every row and column that was not used."""
    pupils, nameless = [], []
    for row in cells.rows:
        if pupil := _pupil(row, columns):
            pupils.append(pupil)
        else:
            nameless.append(row.number)
    if not pupils:
        raise BadTable("That column holds no names. Choose another one.")
    pupils, repeated = _once_each(pupils)
    used = (columns.name, columns.surname, columns.number)
    unused = [f"“{title}”" for index, title in column_titles(cells).items() if index not in used]
    left_out = {
        "Rows with no name": listed(nameless),
        "Rows that repeat a pupil and their number": listed(repeated),
        "Columns that are not needed": ", ".join(unused),
    }
    notices = [f"{why}, which were left out: {which}." for why, which in left_out.items() if which]
    return _with_doubts(pupils, cells), cells.notices + notices


def _pupil(row: Row, columns: Columns) -> ListedPupil | None:
    name, number = _name(row, columns), _tidy(cell_at(row, columns.number))
    if not any(map(str.isalpha, name)):
        if filled(row) > 1 or (" " not in number and any(map(str.isdigit, number))):
            raise BadTable(f"Row {row.number} has no name. Add it, or delete the row.")
        return None
    for what, text in (("name", name), ("number", number)):
        if len(text) > MAX_CHARS:
            raise BadTable(
                f"The {what} in row {row.number} has {len(text)} characters. The most is "
                f"{MAX_CHARS}. Give each pupil a row of their own."
            )
    return ListedPupil(row.number, name, number)


def _name(row: Row, columns: Columns) -> str:
    """With the first name in front, but a Chinese, Japanese or Korean name has it last."""
    name = _tidy(cell_at(row, columns.name))
    if bullet := _BULLET.match(name):
        name = name[bullet.end() :]
    if columns.surname is not None:
        first, surname = name, _tidy(cell_at(row, columns.surname))
    elif name.count(",") == 1 and name.partition(",")[2].strip(" .").lower() not in _SUFFIXES:
        surname, first = (part.strip() for part in name.split(","))
    else:
        return name
    parts = (surname, first) if is_east_asian(first + surname) else (first, surname)
    return " ".join(parts).strip()


def _tidy(cell: str) -> str:
    shown = "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in cell)
    return " ".join(unicodedata.normalize("NFC", shown).split())


def _once_each(pupils: list[ListedPupil]) -> tuple[list[ListedPupil], list[int]]:
    """Only a number shows that two rows are one pupil. Without one they are namesakes."""
    kept, repeated = [], []
    by_number: dict[str, ListedPupil] = {}
    for pupil in pupils:
        first = by_number.setdefault(number_key(pupil.number), pupil) if pupil.number else pupil
        if first is pupil:
            kept.append(pupil)
        elif name_key(first.name) == name_key(pupil.name):
            repeated.append(pupil.row)
        else:
            raise BadTable(
                f"Rows {first.row} and {pupil.row} give the number {pupil.number} to two pupils. "
                "Correct it, or choose no column for the number."
            )
    return kept, repeated


def _with_doubts(pupils: list[ListedPupil], cells: Cells) -> list[ListedPupil]:
    """Rows that are unlike the others: a name with a digit in it, or a cell that stands alone."""
    odd = {pupil.row for pupil in pupils if _NOT_IN_NAMES.search(pupil.name)}
    if 2 * len(odd) > len(pupils):  # as in “Pupil 1”, “Pupil 2”
        odd = set()
    usual = median_high(filled(row) for row in cells.rows)
    if usual > 2:
        odd |= {row.number for row in cells.rows if filled(row) == 1}
    elif usual == 2 and not cells.header and filled(cells.rows[0]) == 1:
        odd.add(cells.rows[0].number)
    return [replace(pupil, doubtful=pupil.row in odd) for pupil in pupils]
