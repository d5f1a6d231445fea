"""Answers from a file: the long table, or a wide export of Qualtrics or Google Forms."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from survey.analysis.reading_layouts import SCORED, Entry, entries_in
from tutor.pipeline.terms import CONDITIONS
from tutor.tables import BadTable, fold

if TYPE_CHECKING:
    import pandas as pd

SKIP = "skip"
MEANINGS = (*CONDITIONS, "tie", SKIP)
KNOWN = {fold(name): name for name in MEANINGS} | {"nodifference": "tie"}
BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "-", "-99"}  # as R, Excel, pandas and Qualtrics write "no answer"
UNSCORED = {"Q1", "Q2", "Q23", "Q26"}


class UnknownChoices(BadTable):
    """Only the researcher knows which tutor "System A" was. `labels` gives the first row of each."""

    def __init__(self, labels: dict[str, int]) -> None:
        self.labels = labels
        named = ", ".join(f"“{label[:60]}” (row {row})" for label, row in list(labels.items())[:10])
        more = f" and {len(labels) - 10} more" if len(labels) > 10 else ""
        super().__init__(f"Unknown choice: {named}{more}. Say which of {', '.join(MEANINGS)} each one means.")


def read_answers(data: bytes, choices: dict[str, str] | None = None) -> "pd.DataFrame":
    """One answer a row: participant, task, question, then `choice`, or `condition` and `value` for ratings.

    `choices` says what the file's own labels mean. `attrs["simulated"]` is true if the file says so.
    """
    return answers_of(read_entries(data), choices)


def read_entries(data: bytes) -> list[Entry]:
    """The answers that count, still with the file's own labels. No comment or personal column gets past this."""
    entries = [entry for entry in entries_in(data) if entry.label.casefold() not in BLANKS]
    own_aspects = any(entry.aspect for entry in entries)
    if not any(entry.aspect or entry.primary or entry.question in SCORED for entry in entries):
        raise BadTable("The file has no answer to a scored question. Name the questions Q3 to Q27, or add `aspect`.")
    return [entry for entry in entries if _counts(entry, own_aspects)]


def answers_of(entries: list[Entry], choices: dict[str, str] | None) -> "pd.DataFrame":
    meanings = _meanings({entry.label: entry.row for entry in reversed(entries)}, choices or {})
    kept = _once_each(entry._replace(label=meanings[entry.label]) for entry in entries if meanings[entry.label] != SKIP)
    if not kept:
        raise BadTable("Every answer in the file is skipped, so there is nothing to count.")
    return _frame(kept)


def _counts(entry: Entry, own_aspects: bool) -> bool:
    if entry.aspect or (not own_aspects and entry.question in SCORED):
        return True
    # Some other question, whose answers may be anything.
    fits = _rating(entry.value) if entry.value else fold(entry.label) in KNOWN
    return bool(fits) and entry.question not in UNSCORED


def _meanings(first_rows: dict[str, int], choices: dict[str, str]) -> dict[str, str]:
    known = dict(KNOWN)
    for label, meaning in choices.items():
        if fold(meaning) not in KNOWN:
            raise BadTable(f"“{label}” cannot mean “{meaning}”. Choose one of {', '.join(MEANINGS)}.")
        known[fold(label)] = KNOWN[fold(meaning)]
    unknown: dict[str, tuple[str, int]] = {}
    for label, row in sorted(first_rows.items(), key=lambda pair: (pair[1], pair[0])):
        if fold(label) not in known:
            unknown.setdefault(fold(label), (label, row))
    if unknown:
        raise UnknownChoices(dict(unknown.values()))
    return {label: known[fold(label)] for label in first_rows}


def _once_each(entries: Iterable[Entry]) -> list[Entry]:
    seen: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        if entry.value:
            entry = _checked_rating(entry)
        first = seen.setdefault((entry.participant, entry.task, entry.question, entry.value and entry.label), entry)
        if (first.label, first.value) != (entry.label, entry.value):
            raise BadTable(
                f"Row {entry.row} conflicts with row {first.row}: one participant answers {entry.question} of the same "
                f"task with both “{first.value or first.label}” and “{entry.value or entry.label}”. Delete one of them."
            )
    return list(seen.values())


def _rating(text: str) -> str:
    found = re.fullmatch(r"([1-5])(?:[.,]0+)?(?:\s*[-–=:(]\s*[^\W\d].*)?", text)  # 4, 4.0 or "4 - Agree"
    return found[1] if found else ""


def _checked_rating(entry: Entry) -> Entry:
    if not _rating(entry.value):
        raise BadTable(f"Row {entry.row} has the rating “{entry.value[:60]}”. Use a whole number from 1 to 5.")
    if entry.label not in CONDITIONS:
        raise BadTable(f"Row {entry.row} rates “{entry.label}”. A rating is of one of {', '.join(CONDITIONS)}.")
    return entry._replace(value=_rating(entry.value))


def _frame(entries: list[Entry]) -> "pd.DataFrame":
    import pandas as pd

    choices = [entry for entry in entries if not entry.value]
    table = pd.DataFrame(choices or entries, columns=Entry._fields)
    columns = ["participant", "task", "question", *(["choice"] if choices else ["condition", "value"])]
    if table["aspect"].ne("").any():
        columns += ["aspect", "sub_dimension"]
    answers = table.rename(columns={"label": columns[3]})[columns]
    if not choices:
        answers = answers.astype({"value": int})
    answers.attrs["simulated"] = bool(table["simulated"].any())
    answers.attrs["primary"] = sorted({entry.question for entry in entries if entry.primary})
    return answers
