"""A questionnaire's items as a table, with a row for each."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from itertools import count

from survey.analysis.arms import AND
from survey.design import QuestionnaireItem, plain_number
from survey.editing.questionnaires.rules import MAX_ITEMS, SEPARATOR, problems_with_items
from survey.editing.questionnaires.words import KINDS
from tutor.lib.spreadsheets import to_csv
from tutor.lib.tables import BadTable, Row, Table, fold, listed, read_table

# An item's field, and the headings that its column can have. Downloads have the first.
COLUMNS = {
    "id": ("id", "item id", "code", "variable"),
    "text": ("question", "statement", "item text", "wording", "text", "item"),
    "kind": ("type", "kind", "item type", "question type"),
    "lowest": ("min", "minimum", "lowest"),
    "highest": ("max", "maximum", "highest"),
    "options": ("options", "labels", "choices", "anchors"),
    "reversed": ("reversed", "reverse", "reverse scored", "reverse coded"),
    "subscales": ("subscale", "subscales"),
    "required": ("required",),
}
KIND_NAMED = {fold(name): kind for kind, words in KINDS.items() for name in (kind, words)} | {
    "likert": "scale",
    "integer": "whole",
}
YES, NO = ("yes", "y", "true", "1", "x", "r"), ("no", "n", "false", "0")
NUMBER = re.compile(r"[+-]?(\d+([.,]\d+)?|\.\d+)([eE][+-]?\d\d?)?", re.ASCII)
THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}", re.ASCII)
MOST_PROBLEMS = 20


class BadCell(ValueError):
    pass


class BadRows(BadTable):
    def __init__(self, problems: list[str]) -> None:
        more = len(problems) - MOST_PROBLEMS
        self.problems = problems[:MOST_PROBLEMS] + ([f"And {more} more."] if more > 0 else [])
        super().__init__(" ".join(self.problems))


@dataclass(frozen=True)
class Reading:
    items: list[QuestionnaireItem]
    notices: list[str]  # what was left out, or taken for granted


def number_in(text: str) -> float | None:
    """With a decimal point or comma. None if it is no number, or could be two, as 1,500 can."""
    text = unicodedata.normalize("NFKC", text).strip().replace("−", "-")
    if not NUMBER.fullmatch(text) or THOUSANDS.fullmatch(text):
        return None
    return float(text.replace(",", "."))


def read_items(data: bytes) -> Reading:
    """Raises BadTable."""
    table = _table_in(data)
    columns = _columns_of(table)
    cells = {
        row.number: {field: row.cells[index] for field, index in columns.items()}
        for row in table.rows
    }
    unused = [number for number, row in cells.items() if not any(row.values())]
    rows = {number: row for number, row in cells.items() if number not in unused}
    if not rows:
        raise BadTable("The table has a header but no questions.")
    notices = [*table.notices, *_left_out(table, columns, unused), *_name_the_rest(rows)]
    return Reading(_items_in(rows), notices)


def as_pasted(data: bytes) -> str:
    """A file's table as text, in which each row keeps its number. Raises BadTable."""
    table, text = _table_in(data), io.StringIO()
    rows = {row.number: row.cells for row in table.rows}
    rows[min(rows) - 1] = table.header
    lines = (rows.get(number, []) for number in range(1, max(rows) + 1))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(lines)
    return text.getvalue()


def _table_in(data: bytes) -> Table:
    table = read_table(data, _is_header, wanted="the columns question and type")
    if len(table.rows) > MAX_ITEMS:
        raise BadTable(
            f"The table has {len(table.rows):,} rows. A questionnaire can have {MAX_ITEMS} items."
        )
    return table


def _is_header(cells: list[str]) -> bool:
    headings = set(map(fold, cells))
    return all(headings.intersection(map(fold, COLUMNS[field])) for field in ("text", "kind"))


def _columns_of(table: Table) -> dict[str, int]:
    indices = {field: table.find(*headings) for field, headings in COLUMNS.items()}
    # Beside a column of questions, `item` holds their ids.
    if indices["id"] is None and table.find("item") != indices["text"]:
        indices["id"] = table.find("item")
    return {field: index for field, index in indices.items() if index is not None}


def _left_out(table: Table, columns: dict[str, int], unused_rows: list[int]) -> list[str]:
    others = [
        heading or f"column {index + 1}"
        for index, heading in enumerate(table.header)
        if index not in columns.values() and (heading or _has_text(table.rows, index))
    ]
    notices = [f"Columns that were left out: {listed(others, quote=True)}."] if others else []
    if unused_rows:
        notices.append(f"Rows with no item, which were left out: {listed(unused_rows)}.")
    return notices


