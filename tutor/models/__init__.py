from tutor.models.conversation import Conversation
from tutor.models.profile import LearnerProfile
from tutor.models.setup import Setup
from tutor.models.turn import StepRecord, Turn

__all__ = ["Conversation", "LearnerProfile", "Setup", "StepRecord", "Turn"]
