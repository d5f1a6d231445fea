"""What the export says of waves. A study of one pass has none of these columns."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.contrib.humanize.templatetags.humanize import apnumber

from survey.design import Design
from survey.editing.wave_words import waves_in_words
from survey.export.tables import Frames, table
from survey.models import Participant, Study
from survey.results.tidy import Tables, counted
from survey.studies import closing
from survey.studies.tidy_turns import Row
from survey.taking_part.waves import Standing, State, schedule_of

if TYPE_CHECKING:
    import pandas as pd

ONLY_WITH_WAVES = ["wave", "waves_finished", "timed_out", "late_draft"]
COLUMNS = "wave wave_state begun_on_day past_window"
MEANINGS = {
    "wave": "The wave's key. versions/ has each wave's title, window and tasks.",
    "waves_finished": "How many waves the participant finished before the study closed.",
    "wave_state": f"Where the participant stands in the wave: {', '.join(State)}.",
    "begun_on_day": "Days from the participant's consent until they began the wave.",
    "past_window": "TRUE if the participant finished the wave after its window had closed.",
    "timed_out": "TRUE if the text had a time limit, and the time ran out.",
    "late_draft": "The text as it arrived after the time limit, if it differed. Nobody rates it.",
}
DAY_SECONDS = 86_400


def without_waves(frames: Frames) -> Frames:
    return {
        name: frame.drop(columns=ONLY_WITH_WAVES, errors="ignore") for name, frame in frames.items()
    }


def attendance(study: Study, tidy: Tables) -> "pd.DataFrame":
    """A row for each participant and wave."""
    import pandas as pd

    people = counted(study).prefetch_related("version", "sittings")
    listed = set(tidy.participants.participant)
    rows = [
        _row(person, standing)
        for person in people
        if person.pseudonym in listed
        for standing in schedule_of(person)
    ]
    columns = ["participant", *COLUMNS.split(), "after_closing", "version", "simulated"]
    frame = table(pd.DataFrame(rows, columns=columns), COLUMNS, tidy)
    return frame.astype({"begun_on_day": "Float64"})


def _row(person: Participant, standing: Standing) -> Row:
    sitting, day = standing.sitting, None
    finished_at = sitting.finished_at if sitting else None
    if sitting and person.consented_at:
        day = round((sitting.started_at - person.consented_at).total_seconds() / DAY_SECONDS, 1)
    return {
        "participant": person.pseudonym,
        "wave": standing.wave.key,
        "wave_state": standing.state.value,
        "begun_on_day": day,
        "past_window": closing.is_after(finished_at, standing.span.closes_at),
        "after_closing": closing.is_after(finished_at, person.study.closed_at),
        "version": person.version.number,
        "simulated": person.study.simulated,
    }


def procedure(design: Design) -> Iterator[str]:
    """Sentences for the methods paragraph."""
    if not design.waves:
        return
    count = len(design.waves)
    yield f"The study had {apnumber(count)} {'wave' if count == 1 else 'waves'}."
    for wave, window, work in waves_in_words(design):
        yield f"“{wave.title}” ({window}) had {work}."
    times_set = Counter(key for wave in design.waves for key in wave.tasks)
    if any(times > 1 for times in times_set.values()):
        yield (
            "A task that came in several waves had another of its parallel prompts each time. The "
            "orders of the prompts were those of a balanced Latin square (Williams), and each "
            "order was dealt to every arm equally often."
        )
    yield (
        "A participant who missed a wave could go on with the next, and counted as having finished "
        "if they finished the last. Any least time was scaled to the waves that they finished."
    )
