"""Finding a rubric's header among other rows, and what each of its columns holds."""

import re
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import takewhile
from statistics import fmean

from tutor.documents.rubrics.cells import (
    DATE,
    Heading,
    Role,
    heading_in,
    rank_of,
    role_of,
    without_weight,
)
from tutor.documents.rubrics.grids import Merged, Row
from tutor.language.rubric_table import MAX_NAME_CHARS
from tutor.lib.sheets import BadTable

MAX_LABEL_WORDS = 6
FORM_FIELD = re.compile(r"[^\d:_]{1,30}(?::(?! ?\d{1,3}$)|__)")
ROWS_ABOVE = 100  # at most, above the header


class Sign(IntEnum):
    """What shows a row to be a header, the surest last."""

    NONE = 0
    SCALE = 1  # scores, or the usual labels of levels
    NAMED = 2  # a heading such as "Criterion"


@dataclass
class Block:
    """A header and the rows under it. In a turned table, the rows are the file's columns."""

    header: Row
    body: list[Row]
    is_turned: bool = False

    def column(self, index: int) -> str:
        heading = self.header.cell(index)[:60]
        if self.is_turned:
            return f"the row “{heading}”" if heading else "a row with no heading"
        name = f"column {_column_name(self.header.margin + index)}"
        return f"{name} (“{heading}”)" if heading else name

    def place(self, row: Row) -> str:
        return f"Column {_column_name(row.number - 1)}" if self.is_turned else f"Row {row.number}"


@dataclass
class Layout:
    names: list[int] = field(default_factory=list)  # the columns of text before the levels
    # Each level with its columns. It has several where its heading is merged over them.
    levels: list[tuple[Heading, list[int]]] = field(default_factory=list)
    roles: dict[Role, int] = field(default_factory=dict)
    left_out: list[int] = field(default_factory=list)


def _column_name(index: int) -> str:
    first, last = divmod(index, 26)
    return (chr(ord("A") + first - 1) if first else "") + chr(ord("A") + last)


def sign_of(row: Row) -> Sign:
    cells = list(dict.fromkeys(cell for cell in row.cells if cell))
    names_criteria = any(role_of(cell) == "name" for cell in cells)
    short = [cell for cell in cells if len(cell) <= MAX_NAME_CHARS and not role_of(cell)]
    headings = list(map(heading_in, short))
    scores = {each.score for each in headings if _is_label(each.label)} - {None}
    ranks = {rank_of(each.label) for each in headings if _is_label(each.label)} - {None}
    count = max(len(scores), len(ranks))
    is_scored = len({each.score for each in headings} - {None}) >= max(2, len(short) - 1)
    is_labelled = len(short) >= 2 and all(_is_label(each.label) for each in headings)
    if names_criteria and (is_scored or is_labelled or _under_one_heading(row)):
        return Sign.NAMED
    unknown = [cell for cell in cells if not role_of(cell)]
    return Sign.SCALE if count >= 2 and 2 * count >= len(unknown) else Sign.NONE


def _under_one_heading(row: Row) -> list[int]:
    """The columns of a heading such as "Ratings", where it stands over several."""
    for first, cell in enumerate(row.cells):
        after = takewhile(lambda each: not each or isinstance(each, Merged), row.cells[first + 1 :])
        if role_of(cell) == "level" and (count := len(list(after))):
            return list(range(first, first + count + 1))
    return []


def _is_form(row: Row) -> bool:
    """Such as "Name: ___, Class 9, Term 2"."""
    return not role_of(row.texts[0]) and bool(FORM_FIELD.match(row.texts[0]))


def _is_label(text: str) -> bool:
    return len(text.split()) <= MAX_LABEL_WORDS


def blocks_in(rows: list[Row]) -> tuple[list[Row], list[Block]]:
    """The rows above the first header, and each header with its rows."""
    rows = _without_margin(rows)
    if (start := _turned_at(rows)) is not None:
        return rows[:start], _upright(_turned(rows[start:]), is_turned=True)
    start = _header_at(rows)
    return (rows, []) if start is None else (rows[:start], _upright(rows[start:]))


def _without_margin(rows: list[Row]) -> list[Row]:
    """A table need not begin in column A. A title or a note in the margin moves into it."""
    starts = [row.cells.index(row.texts[0]) for row in rows if len(row.texts) > 1]
    margin = min(starts, default=0)
    return [
        Row(row.number, row.texts if any(row.cells[:margin]) else row.cells[margin:], margin)
        for row in rows
    ]


