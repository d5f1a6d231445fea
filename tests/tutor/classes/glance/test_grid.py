"""The grid of marks, its file, and a pupil's term."""

import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from openpyxl import load_workbook

from tests.support.big_class import big_class
from tests.support.class_kit import Pupil
from tests.support.mark_kit import Screen, at_work, hand_in, room_with_task
from tests.support.results_kit import changed
from tests.support.revision_kit import SECOND
from tutor.classes.assignments import handing_in
from tutor.classes.marking.pile import pile_of

pytestmark = pytest.mark.django_db


def marked(room, name, returned=True, **levels):
    pupil = hand_in(at_work(room, name))
    screen = Screen(room, pupil.submission)
    screen.set_levels(**levels)
    if returned:
        screen.give_back()
    return pupil


def shown(room, page="grid", *more):
    return " ".join(re.sub(r"<[^>]+>", " ", room.read(page, *more)).split())


def sheet_of(room):
    return load_workbook(io.BytesIO(room.client.get(room.url("grid_file")).content))["Marks"]


def rows_of(room):
    """From the average on, by the pupil's name."""
    return {name: rest for name, _, _, *rest in sheet_of(room).values}


def test_each_pupil_has_a_status_and_unreturned_marks_are_told_apart():
    room = room_with_task()
    room.school_class.tasks.create(title="A draft", rubric="analytical", is_draft=True)
    marked(room, "Ana", Ideas=4, Style=1)
    marked(room, "ben", returned=False, Ideas=2, Style=2)
    marked(room, "Cem", returned=False, Ideas=2)
    at_work(room, "Dee"), Pupil(room, "Eve")
    room.post("preview_task", room.task.id)
    handing_in.hand_in(room.teacher.conversations.get().class_work, "The teacher's own try")
    assert (
        "Ana Marked 9 75% ben Handed in 6, not returned Cem Handed in Dee Writing Eve Not started"
        in shown(room)
    )
    assert "Sleep 4 of 5 3 of 5 1 to mark, 1 to return" in shown(room, "class")
    assert rows_of(room) == {
        "Pupil": [
            "Average of returned marks (%)",
            "1. Sleep: status",
            "1. Sleep: mark (of 12)",
            "1. Sleep: not returned (of 12)",
        ],
        "Ana": [75, "Marked", 9, None],
        "ben": [None, "Handed in", None, 6],
        "Cem": [None, "Handed in", None, None],
        "Dee": [None, "Writing", None, None],
        "Eve": [None, "Not started", None, None],
    }


def test_names_stay_text_and_a_mark_of_zero_is_a_number():
    room = room_with_task("analytical", title="=SUM(1)")
    room.school_class.tasks.create(title="=SUM(1)", rubric="analytical")
    names = ["#N/A", "007", "<b>李 娜</b>", "=1+1"]
    for number, name in enumerate(names):
        changed(marked(room, f"pupil{number}", Overall=0).membership, name=name, pupil_number="01")
    heading, *rows = sheet_of(room).rows
    assert len(heading) == 10 and {cell.data_type for cell in heading} == {"s"}
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in names]
    assert {(row[1].value, row[3].value, row[5].value) for row in rows} == {("01", 0, 0)}
    assert "Marked 0 0%" in shown(room) and "<b>李" not in room.client.get(room.url("grid")).text


def test_a_returned_mark_stands_until_the_next_text_has_one():
    room = room_with_task()
    ana = hand_in(marked(room, "Ana", Ideas=1, Style=1), SECOND)
    screen = Screen(room, ana.submission)
    screen.set_levels(Ideas=4, Style=4)
    assert "Handed in again 3 for an earlier text 12, not returned 25%" in shown(room)
    screen.give_back()
    assert rows_of(room)["Ana"] == [100, "Marked", 12, None]


def test_marks_on_an_earlier_rubric_keep_their_own_scale():
    room = room_with_task()
    marked(room, "Ana", Ideas=4, Style=1)
    changed(room.task, rubric="analytical")
    marked(room, "Ben", Overall=4)
    assert "Out of 5" in shown(room) and "Ana Marked 9 of 12 75% Ben Marked 4 80%" in shown(room)
    heading, ana, ben = rows_of(room).values()
    assert heading[2:] == ["1. Sleep: mark", "1. Sleep: not returned", "1. Sleep: out of"]
    assert (ana[2:], ben[2:]) == ([9, None, 12], [4, None, 5])


def test_nothing_ties_a_name_to_a_text_that_is_being_marked_with_hidden_names():
    room = room_with_task(hide_names=True)
    ana = marked(room, "Ana", returned=False, Ideas=4, Style=3)
    screen = reverse("marking:screen", args=[ana.submission.id])
    for page in (room.read("grid"), room.read("pupil", ana.id)):
        assert screen not in page and "not returned" not in page and "4.0 of 4" not in page
    assert rows_of(room)["Ana"] == [None, "Handed in", None, None]


def test_a_pupils_page_shows_their_term():
    room, now = room_with_task(), timezone.now()
    ana = marked(room, "Ana", Ideas=4, Style=1)
    tasks = room.school_class.tasks
    tasks.create(title="Missed", rubric="analytical", due_at=now - timedelta(days=1))
    tasks.create(title="Next", rubric="analytical", opens_at=now + timedelta(days=1))
    ana.user.conversations.create(title="My diary")
    assert re.search(
        "returned marks: 75% .* Sleep Marked .* 9 of 12 .* Missed Overdue .* Next Not open yet "
        ".* Style 1.0 of 4 .* Ideas 4.0 of 4 .* Other writing .* My diary",
        shown(room, "pupil", ana.id),
    )


@pytest.mark.sqlite_is_enough
def test_more_pupils_and_assignments_make_no_more_queries():
    def queries_of(room):
        paths = [room.url(page) for page in ("class", "grid", "grid_file", "lesson", "weak_points")]
        paths += [
            room.url("task", room.task.id),
            room.url("pupil", room.school_class.memberships.first().id),
            reverse("marking:screen", args=[pile_of(room.task)[0].id]),
            reverse("classes:alerts"),
        ]
        for member in room.school_class.memberships.all():
            member.alerts.create()
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                assert room.client.get(path).status_code == 200
            counts.append(len(queries))
        return counts

    assert queries_of(big_class(pupils=2, tasks=2)) == queries_of(big_class(pupils=12, tasks=5))
