"""Which question and task each column of a wide export holds."""

import re
from collections import Counter, defaultdict
from itertools import groupby
from typing import NamedTuple

from survey.analysis.questionnaire import PAPER
from tutor.lib.tables import BadTable

SCORED = {question for questions in PAPER.aspects.values() for question in questions}
# "Q3", "2_Q3" in a Qualtrics loop, "Q3. Which tutor…" or "3. Which tutor…"
QUESTION = re.compile(
    r"(?:(?P<task>\d{1,3}(?= )|[\w-]+?(?=_))[ _])?(?:Q"
    r" ?(?P<q>\d{1,4})(?:$|[\s.:)–-])|(?P<n>\d{1,4})[.)]\s)",
    re.IGNORECASE,
)
MATRIX = re.compile(
    r"(?:(?P<task>\d{1,3})[ _])?Q ?(?P<q>\d{1,4})(?:#1)?[ _(]+(?P<row>\d{1,3})\)?", re.IGNORECASE
)
GRID_ROW = re.compile(r"\[([^\[\]]+)\](?:\.\d+)?$")  # "Which tutor was better? [Q6. It taught me]"


class Column(NamedTuple):
    task: str
    question: str
    row: str = ""  # its row in a matrix or grid, which may name the tutor that is rated


def names_a_question(title: str) -> bool:
    return _column(title, "") is not None


def question_columns(header: list[str], texts: list[str], rated: set[int]) -> dict[int, Column]:
    """Where no loop number says, a question's second column is the second task's.

    `rated` columns hold ratings.
    """
    asked = {
        index: one for index, title in enumerate(header) if (one := _column(title, texts[index]))
    }
    _check_blocks(header, asked)
    tutors = _rows_that_are_tutors(asked, rated)
    asked = _matrices_told_apart({p: one for p, one in asked.items() if p not in tutors})
    seen: Counter[tuple[str, str]] = Counter()
    columns = {}
    for index, one in sorted((asked | tutors).items()):
        key = one.question, one.row if index in tutors else ""
        seen[key] += not one.task
        columns[index] = Column((one.task or str(seen[key])).casefold(), *key)
    repeats = {
        question: count for (question, _), count in seen.items() if count and question in SCORED
    }
    _check_repeats(repeats)
    if any(count > 1 for count in repeats.values()):
        _check_order([column[:2] for column in columns.values() if column.question in SCORED])
    worded = [
        "" if MATRIX.fullmatch(title) else text for title, text in zip(header, texts, strict=True)
    ]
    tasks = _task_names(columns, worded)
    return {index: column._replace(task=tasks[column.task]) for index, column in columns.items()}


def _column(title: str, text: str) -> Column | None:
    if matrix := MATRIX.fullmatch(title):
        row = text.rpartition(" - ")[2] if " - " in text else matrix["row"]
        outer, task = f"Q{int(matrix['q'])}", matrix["task"]
    else:
        row = grid[1].strip() if (grid := GRID_ROW.search(title)) else ""
        match = QUESTION.match(title)
        outer, task = (_number(match), match["task"]) if match else ("", "")
    # Each row is a question of its own.
    if (inner := QUESTION.match(row)) and (inner["q"] or not outer):
        return Column(task or inner["task"] or "", _number(inner))
    return Column(task or "", outer, row) if outer else None


def _number(match: re.Match[str]) -> str:
    return f"Q{int(match['q'] or match['n'])}"


def _rows_that_are_tutors(columns: dict[int, Column], rated: set[int]) -> dict[int, Column]:
    """Ratings in a grid of several rows, when no column says whose they are."""
    rows: dict[str, set[str]] = defaultdict(set)
    for index in rated & columns.keys():
        rows[columns[index].question].add(columns[index].row)
    return {index: one for index, one in columns.items() if one.row and len(rows[one.question]) > 1}


def _matrices_told_apart(columns: dict[int, Column]) -> dict[int, Column]:
    """A matrix's rows are tasks if every scored question has the same ones.

    Otherwise they are left unread.
    """
    rows: dict[str, set[str]] = defaultdict(set)
    for one in columns.values():
        rows[one.question].add(one.row)
    scored = [frozenset(each) for question, each in rows.items() if question in SCORED]
    if len(scored) > 1 and len(set(scored)) == 1:
        return {
            index: (
                one._replace(task=f"{one.task} {one.row}".strip())
                if len(rows[one.question]) > 1
                else one
            )
            for index, one in columns.items()
        }
    return {
        index: one for index, one in columns.items() if not one.row or len(rows[one.question]) == 1
    }


def _check_blocks(header: list[str], columns: dict[int, Column]) -> None:
    """After "Q3", "Q3.1" is pandas' name for its second column."""
    seen = set()
    for index, one in columns.items():
        if (
            re.match(r"(?:[\w-]+[ _])?Q ?\d+\.\d", header[index], re.IGNORECASE)
            and one.question not in seen
        ):
            raise BadTable(
                f"The column “{header[index][:60]}” is numbered by block. Name the questions Q3, "
                "Q4 and so on."
            )
        seen.add(one.question)


def _check_repeats(repeats: dict[str, int]) -> None:
    if rare := next(
        (question for question, count in repeats.items() if count < max(repeats.values())), None
    ):
        raise BadTable(
            f"{rare} has fewer columns than other questions, so its task cannot be told. "
            f"Put the task's number before its name, as in 2_{rare}."
        )


def _check_order(columns: list[tuple[str, str]]) -> None:
    """A form goes task by task, or question by question.

    In any other order, somebody has moved the columns.
    """
    if all(len(list(groupby(names))) > len(set(names)) for names in zip(*columns, strict=True)):
        raise BadTable(
            "The repeated questions are out of order, so their tasks cannot be told. "
            "Put the task's number before each name, as in 2_Q3."
        )


def _task_names(columns: dict[int, Column], texts: list[str]) -> dict[str, str]:
    """A loop's name stands before each of its questions: "anecdote - Which tutor…"."""
    names_by_task: dict[str, set[str]] = {}
    for index, (task, question, _) in columns.items():
        names = names_by_task.setdefault(task, set())
        if question in SCORED:
            names.add(
                texts[index].partition(" - ")[0].casefold() if " - " in texts[index] else task
            )
    named = {
        task: names.pop() if len(names) == 1 else task for task, names in names_by_task.items()
    }
    return (
        named if len(set(named.values())) == len(named) else {task: task for task in names_by_task}
    )
