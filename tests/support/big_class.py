"""A class in which every pupil has handed in every assignment, stored in a few queries."""

import uuid

from accounts.models import User
from tests.support.class_kit import Room
from tutor.classes.demo.material import RUBRIC, SLEEP, essay
from tutor.models import (
    ClassWork,
    Comment,
    Conversation,
    DraftVersion,
    Mark,
    Membership,
    Submission,
    TutorReading,
)
from tutor.models.rubric import store_rubric

LEVELS = {criterion.name: 3 for criterion in RUBRIC.criteria}
PROPOSALS = {name: {"score": 2, "reason": "It is thin."} for name in LEVELS}


def big_class(pupils, tasks):
    room = Room(f"teacher{uuid.uuid4().hex[:8]}")
    users = [User(username=uuid.uuid4().hex) for _ in range(pupils)]
    members = Membership.objects.bulk_create(
        Membership(school_class=room.school_class, pupil=user, name=f"Pupil {number}")
        for number, user in enumerate(User.objects.bulk_create(users))
    )
    for number in range(tasks):
        rubric = store_rubric(room.teacher, RUBRIC).key
        room.task = room.school_class.tasks.create(title=f"Essay {number}", rubric=rubric)
        _hand_in_and_mark(room, members, is_returned=number < tasks - 1)
    return room


def _hand_in_and_mark(room, members, is_returned):
    task, essays = room.task, [essay(SLEEP, number) for number in range(len(members))]
    conversations = Conversation.objects.bulk_create(
        Conversation(owner=member.pupil, rubric=task.rubric, draft=text)
        for member, (text, _) in zip(members, essays, strict=True)
    )
    DraftVersion.objects.bulk_create(
        DraftVersion(conversation=each, number=1, text=each.draft) for each in conversations
    )
    works = ClassWork.objects.bulk_create(
        ClassWork(conversation=conversation, membership=member, task=task)
        for conversation, member in zip(conversations, members, strict=True)
    )
    submissions = Submission.objects.bulk_create(
        Submission(work=work, number=1, text=work.conversation.draft) for work in works
    )
    read = {"proposals": PROPOSALS, "errors_due": False, "levels_due": False, "due_at": None}
    TutorReading.objects.bulk_create(
        TutorReading(
            submission=each, rubric=task.rubric, notes=[note.model_dump() for note in notes], **read
        )
        for each, (_, notes) in zip(submissions, essays, strict=True)
    )
    marked = {"rubric": task.rubric, "levels": LEVELS, "total": RUBRIC.total(LEVELS)}
    marks = Mark.objects.bulk_create(
        Mark(submission=each, returned_at=each.created_at if is_returned else None, **marked)
        for each in submissions
    )
    Comment.objects.bulk_create(
        Comment(mark=mark, start=0, end=9, text=f"Comment {number % 15}", author=room.teacher)
        for number, mark in enumerate(marks)
    )
