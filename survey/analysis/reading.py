"""Answers from a file: the long table, or a wide export of Qualtrics or Google Forms."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from survey.analysis.arms import Arms
from survey.analysis.reading_columns import SCORED
from survey.analysis.reading_labels import (
    AGREEMENT,
    BLANKS,
    RATINGS,
    SKIP,
    known_labels,
    label_key,
    meanings_for,
    rating_in,
)
from survey.analysis.reading_layouts import Entry, Reading, entries_in
from survey.analysis.reading_responses import of_rows
from tutor.lib.tables import BadTable, fold, listed

if TYPE_CHECKING:
    import pandas as pd

UNSCORED = {"Q1", "Q2", "Q23", "Q26"}
MAY_BE_CODES = (
    "The numbers were read as ratings of each row's tutor. If they are codes for tutors, say what "
    "each means with --choice, or delete the column that names the tutor."
)


class UnknownChoices(BadTable):
    """Only the researcher knows which tutor "System A" was.

    `labels` gives the first row of each.
    """

    def __init__(self, labels: dict[str, int], arms: Arms) -> None:
        self.labels = labels
        named = ", ".join(f"“{label[:60]}” (row {row})" for label, row in list(labels.items())[:10])
        more = f" and {len(labels) - 10} more" if len(labels) > 10 else ""
        super().__init__(
            f"Unknown choice: {named}{more}. Say which of {', '.join(meanings_for(arms))} "
            "each one means, or which rating."
        )


def read_answers(
    data: bytes, choices: dict[str, str] | None = None, arms: Arms = ()
) -> "pd.DataFrame":
    """One answer a row: participant, task, question, then `choice`, or `condition` and `value` for
    ratings.

    `choices` says what the file's own labels mean. `attrs["simulated"]` is true if the file says
    so. `attrs["notices"]` names the answers that were left out, and `attrs["asides"]` the rest of
    the file. With no `arms`, they are those that the file lists, or else the paper's.
    """
    return answers_of(read_entries(data, arms), choices)


def read_entries(data: bytes, arms: Arms = ()) -> Reading:
    """The answers that count, still with the file's own labels.

    No comment or personal column gets past this.
    """
    entries, notices, asides, arms = entries_in(data, arms)
    known = known_labels(arms)
    own_aspects = any(entry.aspect for entry in entries)
    if not any(entry.aspect or entry.primary or entry.question in SCORED for entry in entries):
        advice = "Name the questions Q3 to Q27, or add `aspect`."
        raise BadTable(" ".join(["The file has no answer to a scored question.", advice, *notices]))
    kept = []
    unscored: dict[str, None] = {}
    for entry in entries:
        if _counts(entry, own_aspects, known):
            kept.append(entry)
        else:
            unscored[entry.question] = None
    if unscored:
        notices.append(
            f"Answers to questions that are not scored were left out: {listed(unscored)}."
        )
    return Reading(kept, notices, asides, arms)


def answers_of(reading: Reading, choices: dict[str, str] | None) -> "pd.DataFrame":
    arms, notices = reading.arms, list(reading.notices)
    known = _known(choices or {}, arms)
    entries = _with_ratings(reading.entries, known, notices, arms)
    _check_known(entries, known, arms)
    meant = [
        entry._replace(label=known[label_key(entry.label)])
        for entry in entries
        if SKIP not in (known[label_key(entry.label)], known.get(label_key(entry.value)))
    ]
    kept = _once_each(meant, known, notices, arms)
    if not kept:
        raise BadTable("Every answer in the file is skipped, so there is nothing to count.")
    if (ratings := [entry.question for entry in kept if entry.value]) and len(ratings) < len(kept):
        notices.append(
            "The file holds both choices and ratings. The ratings were left out: "
            f"{listed(dict.fromkeys(ratings))}. Analyze them in a file of their own."
        )
    answers = _frame(kept)
    answers.attrs |= {"notices": notices, "asides": reading.asides, "arms": list(arms)}
    return answers


def _counts(entry: Entry, own_aspects: bool, known: dict[str, str]) -> bool:
    if entry.aspect or (not own_aspects and entry.question in SCORED):
        return True
    # Some other question, whose answers may be anything.
    fits = rating_in(entry.value or (entry.tutor and entry.label)) or (
        not entry.value and fold(entry.label) in known
    )
    return bool(fits) and entry.question not in UNSCORED


def _known(choices: dict[str, str], arms: Arms) -> dict[str, str]:
    plain = known_labels(arms)
    known = dict(plain)
    for label, meaning in choices.items():
        if fold(meaning) not in (*plain, *RATINGS):
            raise BadTable(
                f"“{label}” cannot mean “{meaning}”. Choose one of "
                f"{', '.join(meanings_for(arms))}, or a rating from 1 to 5."
            )
        known[label_key(label)] = plain.get(fold(meaning), fold(meaning))
    return known


def _with_ratings(
    entries: list[Entry], known: dict[str, str], notices: list[str], arms: Arms
) -> list[Entry]:
    """In a wide file, only what a cell holds can say whether it is a choice or a rating."""
    cells = {entry.label: label_key(entry.label) for entry in entries if not entry.value}
    tutors = {label_key(entry.tutor) for entry in entries if entry.tutor}
    # A number that was explained is a code for a choice, unless it is the code of a row's tutor.
    coded = any(
        key[:1].isdigit() and known.get(key) in (*arms, "tie") for key in {*cells.values()} - tutors
    )
    numbers = {cell for cell, key in cells.items() if key[:1].isdigit() and tutors and not coded}
    worded = {
        cell
        for cell, key in cells.items()
        if known.get(key) in RATINGS or (key not in known and key in AGREEMENT)
    }
    worded |= {
        cell
        for cell, key in cells.items()
        if tutors and not coded and key not in known and rating_in(cell)
    }
    if 0 < len(numbers) < len(RATINGS) and all(cells[cell].isdigit() for cell in numbers):
        notices.append(MAY_BE_CODES)
    _check_scale({label_key(entry.value or entry.label) for entry in entries} - known.keys())
    ratings = numbers | worded
    return [
        _as_rating(entry) if not entry.value and entry.label in ratings else entry
        for entry in entries
    ]


def _check_scale(keys: set[str]) -> None:
    if {"agree", "disagree"} & keys and {"somewhatagree", "somewhatdisagree"} & keys:
        raise BadTable(
            "The ratings have more than five steps, since they hold both “agree” and “somewhat "
            "agree”, or the like. Write them as numbers from 1 to 5."
        )


def _as_rating(entry: Entry) -> Entry:
    if entry.tutor.casefold() in BLANKS:
        raise BadTable(
            f"Row {entry.row} has the rating “{entry.label[:60]}”, but does not say which tutor it "
            "rates. Name the tutor in a column called “condition”."
        )
    return entry._replace(label=entry.tutor, value=entry.label)


def _check_known(entries: list[Entry], known: dict[str, str], arms: Arms) -> None:
    first_rows = {entry.label: entry.row for entry in reversed(entries)}
    unknown: dict[str, tuple[str, int]] = {}
    for label, row in sorted(first_rows.items(), key=lambda pair: (pair[1], pair[0])):
        if label_key(label) not in known:
            unknown.setdefault(label_key(label), (label, row))
    if unknown:
        raise UnknownChoices(dict(unknown.values()), arms)


def _once_each(
    entries: Iterable[Entry], known: dict[str, str], notices: list[str], arms: Arms
) -> list[Entry]:
    seen: dict[tuple[str, ...], Entry] = {}
    repeats = set()
    for entry in entries:
        if entry.value:
            entry = _checked_rating(entry, known, arms)
        first = seen.setdefault(
            (entry.participant, entry.task, entry.question, entry.value and entry.label), entry
        )
        if (first.label, first.value) != (entry.label, entry.value):
            raise BadTable(
                f"Row {entry.row} conflicts with row {first.row}: one participant answers "
                f"{entry.question} of the same task with both “{first.value or first.label}” and "
                f"“{entry.value or entry.label}”. Delete one of them."
            )
        if first is not entry:
            repeats.add(entry.row)
    if repeats:
        notices.append(
            of_rows("Answers that repeat an earlier one, and count once", sorted(repeats))
        )
    return list(seen.values())


def _checked_rating(entry: Entry, known: dict[str, str], arms: Arms) -> Entry:
    said = known.get(label_key(entry.value), "")
    if not (rating := said if said in RATINGS else rating_in(entry.value)):
        raise BadTable(
            f"Row {entry.row} has the rating “{entry.value[:60]}”. Use a whole number from 1 to 5."
        )
    if entry.label not in arms:
        raise BadTable(
            f"Row {entry.row} rates “{entry.label}”. A rating is of one of {', '.join(arms)}."
        )
    return entry._replace(value=rating)


def _frame(entries: list[Entry]) -> "pd.DataFrame":
    import pandas as pd

    choices = [entry for entry in entries if not entry.value]
    table = pd.DataFrame(choices or entries, columns=Entry._fields)
    columns = [
        "participant",
        "task",
        "question",
        *(["choice"] if choices else ["condition", "value"]),
    ]
    if table["aspect"].ne("").any():
        columns += ["aspect", "sub_dimension"]
    answers = table.rename(columns={"label": columns[3]})[columns]
    if not choices:
        answers = answers.astype({"value": int})
    answers.attrs["simulated"] = bool(table["simulated"].any())
    answers.attrs["primary"] = sorted({entry.question for entry in entries if entry.primary})
    return answers
