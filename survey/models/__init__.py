from survey.models.in_class import (
    ClassInvitation,
    ConsentedWork,
    InvitedPupil,
    StudyAssignment,
    StudyClass,
)
from survey.models.participant import Answer, Departure, DraftScore, Participant, Trial
from survey.models.response import Response
from survey.models.study import BlockSequence, Event, PlaygroundRun, StoredExport, Study, Version
from survey.models.waves import ReminderAddress, Sitting

__all__ = [
    "Answer",
    "BlockSequence",
    "ClassInvitation",
    "ConsentedWork",
    "Departure",
    "DraftScore",
    "Event",
    "InvitedPupil",
    "Participant",
    "PlaygroundRun",
    "ReminderAddress",
    "Response",
    "Sitting",
    "StoredExport",
    "Study",
    "StudyAssignment",
    "StudyClass",
    "Trial",
    "Version",
]
