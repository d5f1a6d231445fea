"""The criteria in the rows under a header, with their levels and weights."""

from dataclasses import dataclass, field

from tutor.documents.rubrics.cells import (
    Heading,
    Weight,
    is_total,
    score_in,
    weight_in,
    without_weight,
)
from tutor.documents.rubrics.grids import Merged, Row
from tutor.documents.rubrics.header import Block, Layout
from tutor.language.rubric_table import Level, RubricCriterion, problem_in
from tutor.lib.sheets import BadTable


@dataclass
class Entry:
    """A criterion as the table has it: on one row, or on several with its name merged over them."""

    place: str  # such as "Row 4"
    name: str
    rows: list[Row]
    description: str = ""
    trait: str = ""
    weight: Weight | None = None
    cells: list[str] = field(default_factory=list)  # one for each level
    headings: list[Heading] = field(default_factory=list)  # where it lists its own levels
    has_scored_header: bool = False

    def text_in(self, columns: list[int]) -> str:
        cells = (row.cell(column) for row in self.rows for column in columns)
        return "\n".join(dict.fromkeys(filter(None, cells)))

    @property
    def own_scores(self) -> list[Heading | None]:
        """If every descriptor comes with a score of its own."""
        scores = [score_in(cell, self.has_scored_header) for cell in self.cells]
        given = {each.score for each in scores if each}
        return scores if len(given) == sum(map(bool, self.cells)) > 1 else []


def entries_in(block: Block, layout: Layout) -> tuple[list[Entry], list[Row]]:
    """And the rows that hold no criterion. Raises BadTable."""
    entries = _grouped(block, layout)
    for entry in entries:
        entry.cells = [entry.text_in(columns) for _, columns in layout.levels]
        entry.has_scored_header = layout.levels[0][0].score is not None
        if len(entry.rows[0].texts) == 1:  # a note, which may be merged over the levels
            entry.cells = [""] * len(layout.levels)
    kept = _criteria_among(entries, layout)
    for entry in kept:
        read_sides(entry, layout)
    places = {entry.place for entry in kept}
    return kept, [row for entry in entries if entry.place not in places for row in entry.rows]


def _grouped(block: Block, layout: Layout) -> list[Entry]:
    entries: list[Entry] = []
    column = _name_column(block, layout)
    for row in block.body:
        name = row.cell(column)
        if any(row.cells[len(block.header.cells) :]) and len(row.texts) > 2:
            raise BadTable(
                f"{block.place(row)} has more cells than the header. Put quotes round any text "
                "with a separator in it."
            )
        is_merged_down = isinstance(name, Merged) and entries and name == entries[-1].name
        if is_merged_down or (entries and not name and _has_scores(row, entries[-1], layout)):
            entries[-1].rows.append(row)
        else:
            entries.append(Entry(block.place(row), name, [row]))
    return entries


def _name_column(block: Block, layout: Layout) -> int:
    """The second column of names, if the first only puts them in groups."""
    first, second = layout.names[0], layout.names[:2][-1]
    rows = [row for row in block.body if len(row.texts) > 2 and row.cell(second) in row.texts]
    groups = [row.cell(first) for row in rows]
    return second if "" in groups or len(set(groups)) < len(groups) else first


def _has_scores(row: Row, above: Entry, layout: Layout) -> bool:
    """Whether one of the two rows has the scores of the other's descriptors."""

    def only_scores(row: Row) -> bool:
        cells = [cell for _, columns in layout.levels if (cell := row.cell(columns[0]))]
        scores = [score_in(cell) for cell in cells]
        return len(cells) > 1 and all(each and not each.label for each in scores)

    return len(above.rows) == 1 and only_scores(row) != only_scores(above.rows[0])


def _criteria_among(entries: list[Entry], layout: Layout) -> list[Entry]:
    """Without totals, headings of sections, and lines for a name or a comment."""
    entries = [entry for entry in entries if not is_total(entry.name)]
    counts = [sum(map(bool, entry.cells)) for entry in entries]
    if not any(counts):  # a rubric may have no descriptors at all
        return [entry for entry in entries if entry.name and not entry.name.endswith(":")]
    full = [at for at, count in enumerate(counts) if count >= min(2, max(counts))]
    kept = []
    for at, (entry, count) in enumerate(zip(entries, counts, strict=True)):
        has_weight = "weight" in layout.roles and entry.text_in([layout.roles["weight"]])
        is_note = len(entry.rows[0].texts) == 1 and not without_weight(entry.name)[1]
        if entry.name and not count and has_weight and not is_note:
            raise BadTable(f"{entry.place}: “{entry.name[:60]}” has a weight but no descriptors.")
        if count and at <= full[-1]:
            kept.append(entry)
    return kept


def read_sides(entry: Entry, layout: Layout) -> None:
    """The name, and all else that is no level."""
    if not entry.name:
        raise BadTable(
            f"{entry.place} has descriptors but no criterion. Give it a name, or move its text "
            "into the criterion above."
        )
    lines = [without_weight(line.strip()) for line in entry.name.splitlines()]
    beside = [entry.text_in([column]) for column in layout.names]
    if "description" in layout.roles:
        beside.append(entry.text_in([layout.roles["description"]]))
    beside = [text for text in beside if text != entry.name]
    entry.name, *more = [text for text, _ in lines if text] or [entry.name]
    entry.description = "\n".join(filter(None, [*more, *beside]))
    entry.weight = _weight_of(entry, layout) or next((each for _, each in lines if each), None)
    if "trait" in layout.roles:
        entry.trait = entry.text_in([layout.roles["trait"]]).casefold()


def _weight_of(entry: Entry, layout: Layout) -> Weight | None:
    if "weight" in layout.roles and (text := entry.text_in([layout.roles["weight"]])):
        if (weight := weight_in(text)) is None:
            raise BadTable(
                f"{entry.place}: “{text[:40]}” is not a weight. Write one such as 2, or 40%."
            )
        return weight
    if "points" in layout.roles and "weight" not in layout.roles:
        weight = weight_in(entry.text_in([layout.roles["points"]]).lstrip("_. "))
        return weight and Weight(weight.value, "points")
    return None


def criterion_of(entry: Entry, headings: list[Heading], weight: float) -> RubricCriterion:
    """Raises BadTable."""
    try:
        return RubricCriterion(
            name=entry.name,
            weight=weight,
            levels=levels_of(entry, headings),
            description=entry.description,
            trait=entry.trait,
        )
    except ValueError as error:
        raise BadTable(f"{entry.place}: {problem_in(error)}") from None


def levels_of(entry: Entry, headings: list[Heading]) -> list[Level]:
    """A score in a cell counts before the header's, since it is the more exact."""
    if not entry.headings and (scores := entry.own_scores):
        return [
            Level(score=own.score or 0, lowest=own.lowest, label=each.label, descriptor=own.label)
            for each, own in zip(headings, scores, strict=True)
            if own
        ]
    return [
        Level(score=each.score or 0, lowest=each.lowest, label=each.label, descriptor=cell)
        for each, cell in zip(entry.headings or headings, entry.cells, strict=True)
    ]
