"""The sample is fixed when a study closes.

Those under way can go on, but count only as they stood then.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from survey.models import Answer, Participant, ReminderAddress, Study
from survey.studies.tidy_turns import Row, turns_by_trial
from tutor.models import QueuedMail

ANSWER = ("wave", "task", "condition", "question", "choice", "value", "text")
SAME_TURN = ("wave", "task", "position", "turn", "status", "attempts")


@dataclass(frozen=True)
class Work:
    """One participant's answers and turns. Each row has `after_closing`."""

    answers: list[Row]
    turns: list[Row]

    @property
    def goes_past_closing(self) -> bool:
        return any(row["after_closing"] for row in (*self.answers, *self.turns))


def work_of(people: QuerySet[Participant], closed_at: datetime | None) -> dict[Any, Work]:
    """By participant, in a fixed number of queries."""
    work: dict[Any, Work] = defaultdict(lambda: Work([], []))
    for row in (
        Answer.objects.filter(participant__in=people)
        .order_by("id")
        .values("participant", "created_at", *ANSWER)
    ):
        given_at = row.pop("created_at")
        work[row.pop("participant")].answers.append(
            row | {"after_closing": is_after(given_at, closed_at)}
        )
    for turns in turns_by_trial(people).values():
        for row in turns:
            last_at = row.pop("last_at")
            work[row.pop("participant")].turns.append(
                row | {"after_closing": is_after(last_at, closed_at)}
            )
    return work


def is_after(moment: datetime | None, closed_at: datetime | None) -> bool:
    return bool(moment and closed_at and moment > closed_at)


def keep_sample(study: Study) -> None:
    """Times alone would not do: an answer can be changed later, and a turn tried again."""
    under_way = study.participants.filter(pilot=False, finished_at=None, withdrawn_at=None)
    people = list(under_way.select_for_update())
    work = work_of(under_way, None)
    for person in people:
        person.at_closing = vars(work[person.id]) | {"had_arm": bool(person.arm)}
    Participant.objects.bulk_update(people, ["at_closing"], batch_size=100)


def end_reminders(study: Study) -> None:
    """No wave opens after closing, so the addresses have no further use."""
    ReminderAddress.objects.filter(participant__study=study).delete()
    QueuedMail.objects.filter(recipient__participant__study=study).exclude(address="").delete()


def finished_in_time(person: Participant, closed_at: datetime | None) -> bool:
    return (
        bool(person.finished_at)
        and person.at_closing is None
        and not is_after(person.finished_at, closed_at)
    )


def had_arm(person: Participant) -> bool:
    """At closing. In strata, the arm comes only with the background answers, which can be later."""
    return (person.at_closing or {}).get("had_arm", True)


def then_and_now(person: Participant, work: Work) -> tuple[Work, Work]:
    """Their work at closing, and all of it."""
    if person.at_closing is None:  # they had finished, or the study was closed with no such record
        return Work(_in_time(work.answers), _in_time(work.turns)), work
    # A record from before there were waves names none.
    answers, turns = (
        [{"wave": ""} | row for row in person.at_closing[name]] for name in ("answers", "turns")
    )
    then = Work(answers, turns)
    return then, Work(
        _marked(work.answers, then.answers, ANSWER), _marked(work.turns, then.turns, SAME_TURN)
    )


def _in_time(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not row["after_closing"]]


def _marked(rows: list[Row], then: list[Row], key: tuple[str, ...]) -> list[Row]:
    known = {tuple(row[name] for name in key) for row in then}
    return [row | {"after_closing": tuple(row[name] for name in key) not in known} for row in rows]
