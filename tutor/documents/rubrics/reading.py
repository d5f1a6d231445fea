"""A file's rubrics, each with what was left out of it or had to be decided."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from tutor.documents.rubrics.cells import Heading, rank_of
from tutor.documents.rubrics.criteria import Entry, criterion_of, entries_in
from tutor.documents.rubrics.grids import Grid, Row, grids_of
from tutor.documents.rubrics.header import Block, Sign, blocks_in, layout_of, sign_of
from tutor.documents.rubrics.lists import listing_in
from tutor.language.rubric_table import MAX_NAME_CHARS, RubricTable, points, problem_in
from tutor.lib.sheets import BadTable, listed

NO_HEADER = (
    "No header with levels was found. A rubric needs a row such as “Criterion, Excellent (4), Good "
    "(3), Fair (2), Weak (1)”, and under it a row for each criterion."
)


@dataclass
class Reading:
    table: RubricTable
    notices: list[str]
    source: str = ""  # which table, or which order of levels, where a file can be read in two ways


@dataclass
class Part:
    """The criteria under one header."""

    grid: Grid
    place: str  # of the header
    headings: list[Heading]
    entries: list[Entry]
    notices: list[str] = field(default_factory=list)
    title: str = ""


def only_rubric(data: bytes, name: str) -> Reading:
    """Where nobody can be asked to choose. Raises BadTable."""
    first, *others = read_rubrics(data, name)
    if others:
        sources = "; ".join(each.source for each in (first, *others))
        raise BadTable(
            f"It can be read in several ways: {sources}. Keep one rubric in the file, and give "
            "each level a score."
        )
    return first


def read_rubrics(data: bytes, name: str) -> list[Reading]:
    """One or more. `name` is for a rubric with no title. Raises BadTable."""
    grids, notices = grids_of(data)
    parts, unused = [], []
    for grid in grids:
        try:
            own = _parts_in(grid, is_one_of_many=len(grids) > 1)
        except BadTable as fault:
            raise BadTable(f"{grid.name}. {fault}" if grid.name else fault) from None
        parts += own
        unused += [grid.name] if not own and any(grid.splits) else []
    if not parts:
        raise BadTable(NO_HEADER)
    if unused:
        notices.append(f"These hold no rubric, and were left out: {listed(unused)}.")
    groups = _joined(parts)
    readings: list[Reading] = []
    for group in groups:
        for reading in _readings(group, name, is_one_of_many=len(groups) > 1):
            reading.notices = [*notices, *reading.notices]
            if reading.table.criteria not in [each.table.criteria for each in readings]:
                readings.append(reading)
    return readings


def _parts_in(grid: Grid, is_one_of_many: bool) -> list[Part]:
    """Of the ways to split it into cells, the right one gives the surest header."""
    if listing := next(filter(None, map(listing_in, grid.splits)), None):
        part = Part(grid, listing.entries[0].place, [], listing.entries, listing.notices)
        _read_above(part, listing.above)
        part.title = listing.title or part.title
        return [part]
    splits = [(above, blocks) for above, blocks in map(blocks_in, grid.splits) if blocks]
    if not splits:
        return []
    above, blocks = max(splits, key=lambda each: _fitness(*each))
    if is_one_of_many and not sign_of(blocks[0].header):
        return []  # such as a list of pupils
    parts = [_part(grid, block) for block in blocks if block.body]
    if not any(part.entries for part in parts):
        if sign_of(blocks[0].header) != Sign.NAMED:
            return []
        raise BadTable(f"{blocks[0].place(blocks[0].header)}: the header has no criteria after it.")
    _read_above(parts[0], above)
    return parts


def _read_above(part: Part, above: list[Row]) -> None:
    if above and len(above[0].texts) == 1 and len(above[0].texts[0]) <= MAX_NAME_CHARS:
        title = above[0].texts[0]
        part.title, above = "" if title.lower().startswith("sep=") else title, above[1:]
    if above:
        numbers = listed(row.number for row in above)
        part.notices.insert(0, f"Rows above the header, which were left out: {numbers}.")


def _fitness(above: list[Row], blocks: list[Block]) -> tuple[int, int, int]:
    header = blocks[0].header
    return sign_of(header), -len(above), len(header.texts)


def _part(grid: Grid, block: Block) -> Part:
    layout = layout_of(block)
    entries, other_rows = entries_in(block, layout)
    headings = [heading for heading, _ in layout.levels]
    part = Part(grid, block.place(block.header), headings, entries)
    _check_scores(part)
    other_columns = list(layout.left_out)
    if "points" in layout.roles and not any(_has_points(entry) for entry in entries):
        other_columns.append(layout.roles["points"])
    named = [_row_named(block, row) for row in other_rows]
    named += [block.column(column) for column in sorted(other_columns)]
    if named:
        part.notices.append(f"Left out, since they hold no criterion or level: {listed(named)}.")
    if gaps := [entry.name for entry in entries if not all(entry.cells) and not entry.own_scores]:
        part.notices.append(f"Some levels have no descriptor in: {listed(gaps, quote=True)}.")
    if own := [entry.name for entry in entries if entry.own_scores]:
        part.notices.append(f"The scores were taken from the cells of: {listed(own, quote=True)}.")
    if block.is_turned:
        part.notices.append("Each row was read as a level, and each column as a criterion.")
    return part


def _has_points(entry: Entry) -> bool:
    return entry.weight is not None and entry.weight.kind == "points"


def _row_named(block: Block, row: Row) -> str:
    return f"{_in_a_sentence(block.place(row))} (“{next(filter(None, row.cells))[:40]}”)"


def _in_a_sentence(place: str) -> str:
    return place[0].lower() + place[1:]


def _check_scores(part: Part) -> None:
    scored = [each for each in part.headings if each.score is not None]
    scores = [each.score or 0 for each in scored]
    if repeated := [score for score in scores if scores.count(score) > 1]:
        raise BadTable(f"{part.place}: two levels have the score {repeated[0]:g}.")
    if any(score < 0 for score in scores):
        raise BadTable(f"{part.place}: a score cannot be below 0.")
    if _is_best_first(sorted(scored, key=lambda each: each.score or 0)):
        raise BadTable(
            f"{part.place}: the best level has the lowest score. Number the levels the other way."
        )


def _is_best_first(headings: list[Heading]) -> bool | None:
    """By their labels. None if those do not tell."""
    ranks = [rank for each in headings if (rank := rank_of(each.label)) is not None]
    steps = [after - before for before, after in pairwise(ranks)]
    # Schools rank neighbours such as "Proficient" and "Accomplished" in either order.
    if not ranks or abs(ranks[0] - ranks[-1]) < 2:
        return None
    is_best_first = ranks[0] > ranks[-1]
    against = [step if is_best_first else -step for step in steps]
    return is_best_first if max(against) < 2 else None


def _joined(parts: list[Part]) -> list[list[Part]]:
    """A table that goes on under a second header is one rubric, unless it has a criterion twice."""
    groups = [[parts[0]]]
    for part in parts[1:]:
        group = groups[-1]
        names = {entry.name.casefold() for each in group for entry in each.entries}
        is_beside = part.grid is group[0].grid or not part.grid.is_sheet
        is_new = not names & {entry.name.casefold() for entry in part.entries}
        if is_beside and is_new and part.headings == group[0].headings:
            group.append(part)
        else:
            groups.append([part])
    return [group for group in groups if any(part.entries for part in group)]


def _readings(group: list[Part], name: str, is_one_of_many: bool) -> list[Reading]:
    first = group[0]
    entries = [entry for part in group for entry in part.entries]
    notices = [_named(part, notice) for part in group for notice in part.notices]
    if len(group) > 1:
        places = listed(_place_of(part) for part in group)
        notices.append(f"Tables with the same levels were read as one rubric: {places}.")
    scales = _scales(first.headings, entries)
    readings = []
    for order, headings in scales.items():
        try:
            table = _table(first.title or name, headings, entries)
        except BadTable as fault:
            raise BadTable(_named(first, str(fault))) from None
        sources = [_place_of(first) if is_one_of_many else "", order if len(scales) > 1 else ""]
        decided = [f"The levels have no scores, so they were numbered {order}."] if order else []
        about = [*notices, *decided, *_about_weights(table, entries)]
        readings.append(Reading(table, about, ", ".join(filter(None, sources))))
    return readings


def _named(part: Part, text: str) -> str:
    return f"{part.grid.name}. {text}" if part.grid.name else text


def _place_of(part: Part) -> str:
    return part.grid.name or f"the table at {_in_a_sentence(part.place)}"


def _scales(headings: list[Heading], entries: list[Entry]) -> dict[str, list[Heading]]:
    """The headings with scores, under words that say how they got them. Two, if that is unsure."""
    if all(each.score is not None for each in headings) or _have_own_scores(entries):
        return {"": headings}
    if len(set(headings)) < len(headings):
        raise BadTable(f"{entries[0].place}: each level needs a score, or a label of its own.")
    is_best_first = _is_best_first(headings)
    orders = {True: [headings[::-1]], False: [headings], None: [headings[::-1], headings]}
    scales = {}
    for worst_first in orders[is_best_first]:
        words = (
            f"from “{worst_first[0].label}” as 1 to “{worst_first[-1].label}” as {len(headings)}"
        )
        scales[words] = [Heading(each.label, worst_first.index(each) + 1) for each in headings]
    return scales


def _have_own_scores(entries: list[Entry]) -> bool:
    """Raises BadTable if only some have, since the others' would be on another scale."""
    without = [entry for entry in entries if not entry.own_scores]
    if without and len(without) < len(entries):
        raise BadTable(f"{without[0].place}: each descriptor needs a score, as in the other rows.")
    return not without


