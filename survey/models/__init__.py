from survey.models.participant import Answer, Departure, DraftScore, Participant, Trial
from survey.models.study import Event, PlaygroundRun, StoredExport, Study, Version

__all__ = [
    "Answer",
    "Departure",
    "DraftScore",
    "Event",
    "Participant",
    "PlaygroundRun",
    "StoredExport",
    "Study",
    "Trial",
    "Version",
]
