"""MMLU: a table for each subject, with no header."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tutor.evaluation.datasets.building import choice, collect
from tutor.evaluation.datasets.entries import Entry, Malformed, at, bytes_of
from tutor.evaluation.datasets.finding import called, top_most
from tutor.evaluation.items import Item
from tutor.lib.sheets import Grid, sheets_of
from tutor.lib.tables import BadTable, Row, fold

OPTIONS = ("A", "B", "C", "D")
COLUMNS = ("question", "a", "b", "c", "d", "answer")


def mmlu(path: Path, seed: int) -> list[Item]:
    is_csv, is_test = called("*.csv"), called("*_test.csv")
    files = top_most(
        path,
        "test folder, and no files such as anatomy_test.csv",
        lambda file: is_test(file) and file.parent.name.lower() == "test",
        lambda file: is_csv(file) and file.parent.name.lower() == "test",
        is_test,
        lambda file: is_csv(file) and file.parent == path,
    )
    return collect((entry for file in files for entry in _entries(file)), _question)


def _entries(file: Path) -> Iterator[Entry]:
    subject = re.sub(r"_(test|dev|val)$", "", file.stem.lower())
    with at(file):
        rows = [row for row in _rows(bytes_of(file)) if tuple(map(fold, row.cells)) != COLUMNS]
        if not rows:
            raise Malformed("The file has no questions.")
    for count, row in enumerate(rows, 1):
        location = f"{file}, row {row.number}"
        with at(location):
            if len(row.cells) != len(COLUMNS):
                raise Malformed(
                    "A row needs 6 cells (the question, options A to D, the answer's letter), not "
                    f"{len(row.cells)}."
                )
        yield Entry(
            location, ("id", "subject", *COLUMNS), (f"{subject}-{count}", subject, *row.cells)
        )


def _rows(data: bytes) -> list[Row]:
    """Of the ways to split the file into cells, the right one gives the most rows of six."""
    sheets = sheets_of(data)
    if (
        len(sheets) != 1
        and sum(any(_fitting(split()) for split in sheet.splits) for sheet in sheets) != 1
    ):
        raise Malformed(
            "The file must hold one table of questions. Unpack it, or save each subject as a CSV "
            "file."
        )
    best = max(
        (split for sheet in sheets for split in sheet.splits), key=lambda split: _fitting(split())
    )
    return [Row(number, _trimmed(cells)) for number, cells in enumerate(best(), 1) if any(cells)]


def _fitting(grid: Grid) -> int:
    count = 0
    with suppress(BadTable):  # it is raised again if this split is the best
        for cells in grid:
            count += len(_trimmed(cells)) == len(COLUMNS)
    return count


def _trimmed(cells: list[str]) -> list[str]:
    return cells if any(cells[len(COLUMNS) :]) else cells[: len(COLUMNS)]


def _question(entry: Entry) -> Item:
    options = [entry.optional(letter) for letter in OPTIONS]
    right = entry.optional(entry.one_of("answer", *OPTIONS))
    return choice(
        entry.text("id"), entry.text("question"), options, [right], entry.groups(subject="subject")
    )