def _table(name: str, headings: list[Heading], entries: list[Entry]) -> RubricTable:
    seen: dict[str, str] = {}
    for entry in entries:
        if (other := seen.setdefault(entry.name.casefold(), entry.place)) != entry.place:
            raise BadTable(f"{entry.place}: “{entry.name[:60]}” is in {_in_a_sentence(other)} too.")
    weighting, weights = _weights(entries)
    criteria = [
        criterion_of(entry, headings, weight)
        for entry, weight in zip(entries, weights, strict=True)
    ]
    if weighting == "share" and all(each.weight == each.top for each in criteria):
        weighting, criteria = "times", [each.model_copy(update={"weight": 1}) for each in criteria]
    try:
        return RubricTable(name=name[:MAX_NAME_CHARS], criteria=criteria, weighting=weighting)
    except ValueError as error:
        raise BadTable(problem_in(error)) from None


def _weights(entries: list[Entry]) -> tuple[Literal["times", "share"], list[float]]:
    """Plain numbers are percentages if they add up to 100, or to 1, as a
    spreadsheet stores them.
    """
    kinds = {entry.weight.kind for entry in entries if entry.weight}
    values = [entry.weight.value if entry.weight else 1 for entry in entries]
    if kinds <= {"times"}:
        return "times", values
    for entry in entries:
        if entry.weight is None:
            raise BadTable(f"{entry.place}: “{entry.name[:60]}” has no weight, but others have.")
        if entry.weight.kind == "times" and kinds - {"times", "plain"}:
            raise BadTable(f"{entry.place}: write this weight in the same way as the others.")
    if kinds == {"plain"} and abs(sum(values) - 1) < 0.015 and len(values) > 1:
        return "share", [100 * value for value in values]
    is_share = kinds & {"percent", "points"} or abs(sum(values) - 100) < 1.5
    return "share" if is_share else "times", values


def _about_weights(table: RubricTable, entries: list[Entry]) -> list[str]:
    if not any(entry.weight and entry.weight.kind == "percent" for entry in entries):
        return []
    total = points(sum(entry.weight.value for entry in entries if entry.weight))
    if abs(total - 100) < 0.1:
        return []
    return [f"The weights add up to {total}%, not 100%, so the total is out of {table.maximum}."]
