"""Who is writing, who may be stuck, and who has not started."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.assignment_kit import AtWork
from tests.support.class_kit import Pupil, Room
from tests.support.mark_kit import Screen, at_work, hand_in, room_with_task
from tests.support.revision_kit import FIRST, SECOND
from tutor.classes.assignments.rescheduling import ask_for_revision
from tutor.models import Conversation, Setup

pytestmark = pytest.mark.django_db


def seats(room, **query):
    groups = room.client.get(room.url("lesson"), query).context["seats"]
    return {
        seat.pupil.name: f"{state.label}: {seat.detail}".strip(": ")
        for state, group in groups.items()
        for seat in group
    }


def update(pupil, **fields):
    Conversation.objects.filter(id=pupil.conversation.id).update(**fields)
    return pupil


def quiet_for(pupil, minutes):
    return update(pupil, updated_at=timezone.now() - timedelta(minutes=minutes))


def asking(pupil, stages):
    for key, stage in enumerate(stages):
        pupil.conversation.turns.create(key=key, draft="Well", stage=stage, status="done")


def test_the_stated_rule_sorts_the_pupils():
    room = room_with_task()
    quiet_for(at_work(room, "Ana", "One two"), 4)
    ben = quiet_for(at_work(room, "Ben", "One"), 5)
    quiet_for(at_work(room, "Cem", ""), 61)
    asking(dee := at_work(room, "Dee", "Well"), ["drafting"] * 5)
    asking(at_work(room, "Eve", "Well"), ["drafting"] * 4 + ["support"])
    quiet_for(hand_in(at_work(room, "Fay")), 20)
    Pupil(room, "Gus")
    room.post("preview_task", room.task.id)
    assert seats(room) == {
        "Ana": "Writing: 2 words",
        "Ben": "May be stuck: 1 word · Nothing new for 5 minutes",
        "Cem": "Started: 0 words · Nothing new in the last hour",
        "Dee": "May be stuck: 1 word · 5 messages with no change to the draft",
        "Eve": "Writing: 1 word",
        "Fay": "Handed in",
        "Gus": "Not started",
    }
    for pupil in (ben, dee):
        AtWork(pupil, room.task, pupil.conversation).save("Now I know")
        assert seats(room)[pupil.membership.name] == "Writing: 3 words"


def test_a_revision_starts_with_the_pupils_change_and_not_with_the_teachers():
    room = room_with_task()
    ana = hand_in(at_work(room))
    ask_for_revision(ana.submission, room.teacher)
    screen = Screen(room, ana.submission)
    screen.set_levels(Ideas=1)
    screen.give_back()
    assert seats(room) == {"Ana": "Not started: You asked for a revision"}
    AtWork(ana, room.task, ana.conversation).save(SECOND)
    assert seats(room)["Ana"].startswith("Writing")


def test_it_opens_on_the_assignment_that_pupils_are_working_on():
    room = room_with_task()
    assert "Set an assignment" in Room("kim").read("lesson")
    newer = room.set_task()
    assert room.client.get(room.url("lesson")).context["task"] == newer
    at_work(room, text="One")
    assert seats(room) == {"Ana": "Writing: 1 word"}
    assert seats(room, task=newer.id) == {"Ana": "Not started"}
    elsewhere = room.teacher.classes.create(name="8a").tasks.create(rubric="analytical")
    for wrong in ("x", "9" * 30, elsewhere.id):
        assert room.client.get(room.url("lesson"), {"task": wrong}).status_code == 404


def test_work_in_a_study_shows_only_whether_it_is_handed_in():
    room, setup = room_with_task(), Setup.objects.create(prompts={})
    ana = update(quiet_for(at_work(room, "Ana", FIRST), 10), setup=setup)
    update(hand_in(at_work(room, "Ben")), setup=setup)
    assert seats(room) == {"Ana": "Started", "Ben": "Handed in"}
    assert str(ana.conversation.id) not in room.read("lesson_seats", room.task.id)
