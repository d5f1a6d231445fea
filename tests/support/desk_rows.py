"""A row in each of the tables that a learner's desk fills."""

from django.utils import timezone

from tutor.models import ClassWork, DraftPlan, Exam, MemoryErasure

OWN_WORDS = [
    "my version",
    "my quote",
    "disagreed",
    "my exam",
    "my-word",
    "my sentence",
    "my name in class",
    "my claim",
]


def fill_desk(learner, teacher):
    conversation = learner.conversations.create()
    turn = conversation.turns.create(key="1", message="Hello", status="done", estimate=4)
    conversation.scored_drafts.create(draft="my version")  # still waiting for its profile
    version = conversation.versions.create(
        number=1, text="my version", turn=turn, score=3, estimate=4, slips={"a": 1}
    )
    note = version.notes.create(
        kind="reasoning", start=0, end=2, quote="my quote", help=["More"], rank=0
    )
    note.actions.create(action="disagreed")
    Exam.objects.create(
        conversation=conversation, due_at=timezone.now(), ended_at=timezone.now(), draft="my exam"
    )
    DraftPlan.objects.create(conversation=conversation, claim="my claim")
    MemoryErasure.objects.create(user=learner, erased_at=timezone.now())
    word = learner.bank_words.create(key="my-word", card={"word": "my-word"}, turn=turn)
    word.uses.create(conversation=conversation, sentence="my sentence")
    school_class = teacher.classes.create(name="7b", teacher_name="Ms Ito")
    membership = school_class.memberships.create(pupil=learner, name="my name in class")
    task = school_class.tasks.create(title="Zoos", text="Should zoos close?", rubric="analytical")
    ClassWork.objects.create(conversation=conversation, membership=membership, task=task)
    membership.alerts.create(conversation=conversation, turn=turn)
    return conversation