def _has_text(rows: list[Row], index: int) -> bool:
    return any(row.cells[index] for row in rows)


def _name_the_rest(rows: dict[int, dict[str, str]]) -> list[str]:
    """Gives an id to each row that has none."""
    taken = {row.get("id", "").casefold() for row in rows.values()}
    free = (f"Q{n}" for n in count(1) if f"q{n}" not in taken)
    unnamed = [number for number, row in rows.items() if not row.get("id")]
    for number in unnamed:
        rows[number]["id"] = next(free)
    return [f"Rows with no id, which were given one: {listed(unnamed)}."] if unnamed else []


def _items_in(rows: dict[int, dict[str, str]]) -> list[QuestionnaireItem]:
    items, problems = {}, []
    for number, cells in rows.items():
        try:
            items[number] = _item(dict.fromkeys(COLUMNS, "") | cells)
        except BadCell as problem:
            problems.append((number, str(problem)))
    numbers = list(items)
    for index, (field, message) in problems_with_items(list(items.values())):
        if field == "options" and len(items[numbers[index]].options) == 1:
            message += f" Put {SEPARATOR} between them."
        problems.append((numbers[index], f"column {COLUMNS[field][0]}: {message}"))
    if problems:
        raise BadRows([f"Row {number}, {problem}" for number, problem in sorted(problems)])
    return list(items.values())


def _item(cells: dict[str, str]) -> QuestionnaireItem:
    if (kind := KIND_NAMED.get(fold(cells["kind"]))) is None:
        what = f"“{cells['kind'][:40]}” is no type" if cells["kind"] else "It is empty"
        raise BadCell(f"column type: {what}. Use one of: {', '.join(KINDS.values()).lower()}.")
    item = QuestionnaireItem.model_validate(
        {
            "id": cells["id"],
            "text": " ".join(cells["text"].split()),
            "kind": kind,
            "lowest": _limit(cells, "lowest"),
            "highest": _limit(cells, "highest"),
            "options": _several(cells["options"]),
            "reversed": _is_yes(cells, "reversed", default=False),
            "subscales": _several(cells["subscales"]),
            "required": _is_yes(cells, "required", default=kind != "text"),
        }
    )
    return with_usual_points(item)


def with_usual_points(item: QuestionnaireItem) -> QuestionnaireItem:
    """A scale starts from 1 unless it says otherwise, and three labels or more give its length."""
    if item.kind != "scale":
        return item
    lowest = 1.0 if item.lowest is None else item.lowest
    counted = item.highest is None and len(item.options) > 2
    highest = lowest + len(item.options) - 1 if counted else item.highest
    return item.model_copy(update={"lowest": lowest, "highest": highest})


def _limit(cells: dict[str, str], field: str) -> float | None:
    if not cells[field]:
        return None
    if (number := number_in(cells[field])) is None:
        raise BadCell(
            f"column {COLUMNS[field][0]}: “{cells[field][:40]}” is not a plain number, such as "
            "1500 or 2.5."
        )
    return number


def _is_yes(cells: dict[str, str], field: str, default: bool) -> bool:
    if not cells[field]:
        return default
    if (word := fold(cells[field])) not in (*YES, *NO):
        raise BadCell(f"column {COLUMNS[field][0]}: Write yes or no, not “{cells[field][:40]}”.")
    return word in YES


def _several(cell: str) -> list[str]:
    """With | between them, or else each on a line of the cell."""
    parts = cell.split(SEPARATOR) if SEPARATOR in cell else filter(str.strip, cell.splitlines())
    return [" ".join(part.split()) for part in parts]


def write_items(items: list[QuestionnaireItem]) -> bytes:
    import pandas as pd

    rows = [
        {
            "id": item.id,
            "text": item.text,
            "kind": KINDS[item.kind].lower(),
            "lowest": plain_number(item.lowest),
            "highest": plain_number(item.highest),
            "options": AND.join(item.options),
            "reversed": "yes" if item.reversed else "",
            "subscales": AND.join(item.subscales),
            "required": "yes" if item.required else "no",
        }
        for item in items
    ]
    frame = pd.DataFrame(rows, columns=list(COLUMNS))
    return to_csv(frame.rename(columns={field: names[0] for field, names in COLUMNS.items()}))
