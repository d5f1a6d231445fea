"""Where each kind of file keeps its answers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from survey.analysis.arms import AND, FEWEST_ARMS, MOST_ARMS, PAPER_ARMS, Arms, problem_with_name
from survey.analysis.reading_columns import SCORED, Column, names_a_question, question_columns
from survey.analysis.reading_labels import BLANKS, known_labels, label_key, rating_in
from survey.analysis.reading_responses import holds_times, of_rows, responses_in
from tutor.lib.tables import BadTable, Table, fold, listed, read_table

WANTED = (
    "the columns participant, task, question and choice, or a column for each question (Q3, Q4…)"
)
PARTICIPANT = ("participant", "participant id", "response id", "respondent", "respondent id")
LONG = (
    "wave",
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
    arms: Arms = PAPER_ARMS  # in their design's order


def entries_in(data: bytes, arms: Arms = ()) -> Reading:
    table = read_table(
        data, lambda cells: _is_long(cells) or _is_wide(cells), wanted=WANTED, sheet="answers"
    )
    arms = _checked_arms(arms or _arms_named_in(table))
    reading = _long(table, arms) if _is_long(table.header) else _wide(table, arms)
    return reading._replace(asides=[*table.notices, *reading.asides])


def _arms_named_in(table: Table) -> Arms:
    """The export of a study with arms of its own lists them in every row."""
    index = table.find("arms") if _is_long(table.header) else None
    lists = set() if index is None else _filled(table, index)
    if len(lists) > 1:
        raise BadTable(
            "The column “arms” is not the same in every row. Analyze one study at a time."
        )
    return [name.strip() for name in lists.pop().split(AND.strip())] if lists else PAPER_ARMS


def _checked_arms(arms: Arms) -> Arms:
    if not FEWEST_ARMS <= len(arms) <= MOST_ARMS:
        raise BadTable(f"A study has {FEWEST_ARMS} to {MOST_ARMS} arms, not {len(arms)}.")
    for index, name in enumerate(arms):
        if problem := problem_with_name(name, arms[:index]):
            raise BadTable(f"“{name[:60]}” cannot name an arm. {problem}")
    return arms


def _is_long(header: list[str]) -> bool:
    names = {fold(cell) for cell in header}
    return "question" in names and ("choice" in names or {"condition", "value"} <= names)


def _is_wide(header: list[str]) -> bool:
    return sum(map(names_a_question, header)) >= 2


def _long(table: Table, arms: Arms) -> Reading:
    if (who := table.find(*PARTICIPANT, "id")) is None:
        raise BadTable(
            "The table has no column called “participant”. Add one that says who gave each answer."
        )
    indexes = [who, *(table.find(name) for name in LONG)]
    used = [*indexes, table.find("arms")]
    return _accounted(table, _long_entries(table, indexes), used, [], arms)


def _long_entries(table: Table, indexes: list[int | None]) -> Iterator[Entry]:
    spellings: dict[str, str] = {}
    for row in table.rows:
        person, wave, task, question, choice, condition, value, aspect, part, *marks = (
            "" if index is None else row.cells[index] for index in indexes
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
            f"{_key(wave)} {_key(task)}" if wave else _key(task),  # a task can come again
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
    match = re.fullmatch(r"(?:q ?)?(\d{1,4})(?:\.0|[.:)]\s.*)?", _key(text))
    return f"Q{int(match[1])}" if match else text.upper() if re.fullmatch(r"r\d+", text) else text


def _wide(whole: Table, arms: Arms) -> Reading:
    table, texts, notices = responses_in(whole)
    who, task, tutor = table.find(*PARTICIPANT), table.find("task"), table.find(*TUTOR)
    rated = {index for index in range(len(table.header)) if _all(table, index, _is_worded_rating)}
    rated |= {
        index
        for index, title in enumerate(table.header)
        if _names_a_tutor(title + " " + texts[index], arms)
    }
    columns = question_columns(table.header, texts, rated if tutor is None else set())
    if tutor is None and any(
        index in rated and not column.row for index, column in columns.items()
    ):
        tutor = _column_of_tutors(table, columns, arms)
    times = [index for index in range(len(table.header)) if holds_times(table, index)]
    used = [*columns, who, task, tutor, *times, *map(table.find, ABOUT_THE_ROW)]
    return _accounted(table, _wide_entries(table, columns, who, task, tutor), used, notices, arms)


def _wide_entries(
    table: Table, columns: dict[int, Column], *indexes: int | None
) -> Iterator[Entry]:
    for number, row in enumerate(table.rows, 1):
        person, task, tutor = ("" if index is None else row.cells[index] for index in indexes)
        for index, column in columns.items():
            own_task = column.task if indexes[1] is None else _key(task)
            label, whose = row.cells[index], column.row or tutor
            yield Entry(
                row.number, person or f"#{number:06}", own_task, column.question, label, tutor=whose
            )


def _filled(table: Table, index: int) -> set[str]:
    return {
        cell for cell in {row.cells[index] for row in table.rows} if cell.casefold() not in BLANKS
    }


def _all(table: Table, index: int, test: Callable[[str], object]) -> bool:
    return bool(cells := _filled(table, index)) and all(map(test, cells))


def _is_worded_rating(cell: str) -> bool:
    """A bare number may be a code for a tutor."""
    return bool(rating_in(cell)) and not label_key(cell).isdigit()


def _names_a_tutor(title: str, arms: Arms) -> bool:
    """As "Q3. It made me think [metacrit]" does."""
    return fold(re.split(r"\[| - ", title)[-1]) in map(fold, arms)


def _column_of_tutors(table: Table, columns: dict[int, Column], arms: Arms) -> int | None:
    """A form may ask for it: "Which tutor did you use?"."""
    others = (
        index
        for index in range(len(table.header))
        if index not in columns or columns[index][1] not in SCORED
    )
    candidates = [
        index for index in others if _all(table, index, lambda cell: fold(cell) in map(fold, arms))
    ]
    return candidates[0] if len(candidates) == 1 else None


def _accounted(
    table: Table,
    all_entries: Iterable[Entry],
    used: list[int | None],
    notices: list[str],
    arms: Arms,
) -> Reading:
    """Names each row and column that gave no entry."""
    entries = [
        entry for entry in all_entries if (entry.value or entry.label).casefold() not in BLANKS
    ]
    answered = {entry.row for entry in entries}
    if empty := [row.number for row in table.rows if row.number not in answered]:
        notices.append(of_rows("No answer, so left out", empty))
    labels = {
        *known_labels(arms),
        *map(label_key, {entry.label for entry in entries if entry.question in SCORED}),
    }
    unread: dict[bool, list[str]] = {True: [], False: []}
    for index, title in enumerate(table.header):
        if index not in used and (cells := _filled(table, index)):
            holds_answers = any(
                label_key(cell) in labels or _is_worded_rating(cell) for cell in cells
            )
            unread[holds_answers].append(title or f"column {index + 1}")
    if unread[True]:
        notices.append(
            "Columns that may hold answers, but were not read: "
            f"{listed(unread[True], quote=True, most=MOST_COLUMNS)}. To count one, give it the "
            "name of a question, such as Q5, or 2_Q5 for a second task."
        )
    others = (
        f"Other columns that were not read: {listed(unread[False], quote=True, most=MOST_COLUMNS)}."
    )
    return Reading(entries, notices, [others] if unread[False] else [], arms)
