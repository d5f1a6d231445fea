"""Outcomes that need nobody's work: the measures of final drafts, and the uptake of notes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from survey.design import Design
from survey.editing.outcomes import Measure
from survey.models import Study, Trial
from survey.results import uptake
from survey.results.draft_measures import MEASURES, measured_drafts
from survey.results.measures.answers import waves_with_a_tutor
from survey.results.written import TrialKey, finished_trials, outcome_table, waves_with_drafts

if TYPE_CHECKING:
    import pandas as pd

OF_NOTES = {
    "notes_opened": "Notes opened, in percent",
    "notes_disputed": "Notes disputed, in percent",
    "notes_changed": "Notes followed by a change, in percent",
}


def offered(design: Design) -> dict[str, str]:
    return MEASURES | (OF_NOTES if "language_notes" in design.all_desk_features else {})


def measure(design: Design, outcome: str) -> Measure:
    if outcome in OF_NOTES:
        return Measure(waves_with_a_tutor(design), needs_tutor=True)
    return Measure(waves_with_drafts(design))


def values(study: Study) -> "pd.DataFrame":
    trials = finished_trials(study)
    of_drafts = (
        (measured.trial, outcome, measured.values.get(outcome))
        for measured in measured_drafts(trials)
        if measured.draft == "final"
        for outcome in MEASURES
    )
    return outcome_table([*of_drafts, *_of_notes(trials)])


def _of_notes(trials: QuerySet[Trial]) -> Iterator[tuple[TrialKey, str, float | None]]:
    """Only notes on drafts that were sent for feedback, since only those are all kept."""
    by_trial = defaultdict(list)
    for note in uptake.uptake_of(trials):
        if note.draft_version is not None:
            by_trial[note.trial].append(note)
    for trial, notes in by_trial.items():
        shares = uptake.shares(notes)
        yield from ((trial, f"notes_{kind}", shares[kind]["percent"]) for kind in uptake.KINDS)