def _full_rows(rows: list[Row]) -> list[int]:
    """Those that have about as many cells as most, and so are no title or note."""
    widths = sorted(len(row.texts) for row in rows if len(row.texts) > 1)
    usual = widths[len(widths) // 2] if widths else 0
    return [at for at, row in enumerate(rows) if _width(row) >= max(2, (usual + 2) // 2)]


def _width(row: Row) -> int:
    """In a header such as "Criteria, Ratings", the second heading counts for all its columns."""
    is_header = role_of(row.cell(0)) == "name"
    return len(row.texts) + (len(_under_one_heading(row)[1:]) if is_header else 0)


def _header_at(rows: list[Row]) -> int | None:
    full = _full_rows(rows)
    signs = {at: sign_of(rows[at]) for at in full[:ROWS_ABOVE] if not _is_form(rows[at])}
    sure = [at for at, sign in signs.items() if sign == Sign.NAMED]
    likely = [at for at, sign in signs.items() if sign]
    # A row of "Name, Class 9, Term 2" has no descriptors under it.
    likely = [at for at in likely if _has_descriptors(rows, at)] or likely[-1:]
    plain = [at for at in signs if _is_plain(rows[at]) and _has_descriptors(rows, at)]
    if not (candidates := sure or likely or plain):
        return None
    at = candidates[0]
    if at and (not sure or _continues(rows[at])) and _is_above(rows[at - 1], rows[at]):
        return at - 1
    return at


def _is_plain(row: Row) -> bool:
    return len(row.texts) > 2 and all(_is_label(cell) for cell in row.texts)


def _has_descriptors(rows: list[Row], at: int) -> bool:
    """Whether the next row has longer texts than this one, or ends the header."""
    if at + 1 == len(rows):
        return False
    header, below = rows[at], rows[at + 1]
    if len(below.texts) < 2 or _continues(below):
        return True
    return not sign_of(below) or _length(below) > _length(header)


def _length(row: Row) -> float:
    return fmean(map(len, row.texts[1:] or [""]))


def _is_above(upper: Row, row: Row) -> bool:
    """Whether the header begins a row higher than the one with the scores."""
    if len(upper.texts) < 2 or _is_form(upper) or not all(map(_is_label, upper.texts)):
        return False
    if _continues(row):
        return role_of(upper.texts[0]) == "name" or _covers(upper, row)
    return _covers(upper, row) and all(heading_in(each).score is None for each in upper.texts)


def _covers(upper: Row, row: Row) -> bool:
    return all(upper.cell(column) for column, cell in enumerate(row.cells) if cell and column)


def _continues(row: Row) -> bool:
    """Whether this is the second row of a header: it names no criterion, and its
    cells are short.
    """
    first = row.cell(0)
    is_unnamed = not first or isinstance(first, Merged) or role_of(first) in ("points", "level")
    return is_unnamed and len(row.texts) > 1 and all(map(_is_label, row.texts))


def _upright(rows: list[Row], is_turned: bool = False) -> list[Block]:
    blocks: list[Block] = []
    for row in rows:
        if blocks and not blocks[-1].body and _continues(row):
            blocks[-1].header = _one_header(blocks[-1].header, row)
        elif not blocks or _is_next_header(row, blocks[-1].header):
            blocks.append(Block(row, [], is_turned))
        else:
            blocks[-1].body.append(row)
    return blocks


def _is_next_header(row: Row, header: Row) -> bool:
    """A criterion may itself be called "Skills", so that word alone makes no header."""
    if row.cells == header.cells:
        return True
    is_alike = row.cell(0) == header.cell(0) or sign_of(Row(row.number, row.cells[1:]))
    return sign_of(row) == Sign.NAMED and bool(is_alike)


def _one_header(upper: Row, lower: Row) -> Row:
    """A heading over several levels, such as "Level of achievement", is not part of any."""
    width = max(len(upper.cells), len(lower.cells))
    under = [upper.cell(at) for at, cell in enumerate(lower.cells) if at and cell in lower.texts]
    is_shared = len(set(filter(None, under))) == 1
    cells = [upper.cell(0)]
    for column in range(1, width):
        top, bottom = upper.cell(column), lower.cell(column)
        is_own = top and not (bottom and is_shared) and top != bottom
        cells.append("\n".join(filter(None, [top if is_own else "", bottom])))
    return upper._replace(cells=cells)


def _turned_at(rows: list[Row]) -> int | None:
    """Where a table begins that has a row for each level, and a column for each criterion."""
    full = _full_rows(rows)
    if len(full) < 3:
        return None
    top, *below = (rows[at] for at in full)
    headings = [heading_in(row.cell(0)) for row in below if not role_of(row.cell(0))]
    scores = [each.score for each in headings if each.score is not None]
    ranks = [rank for each in headings if (rank := rank_of(each.label)) is not None]
    is_numbered_list = scores == list(range(1, len(scores) + 1)) and not ranks
    is_scale = len(set(scores)) == len(headings) or len(ranks) == len(headings)
    across = [without_weight(cell)[0] or cell for cell in top.cells[1:]]
    if len(headings) < 2 or not is_scale or sign_of(Row(top.number, across)):
        return None
    corner = role_of(top.cell(0))
    if corner in ("level", "points"):
        return full[0]
    has_labels = all(each.label for each in headings)
    is_list = is_numbered_list and (has_labels or corner is not None)
    return None if is_list or corner == "other" else full[0]


def _turned(rows: list[Row]) -> list[Row]:
    width = max(len(row.cells) for row in rows)
    cells = [[row.cell(column) for row in rows] for column in range(width)]
    cells[0][0], first = "Criterion", rows[0].margin + 1
    if width == 2 and role_of(cells[1][0]) == "description":  # a holistic rubric
        cells[1][0] = "Overall"
    return [Row(number, column) for number, column in enumerate(cells, first) if any(column)]


def layout_of(block: Block) -> Layout:
    """Raises BadTable."""
    header, layout = block.header, Layout()
    width = max(len(row.cells) for row in (header, *block.body))
    filled = [at for at in range(width) if any(_has_text(row, at) for row in block.body)]
    named = [at for at, cell in enumerate(header.cells) if role_of(cell) == "name"]
    is_scored = sum(heading_in(cell).score is not None for cell in header.texts) >= 2
    for column in range(width):
        cell, role = header.cell(column), role_of(header.cell(column))
        heading = heading_in(cell)
        if isinstance(cell, Merged) and layout.levels and column - 1 in layout.levels[-1][1]:
            layout.levels[-1][1].append(column)
        elif column in named or (not named and _names(block, layout, column, filled, is_scored)):
            layout.names.append(column)
        elif role in ("weight", "points", "description", "trait") and role not in layout.roles:
            layout.roles[role] = column
        elif cell and not role and (heading.score is not None or not is_scored):
            layout.levels.append((heading, [column]))
        elif layout.names and not layout.levels and not role and rank_of(cell) is None:
            (layout.names if column in filled else layout.left_out).append(column)
        elif cell or column in filled:
            layout.left_out.append(column)
    if not layout.levels:  # each cell then has its own score
        columns = [column for column in _under_one_heading(header) if column in filled]
        layout.levels = [(Heading(""), [column]) for column in columns]
        layout.names = [column for column in layout.names if column not in columns]
        layout.left_out = [column for column in layout.left_out if column not in columns]
    _check(block, layout, filled)
    return layout


def _has_text(row: Row, column: int) -> bool:
    return len(row.texts) > 1 and bool(row.cell(column))


def _names(block: Block, layout: Layout, column: int, filled: list[int], is_scored: bool) -> bool:
    """With no heading such as "Criterion", it is the first column of words that is no level."""
    cell = block.header.cell(column)
    if layout.names or role_of(cell) in ("weight", "other"):
        return False
    is_level = is_scored and heading_in(cell).score is not None
    has_words = any(any(map(str.isalpha, row.cell(column))) for row in block.body)
    return has_words and not (is_level and column != min(filled, default=0))


def _check(block: Block, layout: Layout, filled: list[int]) -> None:
    where = block.place(block.header)
    columns = [columns[0] for _, columns in layout.levels]
    for column in layout.left_out:
        cell = block.header.cell(column)
        if DATE.match(cell):
            raise BadTable(
                f"{where}: “{cell}” is a date. A spreadsheet makes one of a range such as 3-4. "
                "Type it again as “3 to 4”."
            )
        is_between = columns and columns[0] < column < columns[-1]
        if column in filled and not role_of(cell) and (is_between or rank_of(cell) is not None):
            what = block.column(column)
            raise BadTable(f"{where}: {what} has no score, but the other levels have. Add one.")
    if len(layout.levels) < 2 or not layout.names:
        raise BadTable(
            f"{where}: the header needs a column for the criteria, and two or more for levels."
        )
