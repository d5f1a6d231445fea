"""The command that fills a demonstration class."""

import pytest
from django.test import Client
from django.urls import reverse

from accounts.models import User
from tests.support.class_kit import Pupil, Room, text_of
from tests.support.command_kit import run
from tutor.classes.marking import reading_queue
from tutor.classes.marking.pile import pile_of
from tutor.models import Conversation, Mark, SchoolClass, Turn

pytestmark = pytest.mark.django_db


def sign_in(printed, username):
    client, form = Client(), {"login": username, "password": printed["passwords"][username]}
    assert client.post(reverse("account_login"), form).status_code == 302
    return client


def test_a_teacher_sees_every_part_of_a_course_and_that_it_is_simulated():
    [printed] = run("demo_class")
    teacher, school_class = sign_in(printed, "simulated teacher"), SchoolClass.objects.get()
    task = school_class.tasks.get(title__startswith="Phones")
    expected = {
        printed["link"]: ["6 to mark, 4 to return", "All returned", "Draft"],
        "grid": ["Overdue", "Revision asked for", "Marked, was late", "Not open", "not returned"],
        "lesson": ["Is homework useful?", "Nothing new for 12 minutes"],
        "weak_points": ["Evidence", "Subject and verb", "One story as proof", "<mark>"],
        reverse("marking:pile", args=[school_class.id, task.id]): ["Weighted κ"],
        reverse("marking:screen", args=[pile_of(task)[0].id]): ["1 large paste", "no model read"],
    }
    for where, parts in expected.items():
        path = where if "/" in where else reverse(f"classes:{where}", args=[school_class.id])
        page = text_of(teacher.get(path))
        assert not [part for part in [*parts, "Simulated class."] if part not in page], where
    assert not Turn.objects.exists() and reading_queue.claim() is None

    pupil = sign_in(printed, "simulated pupil 1")
    work = Conversation.objects.get(
        owner__username="simulated pupil 1", title__startswith="A later"
    )
    assert "Simulated closing word" in text_of(pupil.get(f"/conversations/{work.id}/"))


def test_a_second_run_keeps_what_was_done_and_removing_leaves_real_people_alone():
    Pupil(Room(), "simulated.pupil")
    [first] = run("demo_class")
    Mark.objects.update(closing_word="Mine")
    [second] = run("demo_class")
    assert (second["link"], second["is_new"]) == (first["link"], False)
    assert set(Mark.objects.values_list("closing_word", flat=True)) == {"Mine"}

    demo = SchoolClass.objects.get(simulated=True)
    demo.delete()
    [third] = run("demo_class")
    assert "12 pupils" in text_of(sign_in(third, "simulated teacher").get("/classes/"))

    assert run("demo_class", "--remove") == [{"removed": True}]
    assert set(User.objects.values_list("username", flat=True)) == {"ito", "simulated.pupil"}
    assert run("demo_class", "--remove") == [{"removed": False}]
