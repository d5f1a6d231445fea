"""Who finished each wave, by arm. A missed week of practice shows in no outcome's drop-out."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from survey.design import Design
from survey.models import Sitting, Study
from survey.results.tidy import counted
from survey.studies import closing

if TYPE_CHECKING:
    import pandas as pd


def attendance_of(
    study: Study, design: Design, participants: "pd.DataFrame"
) -> list[dict[str, Any]]:
    """Of everyone who was assigned, as they stood at closing."""
    assigned = Counter(participants.arm)
    sittings = Sitting.objects.filter(participant__in=counted(study), finished_at__isnull=False)
    finished = Counter(
        (wave, arm)
        for wave, arm, end in sittings.values_list("wave", "participant__arm", "finished_at")
        if not closing.is_after(end, study.closed_at)
    )
    return [
        {
            "wave": wave.key,
            "title": wave.title,
            "arms": [
                {"arm": arm, "finished": finished[wave.key, arm], "assigned": assigned[arm]}
                for arm in design.reported_arms
            ],
        }
        for wave in design.waves
    ]
