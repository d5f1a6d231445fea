"""What a teacher may see of a submission that `classes.access.submission_for` has given them."""

from typing import Literal

from tutor.models import ClassTask, ClassWork, Membership, Submission

Part = Literal["history", "tutor"]  # how the text came about; the tutor's notes and levels


def beyond_the_text(work: ClassWork) -> frozenset[Part]:
    """What a teacher may see of this work besides the handed-in text. All of marking asks here.

    In a study it is nothing, since the rest would tell the conditions apart.
    """
    return frozenset() if work.conversation.setup_id else frozenset({"history", "tutor"})


def task_of(submission: Submission) -> ClassTask:
    assert submission.work.task is not None
    return submission.work.task


def pupil_of(submission: Submission) -> Membership:
    assert submission.work.membership is not None
    return submission.work.membership


def rubric_key_of(submission: Submission) -> str:
    """The rubric that the pupil has. A mark with levels keeps its own."""
    return submission.work.given_rubric or task_of(submission).rubric
