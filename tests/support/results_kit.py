"""Small studies, filled in by hand."""

from django.urls import reverse
from django.utils import timezone

from survey.editing.template import paper_design
from survey.studies.versions import create_study, freeze
from survey.taking_part.enrolment import join


def open_study(owner, layout="within", status="open"):
    study = create_study(paper_design(layout=layout), owner)
    freeze(study)
    return changed(study, status=status)


def changed(row, **values):
    for name, value in values.items():
        setattr(row, name, value)
    row.save()
    return row


def finisher(study, minutes=30, **values):
    return changed(
        join(study)[0], **{"finished_at": timezone.now(), "active_seconds": minutes * 60} | values
    )


def answer(participant, question, task="analytical", **given):
    participant.answers.create(version=participant.version, task=task, question=question, **given)


def conversation_of(participant, condition="metacrit"):
    trial = participant.trials.filter(condition=condition).first()
    if not trial.conversation:
        changed(trial, conversation=participant.user.conversations.create(condition=condition))
    return trial.conversation


def add_turn(participant, condition="metacrit", **values):
    turns = conversation_of(participant, condition).turns
    return turns.create(
        key=str(turns.count()),
        condition=condition,
        **{"message": "Hello", "status": "done"} | values,
    )


def url(page, study, *more):
    return reverse(f"survey:{page}", args=[study.name, *more])
