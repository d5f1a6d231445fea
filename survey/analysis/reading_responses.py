"""Which rows of a wide export are responses.

Qualtrics and Google Forms word their headers in any language.
"""

import re
from typing import NamedTuple

from tutor.lib.tables import Row, Table, fold, listed

SECOND_HEADER = {"responseid", "responsetype", "startdate"}
NOT_REAL_BITS = 1 | 2 | 8  # of Qualtrics' status: a preview, a test, spam
NOT_REAL = re.compile(r"(offline)?surveypreview|surveytest|.*spam")
UNFINISHED = {"0", "false", "falsch", "faux", "falso", "onwaar"}
# The last is Excel's number for one.
TIME = re.compile(r"\d:\d\d|^\d{1,4}[-./] ?\d\d?[-./] ?\d|^[45]\d{4}[.,]\d+$")
IMPORT_ID = re.compile(r'"?ImportId"?\W{1,4}(\w+)', re.IGNORECASE)


class Responses(NamedTuple):
    table: Table  # with Qualtrics' own names for the columns that it adds
    texts: list[str]  # the questions' wording, where a second header gives it
    notices: list[str]


def responses_in(table: Table) -> Responses:
    top = _more_headers(table)
    texts = next(
        (cells for cells in top if not any(map(IMPORT_ID.search, cells))), [""] * len(table.header)
    )
    # An older export calls its own columns V1, V2 and so on.
    header = [
        text if re.fullmatch(r"[Vv]\d+", name) and text else name
        for name, text in zip(table.header, texts, strict=True)
    ]
    every = Table(header, [row for row in table.rows if row.cells not in top])
    from_qualtrics = bool(top) or every.find("response id", "start date") is not None
    not_real = _not_real(every, from_qualtrics)
    repeated = _repeated(every) - not_real
    kept = Table(
        header,
        [row for row in every.rows if row.number not in not_real and row.number not in repeated],
    )
    counts = {
        "Previews, tests and spam, left out": sorted(not_real),
        "Copies of an earlier row, left out": sorted(repeated),
        "Unfinished responses, whose answers are counted": _unfinished(kept),
    }
    notices = [of_rows(what, numbers) for what, numbers in counts.items() if numbers]
    return Responses(kept, texts, notices + _other_statuses(kept) * from_qualtrics)


def of_rows(what: str, numbers: list[int]) -> str:
    plural = "s" if len(numbers) > 1 else ""
    return f"{what}: {len(numbers):,} row{plural} (row{plural} {listed(numbers)})."


def holds_times(table: Table, index: int) -> bool:
    """In most rows, since a note or a total may stand below them."""
    cells = [row.cells[index] for row in table.rows if row.cells[index]]
    return sum(len(cell) < 60 and bool(TIME.search(cell)) for cell in cells) > len(cells) / 2


def _more_headers(table: Table) -> list[list[str]]:
    """Qualtrics adds a row of the questions' texts and, in newer exports, one of its own IDs."""
    top = [row.cells for row in table.rows[:2]]
    if with_ids := [
        index for index, cells in enumerate(top, 1) if any(map(IMPORT_ID.search, cells))
    ]:
        return top[: with_ids[-1]]
    return top[:1] if top and _is_wording(table, top[0]) else []


def _is_wording(table: Table, cells: list[str]) -> bool:
    if (
        SECOND_HEADER & set(map(fold, cells))
        or sum(cell.endswith("?") for cell in cells) > len(cells) / 2
    ):
        return True
    start = table.find("start date")
    return start is not None and len(cells[start]) > 3 and not re.search(r"\d", cells[start])


def _cells(table: Table, name: str) -> list[tuple[int, str]]:
    index = table.find(name)
    return [] if index is None else [(row.number, row.cells[index]) for row in table.rows]


def _whole(cell: str) -> int | None:
    match = re.fullmatch(r"(\d{1,4})(?:[.,]0+)?%?", cell)
    return int(match[1]) if match else None


def _not_real(table: Table, from_qualtrics: bool) -> set[int]:
    """In another program's file, a status of 1 may mean a first-year student."""
    statuses = _cells(table, "status")
    rows = {number for number, cell in statuses if NOT_REAL.fullmatch(fold(cell))}
    rows |= {
        number
        for number, cell in statuses
        if from_qualtrics and (_whole(cell) or 0) & NOT_REAL_BITS
    }
    return rows | {
        row
        for row, cell in _cells(table, "distribution channel")
        if fold(cell) in ("preview", "test")
    }


def _other_statuses(table: Table) -> list[str]:
    """In another language, one of them may mean a preview."""
    names = {
        fold(cell): cell for _, cell in _cells(table, "status") if cell and _whole(cell) is None
    }
    doubt = (
        f"Rows of each of these statuses are counted: {listed(names.values(), quote=True)}. Delete "
        "any previews."
    )
    return [doubt] if len(names) > 1 else []


def _repeated(table: Table) -> set[int]:
    """Two people can give the same answers, so only a time or an ID can show that a row was pasted
    twice.
    """
    indexes = range(len(table.header))
    if table.find("timestamp", "response id") is None and not any(
        holds_times(table, index) for index in indexes
    ):
        return set()
    first: dict[tuple[str, ...], Row] = {}
    return {row.number for row in table.rows if first.setdefault(tuple(row.cells), row) is not row}


def _unfinished(table: Table) -> list[int]:
    rows = {
        number
        for number, cell in _cells(table, "finished")
        if fold(cell) in UNFINISHED or _whole(cell) == 0
    }
    return sorted(
        rows | {number for number, cell in _cells(table, "progress") if _whole(cell) in range(100)}
    )
