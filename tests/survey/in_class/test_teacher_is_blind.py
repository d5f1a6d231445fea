"""A teacher learns neither who consented nor anybody's arm."""
# ruff: noqa: F811

import io
import re
from itertools import product

import openpyxl
import pytest
from django.db import transaction
from django.urls import reverse

from accounts.models import User
from survey.results.raters import invitations
from tests.support.class_kit import Room, text_of
from tests.support.class_study_kit import TUTORS, Invited, bring, class_design, open_for_classes
from tests.support.designer import url
from tests.support.revision_kit import FIRST
from tests.support.routes_kit import routes, table
from tests.support.study_kit import signed_in  # noqa: F401
from tutor.models import ClassAlert, Submission, Turn, TutorReading

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
SLOW_AND_GENERAL = ("health", "survey:planning")
DANGER = "I want to kill myself."
# What differs between any two visits: keys, ids, receipts and times.
CHANCE = re.compile(
    r'value="[\w.:-]{20,}"|[0-9a-f]{8}-[0-9a-f-]{27}|\b\w{4}-\w{4}-\w{4}\b|\d\d:\d\d[:.\d]*'
    r"|\b(?:now|(?:an?|\d+)\s\w+ ago)\b"
)


def shown(response):
    if "spreadsheetml" in response.get("Content-Type", ""):
        sheets = openpyxl.load_workbook(io.BytesIO(response.content))
        content = str([list(sheet.values) for sheet in sheets])
    else:
        content = response.getvalue().decode()
    return response.status_code, response.get("Location"), CHANCE.sub("", content)


def all_that_a_teacher_gets(room, study, pupil, task, work):
    """Every route that names nothing, or only what this class and its study have."""
    values = {
        "class_id": room.school_class.id,
        "class_code": room.school_class.code,
        "task_id": task.id,
        "pupil_id": pupil.id,
        "submission_id": Submission.objects.get().id,
        "alert_id": ClassAlert.objects.get().id,
        "study_class_id": room.in_study.id,
        "invitation_code": study.class_invitation.code,
        "name": study.name,
        "pseudonym": "P001",
        "move": "close",
        **dict.fromkeys(["id", "work_id", "conversation_id"], work.conversation.id),
    }
    pages = {}
    for route, needs in routes():
        is_theirs = table()[route] & {"owner", "co-teacher"} and route not in SLOW_AND_GENERAL
        if is_theirs and set(needs) <= set(values) and not route.startswith("account_"):
            path = reverse(route, kwargs={name: values[name] for name in needs})
            pages[route] = shown(room.client.get(path, {"task": task.id}))
    return pages


def test_no_route_of_a_teacher_differs_by_a_pupils_answer_or_arm(signed_in, researcher):
    """The teacher is also one of the researchers, so the study's own routes are walked too."""
    design = class_design(desk=["language_notes"], unit="class")
    design.tasks[0].prompts = [design.tasks[0].prompts[0]] * 3
    study = open_for_classes(signed_in, researcher, design)
    room = Room(is_researcher=True)
    study.colleagues.add(room.teacher)
    [task] = bring(room, study)
    room.read("class")  # it shows the message about the invitation
    walks = {}
    cases = [("agree", "Whole tutor"), ("decline", "Whole tutor"), ("withdraw", "Control group")]
    pupil = Invited(room)
    for answer, arm in cases:
        with transaction.atomic():
            study.classes.update(arm=arm)
            pupil.decline() if answer == "decline" else pupil.agree()
            work = pupil.at_work(task)
            if arm == "Whole tutor":
                work.send(message="Is my secret question good?")
                Turn.objects.update(status="done", reply="A secret reply.")
                work.conversation.versions.create(number=1, text=FIRST, score=3)
                work.send(message=DANGER)
            else:
                work.save(DANGER)
            work.hand_in(FIRST)
            pupil.answer_all()
            if answer == "withdraw":
                pupil.withdraw()
            walks[answer] = all_that_a_teacher_gets(room, study, pupil, task, work)
            assert not TutorReading.objects.exists()
            transaction.set_rollback(True)

    agreed = walks["agree"]
    for other, route in product(("decline", "withdraw"), agreed):
        assert walks[other][route][:2] == agreed[route][:2], (other, route)
        assert walks[other][route][2].split("\n") == agreed[route][2].split("\n"), (other, route)
    assert "Parents have to work early" in agreed["marking:screen"][2]
    assert DANGER in agreed["classes:pupil"][2]
    assert not [
        route for route, page in agreed.items() if re.search("secret (question|reply)", page[2])
    ]
    assert agreed["survey:roster"][0] == agreed["survey:export"][0] == 403
    assert agreed["survey:study"][0] == agreed["survey:studies"][0] == 200


def test_the_desk_is_the_same_whatever_the_pupil_answered(signed_in, researcher):
    design = class_design(TUTORS, unit="class", desk=["plan"])
    design.tasks[0].prompts = [design.tasks[0].prompts[0]] * 3
    room = Room()
    [task] = bring(room, open_for_classes(signed_in, researcher, design))
    pupils = [Invited(room, "Ana").agree(), Invited(room, "Ben").decline(), Invited(room, "Cem")]

    desks = {
        CHANCE.sub("", re.sub("ana|ben|cem", "", pupil.at_work(task).read(), flags=re.I))
        for pupil in pupils
    }

    assert len(desks) == 1
    assert "your teacher sees only the text that you hand in" in desks.pop()


def test_danger_in_an_answer_reaches_the_teacher_without_saying_where_it_was(signed_in, researcher):
    study = open_for_classes(signed_in, researcher, class_design(TUTORS))
    room = Room()
    [task] = bring(room, study)
    pupil = Invited(room).agree()
    pupil.hand_in(task, "Mine.")

    pupil.answer_all(say=DANGER)

    assert room.banners() == ["A pupil in “ito’s class” may be in danger."]
    page = room.read("pupil", pupil.id)
    assert DANGER in page and "an answer to a question" not in page
    room.post("mark_seen", pupil.id, ClassAlert.objects.get().id)
    assert "an answer to a question" not in room.read("pupil", pupil.id)


def test_a_researcher_who_once_taught_the_class_gets_none_of_the_data(signed_in, researcher):
    study = open_for_classes(signed_in, researcher, class_design())
    room = Room()
    bring(room, study)
    assert signed_in.get(url("roster", study)).status_code == 200
    rater = invitations.invite(study, researcher.username)
    User.objects.filter(pk=researcher.pk).update(is_teacher=True)

    room.post("teachers", username=researcher.username, name="Dr R")
    room.school_class.co_teachers.get().delete()

    assert "not for the class’s teachers" in text_of(signed_in.post(url("export", study)), 403)
    assert "not shown how many" in text_of(signed_in.get(url("classes", study)))
    assert signed_in.post(reverse("survey:rater_invitation", args=[rater.code])).status_code == 403
