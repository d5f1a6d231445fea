"""The rows of CSV and TSV text.

Spreadsheets put quotes round a cell, but many other programs never do.
"""

import csv
import re
from collections.abc import Iterator

csv.field_size_limit(2**31 - 1)


class OpenQuote(ValueError):
    pass


class _Lines:
    """Lines that can be read again from any place."""

    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if (start := self.at) >= len(self.text):
            raise StopIteration
        self.at = self.text.find("\n", start) + 1 or len(self.text)
        return self.text[start : self.at]


def rows_of(text: str, separator: str) -> Iterator[list[str]]:
    """Raises OpenQuote at a row whose end cannot be told."""
    lines = _Lines(text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    while (start := lines.at) < len(text):
        try:
            cells = next(reader)
        except csv.Error:
            cells, lines.at = _with_quotes_as_text(text, start, separator)
        if separator == "\t" and (swallowed := _whole_rows(text[start : lines.at], len(cells))):
            yield from swallowed
        else:
            yield cells


def _with_quotes_as_text(text: str, start: int, separator: str) -> tuple[list[str], int]:
    """A row, and where it ends. Only quotes that stand round a whole cell are taken off."""
    end = rf"{re.escape(separator)}|\n|\Z"
    cell = re.compile(
        rf' *+"((?>(?:[^"]++|"")*))"[ \xa0]*+({end})|([^{re.escape(separator)}\n]*+)({end})'
    )
    cells, odd = [], False
    for match in cell.finditer(text, start):
        quoted, plain = match[1], match[3]
        cells.append(plain if quoted is None else quoted.replace('""', '"'))
        odd ^= quoted is None and plain.count('"') % 2 == 1
        if (match[2] or match[4]) != separator:
            break
    # Nobody types a tab, so it needs no quotes.
    if odd and not (separator == "\t" and len(cells) > 1):
        raise OpenQuote
    return cells, match.end()


def _whole_rows(record: str, width: int) -> list[list[str]]:
    """The rows between a text that starts with a quote and a later one that ends with one."""
    rows = [line.split("\t") for line in record.split("\n") if line]
    return (
        rows if len(rows) > 1 < width and all(len(row) == width and row[0] for row in rows) else []
    )
