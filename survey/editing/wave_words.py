"""A wave in words, for the overview, the ethics pack and the methods paragraph."""

from django.template.defaultfilters import pluralize

from survey.design import Design, Wave
from tutor.for_studies import times


def waves_in_words(design: Design) -> list[tuple[Wave, str, str]]:
    """Each with its window and its work."""
    return [(wave, _window(design, wave), _work(design, wave)) for wave in design.waves]


def _window(design: Design, wave: Wave) -> str:
    window = wave.window
    if window.counted_from == "dates":
        opens, closes = (
            times.shown(design.moment(text), design.zone)
            for text in (window.opens_at, window.closes_at)
        )
        return f"open from {opens} to {closes}"
    follows_a_wave = window.counted_from == "previous" and wave != design.waves[0]
    origin = "the end of the previous wave" if follows_a_wave else "consent"
    opens = f"{_days(window.after_days)} after {origin}" if window.after_days else origin
    stays = f"for {_days(window.open_days)}" if window.open_days else "until it is done"
    return f"open from {opens}, {stays}"


def _work(design: Design, wave: Wave) -> str:
    tasks = " and ".join(f"“{task.title}”" for task in design.tasks_in(wave))
    if not tasks:
        return "no writing task"
    if wave.tutor:
        return f"{tasks}, in the participant's arm"
    limit = f", in at most {wave.minutes} minute{pluralize(wave.minutes)} a text"
    return f"{tasks}, with no tutor in any arm{limit if wave.minutes else ''}"


def _days(count: int) -> str:
    return f"{count} day{pluralize(count)}"
