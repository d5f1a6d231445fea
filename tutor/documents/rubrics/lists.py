"""Rubrics that list each criterion's own levels, with no header of scores above them.

Canvas has three columns for each level, Google Classroom has five rows for each criterion, and
other tables have a row for each level of each criterion.
"""

from typing import NamedTuple

from tutor.documents.rubrics.cells import Heading, heading_in, is_total, role_of
from tutor.documents.rubrics.criteria import Entry, read_sides
from tutor.documents.rubrics.grids import Row
from tutor.documents.rubrics.header import ROWS_ABOVE, Block, Layout
from tutor.lib.sheets import BadTable, listed
from tutor.lib.tables import fold

CLASSROOM_FORMAT = "v1.0-s"  # in the second row of its sheets
CANVAS_LEVEL = ["ratingname", "ratingdescription", "ratingpoints"]


class Listing(NamedTuple):
    entries: list[Entry]
    notices: list[str]
    above: list[Row]
    title: str = ""


def listing_in(rows: list[Row]) -> Listing | None:
    """None for any other layout. Raises BadTable."""
    for at, row in enumerate(rows[: min(ROWS_ABOVE, len(rows) - 1)]):
        block = Block(row, rows[at + 1 :])
        if row.texts == [CLASSROOM_FORMAT]:
            return _classroom(block.body)
        if {"criterianame", *CANVAS_LEVEL} <= set(map(fold, row.texts)):
            return _canvas(block, rows[:at])
        if listing := _row_for_each_level(block, rows[:at]):
            return listing
    return None


def _add_level(entry: Entry, row: Row, score: str, label: str, descriptor: str) -> None:
    heading = heading_in(score)
    if heading.score is None:
        raise BadTable(f"Row {row.number}: a level of “{entry.name[:60]}” has no score. Add one.")
    entry.headings.append(Heading(label or heading.label, heading.score, heading.lowest))
    entry.cells.append(descriptor)


def _canvas(block: Block, above: list[Row]) -> Listing:
    header = list(map(fold, block.header.cells))
    starts = [at for at in range(len(header)) if header[at : at + 3] == CANVAS_LEVEL]
    layout = Layout(names=[header.index("criterianame")])
    if "criteriadescription" in header:
        layout.roles["description"] = header.index("criteriadescription")
    entries, titles = [], {}
    for row in block.body:
        entry = Entry(block.place(row), row.cell(layout.names[0]), [row])
        # A criterion may have more levels than the header has columns for.
        for start in range(min(starts, default=len(row.cells)), len(row.cells), 3):
            label, descriptor, score = map(row.cell, range(start, start + 3))
            if label or descriptor or score:
                _add_level(entry, row, score, label, descriptor)
        read_sides(entry, layout)
        entries.append(entry)
        if "rubricname" in header and (title := row.cell(header.index("rubricname"))):
            titles[title] = row
    if len(titles) > 1:
        raise BadTable(f"The file has several rubrics: {listed(titles, quote=True)}. Keep one.")
    return Listing(entries, ["It was read as a rubric from Canvas."], above, next(iter(titles), ""))


def _classroom(rows: list[Row]) -> Listing:
    groups: list[list[Row]] = []
    for row in rows:
        if not groups or (row.cell(0) and not groups[-1][-1].cell(0)):
            groups.append([])
        groups[-1].append(row)
    entries = list(map(_classroom_criterion, groups))
    return Listing(entries, ["It was read as a rubric from Google Classroom."], [])


def _classroom_criterion(rows: list[Row]) -> Entry:
    """Its name and description are in column A. Beside that come scores, labels and descriptors."""
    name = "\n".join(row.cell(0) for row in rows if row.cell(0))
    entry = Entry(f"Row {rows[0].number}", name, rows)
    read_sides(entry, Layout())
    level_rows = [row for row in rows if any(row.cells[1:])]
    if not 1 <= len(level_rows) <= 3:
        raise BadTable(f"{entry.place}: a criterion needs a row of scores, labels and descriptors.")
    scores, *words = level_rows
    for column in range(1, max(len(row.cells) for row in level_rows)):
        if any(row.cell(column) for row in level_rows):
            label, descriptor = ["", "", *(row.cell(column) for row in words)][-2:]
            _add_level(entry, scores, scores.cell(column), label, descriptor)
    return entry


def _row_for_each_level(block: Block, above: list[Row]) -> Listing | None:
    """Under a header such as "Criterion, Score, Descriptor"."""
    roles = list(map(role_of, block.header.cells))
    names = [at for at, role in enumerate(roles) if role == "name"]
    texts = [at for at, role in enumerate(roles) if role == "description"] or names[1:]
    rows = [row for row in block.body if len(row.texts) > 1]
    # With no column of levels it is a checklist, whose points are added up.
    if not (names and texts and "level" in roles and all(map(role_of, block.header.texts))):
        return None
    rows = [row for row in rows if not is_total(row.cell(names[0]))]
    groups = _by_name(block, rows, names[0])
    if not groups or (scores := _column_of_scores(block.header, groups[0].rows)) is None:
        return None
    labels = [at for at, role in enumerate(roles) if role == "level" and at != scores][:1]
    layout = Layout(
        roles={role: roles.index(role) for role in ("weight", "trait") if role in roles}
    )
    for entry in groups:
        read_sides(entry, layout)
        for row in entry.rows:
            label = row.cell(labels[0]) if labels else ""
            _add_level(entry, row, row.cell(scores), label, row.cell(texts[-1]))
    used = {names[0], texts[-1], scores, *labels, *layout.roles.values()}
    unused = [f"row {row.number}" for row in block.body if row not in rows]
    unused += [block.column(at) for at, role in enumerate(roles) if role and at not in used]
    notices = ["Each row was read as one level of a criterion."]
    if unused:
        notices.append(f"Left out, since they hold no criterion or level: {listed(unused)}.")
    return Listing(groups, notices, above)


def _by_name(block: Block, rows: list[Row], column: int) -> list[Entry]:
    """A row with no name belongs to the criterion above it."""
    entries: dict[str, Entry] = {}
    name = ""
    for row in rows:
        name = row.cell(column) or name
        entries.setdefault(name, Entry(block.place(row), name, [])).rows.append(row)
    return list(entries.values())


def _column_of_scores(header: Row, rows: list[Row]) -> int | None:
    """One that tells a criterion's rows apart. Points count before a level's number."""
    columns = [at for at, cell in enumerate(header.cells) if role_of(cell) in ("points", "level")]
    for column in sorted(columns, key=lambda at: fold(header.cell(at)) in ("level", "band")):
        if len({heading_in(row.cell(column)).score for row in rows} - {None}) > 1:
            return column
    return None
