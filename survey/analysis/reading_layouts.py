"""Where each kind of file keeps its answers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from survey.analysis.questionnaire import PAPER
from tutor.tables import BadTable, Row, Table, fold, read_table

SCORED = {question for questions in PAPER.aspects.values() for question in questions}
WANTED = "the columns participant, task, question and choice, or a column for each question (Q3, Q4…)"
PARTICIPANT = ("participant", "participant id", "response id", "respondent", "respondent id")
# "Q3", "2_Q3" in a Qualtrics loop, "Q3. Which tutor…" or "3. Which tutor…"
QUESTION = re.compile(
    r"(?:(?P<task>\d{1,3}(?= )|[\w-]+?(?=_))[ _])?(?:Q ?(?P<q>\d{1,4})(?:$|[\s.:)–-])|(?P<n>\d{1,4})[.)]\s)",
    re.IGNORECASE,
)
NOT_REAL = {"surveypreview", "surveytest", "spam", "previewspam", "offlinesurveypreview", "1", "2", "8", "9", "17"}
SECOND_HEADER = {"responseid", "responsetype", "startdate"}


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


def entries_in(data: bytes) -> list[Entry]:
    table = read_table(data, lambda cells: _is_long(cells) or _is_wide(cells), wanted=WANTED, sheet="answers")
    return list(_long(table) if _is_long(table.header) else _wide(table))


def _is_long(header: list[str]) -> bool:
    names = {fold(cell) for cell in header}
    return "question" in names and ("choice" in names or {"condition", "value"} <= names)


def _is_wide(header: list[str]) -> bool:
    return sum(bool(QUESTION.match(cell)) for cell in header) >= 2


def _long(table: Table) -> Iterator[Entry]:
    if (who := table.find(*PARTICIPANT, "id")) is None:
        raise BadTable("The table has no column called “participant”. Add one that says who gave each answer.")
    names = ("task", "question", "choice", "condition", "value", "aspect", "sub_dimension", "simulated", "primary")
    places = [who, *(table.find(name) for name in names)]
    spellings: dict[str, str] = {}
    for row in table.rows:
        person, task, question, choice, condition, value, aspect, part, *marks = (
            "" if place is None else row.cells[place] for place in places
        )
        choice, value, aspect, part = ("" if cell == "NA" else cell for cell in (choice, value, aspect, part))  # R's
        if not (choice or value):
            continue
        needed = {"participant": person, "question": question, "condition": choice or condition}
        if missing := next((name for name, cell in needed.items() if not cell), None):
            raise BadTable(f"Row {row.number} has an answer but no {missing}. Fill it in, or delete the row.")
        person = spellings.setdefault(_key(person), person)
        label, value = (choice, "") if choice else (condition, value)
        simulated, primary = (mark.casefold() in ("true", "1", "yes") for mark in marks)
        yield Entry(row.number, person, _key(task), _question(question), label, value, aspect, part, simulated, primary)


def _key(name: str) -> str:
    """The same however it was typed, or one person or task would count as two."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _question(text: str) -> str:
    found = re.fullmatch(r"(?:q ?)?(\d{1,4})(?:\.0|[.:)]\s.*)?", _key(text))
    return f"Q{int(found[1])}" if found else text.upper() if re.fullmatch(r"r\d+", text) else text


def _wide(table: Table) -> Iterator[Entry]:
    columns = _question_columns(table.header)
    labels, rows = _below_the_headers(table)
    tasks = _task_names(columns, labels)
    who, task_column, condition = table.find(*PARTICIPANT), table.find("task"), table.find("condition")
    responses = _real(table, rows)
    for number, row in enumerate(responses, 1):
        person = row.cells[who] if who is not None and row.cells[who] else f"#{number:06}"
        for place, (task, question) in columns.items():
            task = tasks[task] if task_column is None else _key(row.cells[task_column])
            cell = row.cells[place]
            if condition is not None and cell[:1].isdigit():  # one tutor each, so these are ratings
                yield Entry(row.number, person, task, question, row.cells[condition], cell)
            elif cell:
                yield Entry(row.number, person, task, question, cell)


def _question_columns(header: list[str]) -> dict[int, tuple[str, str]]:
    """Each column's task and question. Where no loop number says, a question's second column is the second task's."""
    columns = {}
    seen: Counter[str] = Counter()
    for place, title in enumerate(header):
        if found := QUESTION.match(title):
            question = f"Q{int(found['q'] or found['n'])}"
            if re.match(r"\d", title[found.end() :]) and title[found.end() - 1] == "." and not seen[question]:
                raise BadTable(f"The column “{title[:60]}” is numbered by block. Name the questions Q3, Q4 and so on.")
            seen[question] += not found["task"]
            columns[place] = (found["task"] or str(seen[question])).casefold(), question
    _check_repeats(seen)
    if any(count > 1 for question, count in seen.items() if question in SCORED):
        _check_order([column for column in columns.values() if column[1] in SCORED])
    return columns


def _check_repeats(seen: Counter[str]) -> None:
    scored = {question: count for question, count in seen.items() if count and question in SCORED}
    if rare := next((question for question, count in scored.items() if count < max(scored.values())), None):
        raise BadTable(
            f"{rare} has fewer columns than other questions, so its task cannot be told. "
            f"Put the task's number before its name, as in 2_{rare}."
        )


def _check_order(columns: list[tuple[str, str]]) -> None:
    """A form goes task by task, or question by question. In any other order, somebody has moved the columns."""
    if all(len(list(groupby(names))) > len(set(names)) for names in zip(*columns, strict=True)):
        raise BadTable(
            "The repeated questions are out of order, so their tasks cannot be told. "
            "Put the task's number before each name, as in 2_Q3."
        )


def _below_the_headers(table: Table) -> tuple[list[str], list[Row]]:
    """Qualtrics adds a row of the questions' texts and, in newer exports, one of its own IDs."""
    top = [row for row in table.rows[:2] if _is_qualtrics_header(row)]
    texts = next((row.cells for row in top if not any("importid" in fold(cell) for cell in row.cells)), [])
    repeated = [row.cells for row in top]
    return texts, [row for row in table.rows if row.cells not in repeated]


def _is_qualtrics_header(row: Row) -> bool:
    names = [fold(cell) for cell in row.cells]
    questions = sum(cell.endswith("?") for cell in row.cells)
    return any(name in SECOND_HEADER or name.startswith("importid") for name in names) or questions > len(names) / 2


def _task_names(columns: dict[int, tuple[str, str]], texts: list[str]) -> dict[str, str]:
    """A loop's name stands before each of its questions: "anecdote - Which tutor…"."""
    found: dict[str, set[str]] = {}
    for place, (task, question) in columns.items():
        names = found.setdefault(task, set())
        if texts and question in SCORED:
            names.add(texts[place].partition(" - ")[0].casefold() if " - " in texts[place] else task)
    named = {task: names.pop() if len(names) == 1 else task for task, names in found.items()}
    return named if len(set(named.values())) == len(named) else {task: task for task in found}


def _real(table: Table, rows: list[Row]) -> list[Row]:
    """Without previews, and without a row that was pasted twice: only a time or an ID can show that it was."""
    if (status := table.find("status")) is not None:
        rows = [row for row in rows if fold(row.cells[status]) not in NOT_REAL]
    if (channel := table.find("distribution channel")) is not None:
        rows = [row for row in rows if fold(row.cells[channel]) not in ("preview", "test")]
    if table.find("timestamp") is None:
        return rows
    first: dict[tuple[str, ...], Row] = {}
    return [row for row in rows if first.setdefault(tuple(row.cells), row) is row]
