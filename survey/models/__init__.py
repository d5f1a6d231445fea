from survey.models.draft_measure import DraftMeasure
from survey.models.in_class import (
    ClassInvitation,
    ConsentedWork,
    InvitedPupil,
    StudyAssignment,
    StudyClass,
)
from survey.models.participant import Answer, Departure, DraftScore, Participant, Trial
from survey.models.rating import DraftRating, PooledDraft, Rater, RatingScheme, StudyRubric
from survey.models.response import Response
from survey.models.study import BlockSequence, Event, PlaygroundRun, StoredExport, Study, Version
from survey.models.waves import ReminderAddress, Sitting

__all__ = [
    "Answer",
    "BlockSequence",
    "ClassInvitation",
    "ConsentedWork",
    "Departure",
    "DraftMeasure",
    "DraftRating",
    "DraftScore",
    "Event",
    "InvitedPupil",
    "Participant",
    "PlaygroundRun",
    "PooledDraft",
    "Rater",
    "RatingScheme",
    "ReminderAddress",
    "Response",
    "Sitting",
    "StoredExport",
    "Study",
    "StudyAssignment",
    "StudyClass",
    "StudyRubric",
    "Trial",
    "Version",
]
