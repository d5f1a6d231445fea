"""What a design's waves must satisfy. Each rule gives a path and a message."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from django.core.exceptions import ValidationError

from survey.design import Design, Wave
from tutor.for_studies import times

Problems = Iterator[tuple[str, str]]
MOMENT = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d", re.ASCII)
FIXED_ONCE_OPEN = ("waves.*.tasks", "waves.*.tutor", "waves.*.minutes")
ONLY_BETWEEN = (
    "Waves need the layout “Between subjects”, since what a person learns in one arm would carry "
    "into the tests of the others. Choose it under Basics, or do without waves."
)


def problems_with_waves(design: Design) -> Problems:
    if not design.waves:
        return
    if design.layout != "between":
        yield "layout", ONLY_BETWEEN
    if design.unaided:
        yield "unaided.prompt", "With waves, make it a task of a wave with no tutor. Empty it here."
    if design.completion_code:
        yield "completion_code", "With waves, each wave has its own code. Empty it under Basics."
    for position, wave in enumerate(design.waves):
        for field, problem in _of_wave(wave, design.waves[:position]):
            yield f"waves.{wave.key}.{field}", problem
    yield from _of_prompts(design)
    if design.time_zone in dict(times.zone_choices()):
        yield from list(_of_windows(design)) or _of_overlaps(design)


def unready_waves(design: Design) -> Problems:
    """Waves are added one at a time, so these stop only a pilot, the opening or a new version."""
    if not design.waves:
        return
    for task in design.tasks:
        if not design.waves_with(task):
            yield f"tasks.{task.key}", f"“{task.title}” is in no wave. Add it to one, or remove it."
    if not any(wave.tutor and wave.tasks for wave in design.waves):
        yield "waves", "None has a task with the tutor on, so the arms would not differ."
    prompts = Counter(prompt for task in design.tasks for prompt in task.prompts)
    for task in design.tasks:
        if any(prompts[prompt] > 1 for prompt in task.prompts):
            yield (
                f"tasks.{task.key}",
                "One of its prompts is there twice, or is in another task too. Reword it, so "
                "that nobody writes on a prompt twice.",
            )


def _of_wave(wave: Wave, earlier: list[Wave]) -> Problems:
    if wave.title.casefold() in (other.title.casefold() for other in earlier):
        yield "title", "Another wave has this title."
    if wave.minutes and wave.tutor:
        yield "minutes", "Only a wave with no tutor can be timed, since some tutors are slower."
    if not re.fullmatch(r"[\w-]*", wave.completion_code, re.ASCII):
        yield "completion_code", "Give only the code, such as C1A2B3C4, and not a link."
    elif wave.completion_code and any(
        other.completion_code == wave.completion_code for other in earlier
    ):
        yield "completion_code", "Another wave has this code, so one sitting could be paid twice."


def _of_prompts(design: Design) -> Problems:
    for task in design.tasks:
        if len(waves := design.waves_with(task)) > len(task.prompts):
            yield (
                f"waves.{waves[-1].key}.tasks",
                f"“{task.title}” is in {len(waves)} waves and has {len(task.prompts)} prompts. It "
                "needs one for each, so that nobody writes on a prompt twice. Add one under "
                "Tasks, or use another task.",
            )


def _of_windows(design: Design) -> Problems:
    for wave in design.waves:
        is_dated = wave.window.counted_from == "dates"
        problems = _of_dates(design, wave) if is_dated else _of_days(wave)
        yield from ((f"waves.{wave.key}.window.{field}", problem) for field, problem in problems)


def _of_days(wave: Wave) -> Problems:
    for field in ("opens_at", "closes_at"):
        if getattr(wave.window, field):
            yield field, "This wave opens after some days. Clear this date, or let it use dates."


def _of_dates(design: Design, wave: Wave) -> Problems:
    window = wave.window
    for field in ("after_days", "open_days"):
        if getattr(window, field):
            yield field, "This wave has dates. Set this to 0, or let it open after some days."
    of_each = {
        field: problem
        for field in ("opens_at", "closes_at")
        if (problem := _of_moment(getattr(window, field), design))
    }
    yield from of_each.items()
    if not of_each and window.closes_at <= window.opens_at:
        yield "closes_at", "It must close after it opens."


def _of_moment(text: str, design: Design) -> str:
    if not MOMENT.fullmatch(text):
        return "Give a date and a time, such as 2030-03-27T17:00."
    field = times.LocalTimeField()
    field.zone = design.zone
    try:
        field.clean(text)
    except ValidationError as error:
        return error.messages[0]
    return ""


def _of_overlaps(design: Design) -> Problems:
    """Only windows on one clock can be compared. A participant does any others in their order."""
    dated = [wave for wave in design.waves if wave.window.counted_from == "dates"]
    for earlier, wave in pairwise(dated):
        if wave.window.opens_at < earlier.window.closes_at:
            closes = times.shown(design.moment(earlier.window.closes_at), design.zone)
            yield f"waves.{wave.key}.window.opens_at", _overlap(earlier, f"closes on {closes}")
    counted = [wave for wave in design.waves if wave.window.counted_from == "start"]
    for earlier, wave in pairwise(counted):
        days = earlier.window.after_days + earlier.window.open_days
        if wave.window.after_days < days:
            verb = "closes" if earlier.window.open_days else "opens"
            yield f"waves.{wave.key}.window.after_days", _overlap(earlier, f"{verb} on day {days}")


def _overlap(earlier: Wave, when: str) -> str:
    return f"It would overlap with “{earlier.title}”, which comes before it and {when}."
