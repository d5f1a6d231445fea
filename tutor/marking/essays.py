"""A table of essays, and the scores that people gave them."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tutor.lib.html_text import without_markup
from tutor.lib.tables import BadTable, Table, listed, read_table

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d{1,2})?")
ODD_SPACES = re.compile("[\xa0\u2007\u202f\u3000]")
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "."}


@dataclass(frozen=True)
class Essays:
    table: Table
    text_index: int

    @cached_property
    def texts(self) -> list[str]:
        """As a reader sees them: a learning platform exports HTML, and pasted text may have odd
        spaces.
        """
        return [ODD_SPACES.sub(" ", without_markup(text)) for text in self.cells(self.text_index)]

    @property
    def notices(self) -> list[str]:
        cells = zip(self.row_numbers, self.cells(self.text_index), self.texts, strict=True)
        rows = [number for number, cell, text in cells if ODD_SPACES.sub(" ", cell) != text]
        markup = (
            [f"Rows with HTML, of which only the text was read: {listed(rows)}."] if rows else []
        )
        return [*self.table.notices, *markup]

    @property
    def empty(self) -> list[bool]:
        """Whether each row lacks an essay, as an absent pupil's does.

        People also write “-” or “n/a” there.
        """
        return [is_missing(text) for text in self.texts]

    @property
    def row_numbers(self) -> list[int]:
        return [row.number for row in self.table.rows]

    def cells(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.table.rows]

    def column(self, name: str) -> list[str]:
        return self.cells(self.index_of(name))

    def index_of(self, name: str) -> int:
        return _index_of(self.table, name)

    def numbers(self, name: str) -> list[float | None]:
        """None where the score is missing. Any other cell that is not a number raises BadTable."""
        cells = self.column(name)
        for row, cell in zip(self.row_numbers, cells, strict=True):
            if number_in(cell) is None and not is_missing(cell):
                raise BadTable(
                    f"Row {row} has “{cell[:40]}” under “{name}”. Put a number there, or leave it "
                    "empty."
                )
        return [number_in(cell) for cell in cells]


def read_essays(data: bytes, text_column: str, other_columns: Sequence[str] = ()) -> Essays:
    """Raises BadTable, also if one of the named columns is missing."""
    if not text_column.strip():
        raise BadTable("The name of the text column is empty.")
    table = _table(data, text_column, other_columns)
    for name in other_columns:
        _index_of(table, name)
    return Essays(table, _index_of(table, text_column))


def _table(data: bytes, text_column: str, other_columns: Sequence[str]) -> Table:
    try:
        return read_table(data, [text_column, *other_columns])
    except BadTable:
        if not other_columns:
            raise
    # Read again with fewer demands, so that the message can name the one column that is missing.
    return read_table(data, [text_column])


def _index_of(table: Table, name: str) -> int:
    """The exact name wins, so that a table may have both `Score` and `score`."""
    index = table.header.index(name) if table.header.count(name) == 1 else table.find(name)
    if index is None:
        raise BadTable(
            f"The table has no column “{name}”. It has: "
            f"{', '.join(filter(None, table.header))[:300]}"
        )
    return index


def number_in(cell: str) -> float | None:
    """A comma is a decimal sign, since no score is in the thousands."""
    text = unicodedata.normalize("NFKC", cell).strip().removeprefix("'").replace("−", "-")
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def same_label(label: str) -> str:
    """What "Spanish" and "spanish " share, while "B1" and "B1+" stay apart."""
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
