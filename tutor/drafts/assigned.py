"""What an assignment means for the conversation in which a pupil works on it."""

from django.utils import timezone

from tutor.models import ClassTask, Conversation, Exam, Submission
from tutor.models.conversation import NO_TUTOR
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.web.refusals import OverLimit

IN_A_CLASS_EXAM = "You are in an exam, so the tutor is silent until it is over. Your text is safe."


def assignment_of(conversation: Conversation) -> ClassTask | None:
    """Its rules hold until it is deleted, also for a pupil who has left the class."""
    work = getattr(conversation, "class_work", None)
    return work.task if work else None


def is_study_coursework(conversation: Conversation) -> bool:
    """A pupil's work on an assignment that a study set, whether or not they take part in it."""
    return bool(conversation.setup_id) and hasattr(conversation, "class_work")


def has_no_tutor(conversation: Conversation) -> bool:
    return conversation.condition == NO_TUTOR


def has_fixed_task(conversation: Conversation) -> bool:
    return bool(conversation.setup_id or assignment_of(conversation))


def hides_scores(conversation: Conversation) -> bool:
    task = assignment_of(conversation)
    return task is not None and not task.show_scores


def rounds_used(conversation: Conversation) -> int:
    """A failed reply is free. A stopped one counts, since a part of it may have been read."""
    asked = conversation.turns.filter(message=GET_FEEDBACK)
    return asked.exclude(status="failed").exclude(stage="support").count()


def check_no_class_exam(learner_id: int) -> None:
    """Or a pupil could get help with the exam's text in another conversation."""
    running = Exam.objects.filter(ended_at=None, due_at__gt=timezone.now())
    if running.filter(
        conversation__owner=learner_id,
        conversation__class_work__task__isnull=False,
        conversation__class_work__is_preview=False,
    ).exists():
        raise OverLimit(IN_A_CLASS_EXAM)


def is_handed_in(conversation: Conversation) -> bool:
    return Submission.objects.filter(work__conversation=conversation).exists()


def why_not_deleted(conversation: Conversation) -> str:
    """Words for the pupil, or nothing. Starting again would also give back time and rounds."""
    task = assignment_of(conversation)
    if task is None or conversation.class_work.membership_id is None:
        return ""
    if is_handed_in(conversation):
        return "You have handed in this work, and your teacher needs it."
    if hasattr(conversation, "exam"):
        return "It is an exam that your teacher set."
    if task.feedback_rounds and rounds_used(conversation):
        return "You have used a round of feedback on this assignment."
    return ""
