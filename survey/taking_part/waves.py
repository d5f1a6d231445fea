"""When each wave is open for a participant, and where they stand in it. Nothing here writes."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from django.utils import timezone

from survey.design import Design, Wave
from survey.models import Participant, Sitting

AWAY = timedelta(hours=1)  # somebody who was seen since then may still be at work


class State(StrEnum):
    WAITING = "waiting"  # for its window, or for an earlier wave
    DUE = "due"
    UNDER_WAY = "under way"
    FINISHED = "finished"
    UNFINISHED = "unfinished"  # begun, and overtaken by a later wave
    MISSED = "missed"
    CANCELLED = "cancelled"  # the study closed before they began it


AHEAD = (State.WAITING, State.DUE)


class Span(NamedTuple):
    opens_at: datetime | None  # None until the wave that it counts from has ended
    closes_at: datetime | None

    def has_opened(self, now: datetime) -> bool:
        return self.opens_at is not None and self.opens_at <= now

    def has_closed(self, now: datetime) -> bool:
        return self.closes_at is not None and self.closes_at <= now


@dataclass(frozen=True)
class Standing:
    wave: Wave
    span: Span
    state: State
    sitting: Sitting | None

    @property
    def is_over(self) -> bool:
        return self.state not in (*AHEAD, State.UNDER_WAY)


def span_of(design: Design, wave: Wave, start: datetime, previous_end: datetime | None) -> Span:
    """A wave's window, for somebody who consented at `start`."""
    window = wave.window
    if window.counted_from == "dates":
        return Span(design.moment(window.opens_at), design.moment(window.closes_at))
    origin = start if window.counted_from == "start" else previous_end
    if origin is None:
        return Span(None, None)
    opens_at = origin + timedelta(days=window.after_days)
    return Span(opens_at, opens_at + timedelta(days=window.open_days) if window.open_days else None)


def spans_in_class(design: Design, start: datetime) -> dict[str, Span]:
    """A class has one clock, so a wave counts from the last one's closing, or else its opening."""
    spans, previous_end = {}, start
    for wave in design.waves:
        span = spans[wave.key] = span_of(design, wave, start, previous_end)
        previous_end = max(span.closes_at or span.opens_at or start, start)
    return spans


def is_too_late_to_join(design: Design) -> bool:
    if not design.waves or design.waves[-1].window.counted_from != "dates":
        return False
    return design.moment(design.waves[-1].window.closes_at) <= timezone.now()


def schedule_of(participant: Participant) -> list[Standing]:
    """Each wave in order. It is empty in a study of one pass, before consent and after withdrawal.

    For many people, prefetch `version` and `sittings`.
    """
    waves = participant.version.design.waves
    if not waves or not participant.consented_at or participant.withdrawn_at:
        return []
    now = participant.study.closed_at or timezone.now()  # no window opens or closes after that
    sittings = {sitting.wave: sitting for sitting in participant.sittings.all()}
    spans = _spans(participant, participant.consented_at, sittings, now)
    schedule: list[Standing] = []
    for index, (wave, span) in enumerate(zip(waves, spans, strict=True)):
        if sitting := sittings.get(wave.key):
            next_has_opened = any(later.has_opened(now) for later in spans[index + 1 :])
            # One that began after its window was granted by a researcher, and stays open.
            ran_over = span.has_closed(now) and not span.has_closed(sitting.started_at)
            is_overtaken = ran_over and next_has_opened and is_away(participant, now)
            state = _of_sitting(sitting, is_overtaken)
        elif span.has_closed(now):
            state = State.MISSED
        elif participant.study.closed_at:
            state = State.CANCELLED
        else:
            is_next = all(earlier.is_over for earlier in schedule)
            state = State.DUE if is_next and span.has_opened(now) else State.WAITING
        schedule.append(Standing(wave, span, state, sitting))
    return schedule


def next_in(schedule: list[Standing]) -> Standing | None:
    """The wave that they are in, can begin or wait for. None once all are over."""
    return next((standing for standing in schedule if not standing.is_over), None)


def latest_sitting(participant: Participant) -> Sitting | None:
    sittings = list(participant.sittings.all()) if participant.version.design.waves else []
    return sittings[-1] if sittings else None


def is_away(participant: Participant, now: datetime) -> bool:
    return participant.last_seen_at + AWAY <= now


def _spans(
    participant: Participant, start: datetime, sittings: dict[str, Sitting], now: datetime
) -> list[Span]:
    design = participant.version.design
    if participant.pilot:  # so that a study of months can be tried in an afternoon
        return [Span(start, None) for _ in design.waves]
    if participant.cluster and (first_day := participant.study.first_days.get(participant.cluster)):
        return list(spans_in_class(design, first_day).values())
    spans = []
    previous_end: datetime | None = start
    for wave in design.waves:
        span, sitting = span_of(design, wave, start, previous_end), sittings.get(wave.key)
        spans.append(span)
        if sitting and sitting.finished_at:
            previous_end = sitting.finished_at
        elif span.closes_at and span.has_closed(now):
            previous_end = max(span.closes_at, start)
        else:
            previous_end = None
    return spans


def _of_sitting(sitting: Sitting, is_overtaken: bool) -> State:
    if sitting.finished_at:
        return State.FINISHED
    return State.UNFINISHED if sitting.left_at or is_overtaken else State.UNDER_WAY
