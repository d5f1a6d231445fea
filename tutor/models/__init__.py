from tutor.models.conversation import Conversation
from tutor.models.profile import LearnerProfile
from tutor.models.turn import StepRecord, Turn

__all__ = ["Conversation", "LearnerProfile", "StepRecord", "Turn"]
