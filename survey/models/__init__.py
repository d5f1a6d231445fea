from survey.models.participant import Answer, DraftScore, Participant, Trial
from survey.models.study import Event, StoredExport, Study, Version

__all__ = ["Answer", "DraftScore", "Event", "Participant", "StoredExport", "Study", "Trial", "Version"]
