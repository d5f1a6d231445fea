"""Where each kind of file keeps its answers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from survey.analysis.reading_columns import SCORED, Column, names_a_question, question_columns
from survey.analysis.reading_labels import BLANKS, CONDITIONS, KNOWN, label_key, rating_in
from survey.analysis.reading_responses import holds_times, of_rows, responses_in
from tutor.lib.tables import BadTable, Table, fold, listed, read_table

WANTED = (
    "the columns participant, task, question and choice, or a column for each question (Q3, Q4…)"
)
PARTICIPANT = ("participant", "participant id", "response id", "respondent", "respondent id")
LONG = (
    "task",
    "question",
    "choice",
    "condition",
    "value",
    "aspect",
    "sub_dimension",
    "simulated",
    "primary",
)
MOST_COLUMNS = 200  # that a notice names
TUTOR = ("condition", "tutor", "arm")
# Read to tell which rows count.
ABOUT_THE_ROW = ("status", "distribution channel", "finished", "progress")


class Entry(NamedTuple):
    row: int
    participant: str
    task: str
    question: str
    label: str  # the choice, or the tutor that `value` rates
    value: str = ""
    aspect: str = ""
    sub_dimension: str = ""
    simulated: bool = False
    primary: bool = False
    tutor: str = ""  # whom the label rates, should it be a rating


class Reading(NamedTuple):
    entries: list[Entry]
    notices: list[str]  # about answers that were left out, or may be misread
    asides: list[str]  # about the rest of the file


def entries_in(data: bytes) -> Reading:
    table = read_table(
        data, lambda cells: _is_long(cells) or _is_wide(cells), wanted=WANTED, sheet="answers"
    )
    found = _long(table) if _is_long(table.header) else _wide(table)
    return found._replace(asides=[*table.notices, *found.asides])


def _is_long(header: list[str]) -> bool:
    names = {fold(cell) for cell in header}
    return "question" in names and ("choice" in names or {"condition", "value"} <= names)


def _is_wide(header: list[str]) -> bool:
    return sum(map(names_a_question, header)) >= 2


def _long(table: Table) -> Reading:
    if (who := table.find(*PARTICIPANT, "id")) is None:
        raise BadTable(
            "The table has no column called “participant”. Add one that says who gave each answer."
        )
    places = [who, *(table.find(name) for name in LONG)]
    return _accounted(table, _long_entries(table, places), places, [])


def _long_entries(table: Table, places: list[int | None]) -> Iterator[Entry]:
    spellings: dict[str, str] = {}
    for row in table.rows:
        person, task, question, choice, condition, value, aspect, part, *marks = (
            "" if place is None else row.cells[place] for place in places
        )
        # R's.
        choice, value, aspect, part = (
            "" if cell == "NA" else cell for cell in (choice, value, aspect, part)
        )
        if (choice or value).casefold() in BLANKS:
            continue
        needed = {"participant": person, "question": question, "condition": choice or condition}
        if missing := next((name for name, cell in needed.items() if not cell), None):
            raise BadTable(
                f"Row {row.number} has an answer but no {missing}. Fill it in, or delete the row."
            )
        person = spellings.setdefault(_key(person), person)
        label, value = (choice, "") if choice else (condition, value)
        simulated, primary = (mark.casefold() in ("true", "1", "yes") for mark in marks)
        yield Entry(
            row.number,
            person,
            _key(task),
            _question(question),
            label,
            value,
            aspect,
            part,
            simulated,
            primary,
        )


def _key(name: str) -> str:
    """The same however it was typed, or one person or task would count as two."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _question(text: str) -> str:
    found = re.fullmatch(r"(?:q ?)?(\d{1,4})(?:\.0|[.:)]\s.*)?", _key(text))
    return f"Q{int(found[1])}" if found else text.upper() if re.fullmatch(r"r\d+", text) else text


def _wide(whole: Table) -> Reading:
    table, texts, notices = responses_in(whole)
    who, task, tutor = table.find(*PARTICIPANT), table.find("task"), table.find(*TUTOR)
    rated = {place for place in range(len(table.header)) if _all(table, place, _is_worded_rating)}
    rated |= {
        place
        for place, title in enumerate(table.header)
        if _names_a_tutor(title + " " + texts[place])
    }
    columns = question_columns(table.header, texts, rated if tutor is None else set())
    if tutor is None and any(
        place in rated and not column.row for place, column in columns.items()
    ):
        tutor = _column_of_tutors(table, columns)
    times = [place for place in range(len(table.header)) if holds_times(table, place)]
    used = [*columns, who, task, tutor, *times, *map(table.find, ABOUT_THE_ROW)]
    return _accounted(table, _wide_entries(table, columns, who, task, tutor), used, notices)


def _wide_entries(table: Table, columns: dict[int, Column], *places: int | None) -> Iterator[Entry]:
    for number, row in enumerate(table.rows, 1):
        person, task, tutor = ("" if place is None else row.cells[place] for place in places)
        for place, column in columns.items():
            own_task = column.task if places[1] is None else _key(task)
            label, whose = row.cells[place], column.row or tutor
            yield Entry(
                row.number, person or f"#{number:06}", own_task, column.question, label, tutor=whose
            )


def _filled(table: Table, place: int) -> set[str]:
    return {
        cell for cell in {row.cells[place] for row in table.rows} if cell.casefold() not in BLANKS
    }


def _all(table: Table, place: int, test: Callable[[str], object]) -> bool:
    return bool(cells := _filled(table, place)) and all(map(test, cells))


def _is_worded_rating(cell: str) -> bool:
    """A bare number may be a code for a tutor."""
    return bool(rating_in(cell)) and not label_key(cell).isdigit()


def _names_a_tutor(title: str) -> bool:
    """As "Q3. It made me think [metacrit]" does."""
    return KNOWN.get(fold(re.split(r"\[| - ", title)[-1])) in CONDITIONS


def _column_of_tutors(table: Table, columns: dict[int, Column]) -> int | None:
    """A form may ask for it: "Which tutor did you use?"."""
    others = (
        place
        for place in range(len(table.header))
        if place not in columns or columns[place][1] not in SCORED
    )
    found = [
        place
        for place in others
        if _all(table, place, lambda cell: KNOWN.get(fold(cell)) in CONDITIONS)
    ]
    return found[0] if len(found) == 1 else None


def _accounted(
    table: Table, found: Iterable[Entry], used: list[int | None], notices: list[str]
) -> Reading:
    """Names each row and column that gave no entry."""
    entries = [entry for entry in found if (entry.value or entry.label).casefold() not in BLANKS]
    answered = {entry.row for entry in entries}
    if empty := [row.number for row in table.rows if row.number not in answered]:
        notices.append(of_rows("No answer, so left out", empty))
    labels = {
        *KNOWN,
        *map(label_key, {entry.label for entry in entries if entry.question in SCORED}),
    }
    unread: dict[bool, list[str]] = {True: [], False: []}
    for place, title in enumerate(table.header):
        if place not in used and (cells := _filled(table, place)):
            holds_answers = any(
                label_key(cell) in labels or _is_worded_rating(cell) for cell in cells
            )
            unread[holds_answers].append(title or f"column {place + 1}")
    if unread[True]:
        notices.append(
            "Columns that may hold answers, but were not read: "
            f"{listed(unread[True], quote=True, most=MOST_COLUMNS)}. To count one, give it the "
            "name of a question, such as Q5, or 2_Q5 for a second task."
        )
    others = (
        f"Other columns that were not read: {listed(unread[False], quote=True, most=MOST_COLUMNS)}."
    )
    return Reading(entries, notices, [others] if unread[False] else [])
