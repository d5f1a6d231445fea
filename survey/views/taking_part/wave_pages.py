"""What a participant is told of their waves, which their pages call parts."""

from datetime import datetime
from typing import Any

from django.utils import timezone

from survey.design import Design
from survey.models import Participant
from survey.taking_part import progress, reminders, waves
from survey.taking_part.waves import Standing, State
from survey.views.taking_part.forms import ReminderForm
from tutor.for_studies import times

STATES = {
    State.WAITING: "Not open yet",
    State.DUE: "Open now",
    State.UNDER_WAY: "Started",
    State.FINISHED: "Finished",
    State.UNFINISHED: "Not finished",
    State.MISSED: "Missed",
    State.CANCELLED: "Cancelled",
}


def parts_of(participant: Participant) -> list[dict[str, Any]]:
    design = participant.version.design
    return [_part(design, standing) for standing in waves.schedule_of(participant)]


def before_a_wave(participant: Participant, key: str) -> dict[str, Any]:
    parts = parts_of(participant)
    index = [wave.key for wave in participant.version.design.waves].index(key)
    part, previous = parts[index], parts[index - 1] if index else None
    # Somebody who comes from Prolific for the next wave must not hand in the last one's code.
    is_between = has_just_finished(participant) or not part["is_open"]
    return {
        "parts": parts,
        "part": part,
        "previous": previous,
        "shows_code": is_between and previous and previous["is_finished"],
        "address": reminders.address_of(participant),
        "reminder_form": ReminderForm() if reminders.can_be_asked_for(participant) else None,
    }


def has_just_finished(participant: Participant) -> bool:
    sitting = waves.latest_sitting(participant)
    finished_at = sitting.finished_at if sitting else None
    return finished_at is not None and timezone.now() < finished_at + waves.AWAY


def _part(design: Design, standing: Standing) -> dict[str, Any]:
    def shown(moment: datetime | None) -> str:
        return times.shown(moment, design.zone) if moment and not standing.is_over else ""

    opens_at, has_opened = standing.span.opens_at, standing.span.has_opened(timezone.now())
    return {
        "wave": standing.wave,
        "state": STATES[standing.state],
        "is_open": standing.state == State.DUE,
        "is_finished": standing.state == State.FINISHED,
        "is_missed": standing.state in (State.MISSED, State.UNFINISHED),
        "is_waiting": standing.state == State.WAITING,
        "opens_at": opens_at,
        "opens": "" if has_opened else shown(opens_at),
        "closes": shown(standing.span.closes_at),
        "code": progress.code_of_sitting(standing.sitting),
    }
