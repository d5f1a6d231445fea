from tutor.models.classes import (
    ClassAlert,
    ClassTask,
    ClassWork,
    CoTeacher,
    Membership,
    SchoolClass,
)
from tutor.models.conversation import Conversation
from tutor.models.job import Job, JobFile
from tutor.models.language_check import LanguageCheck, ProofreadDraft
from tutor.models.lti import GradebookColumn, Launch, MarkDelivery, PlatformAccount, PlatformCourse
from tutor.models.mark import Comment, Mark, MarkReply, TutorReading
from tutor.models.memory import MemoryErasure
from tutor.models.plan import DraftPlan
from tutor.models.practice import BankWord, Exam, WordUse
from tutor.models.profile import LearnerProfile
from tutor.models.rubric import RubricVersion
from tutor.models.safeguarding import Disclosure, QueuedMail
from tutor.models.scored_draft import ScoredDraft
from tutor.models.sent_form import SentForm
from tutor.models.setup import Setup
from tutor.models.submission import ExamStart, Extension, RevisionRequest, Submission
from tutor.models.turn import StepRecord, Turn
from tutor.models.usage import LearnerUse, TokenUse
from tutor.models.version import DraftVersion, Note, NoteAction
from tutor.models.writing_record import Paste, Sitting

__all__ = [
    "BankWord",
    "ClassAlert",
    "ClassTask",
    "ClassWork",
    "CoTeacher",
    "Comment",
    "Conversation",
    "Disclosure",
    "DraftPlan",
    "DraftVersion",
    "Exam",
    "ExamStart",
    "Extension",
    "GradebookColumn",
    "Job",
    "JobFile",
    "LanguageCheck",
    "Launch",
    "LearnerProfile",
    "LearnerUse",
    "Mark",
    "MarkDelivery",
    "MarkReply",
    "Membership",
    "MemoryErasure",
    "Note",
    "NoteAction",
    "Paste",
    "PlatformAccount",
    "PlatformCourse",
    "ProofreadDraft",
    "QueuedMail",
    "RevisionRequest",
    "RubricVersion",
    "SchoolClass",
    "ScoredDraft",
    "SentForm",
    "Setup",
    "Sitting",
    "StepRecord",
    "Submission",
    "TokenUse",
    "Turn",
    "TutorReading",
    "WordUse",
]
