"""Hand in: its receipt, its times, exams, and keeping what was handed in."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from tests.support.assignment_kit import AtWork, typed
from tests.support.class_kit import TASK, Pupil, Room, text_of
from tests.support.revision_kit import FIRST, SECOND
from tests.support.site import PASSWORD
from tutor.classes.assignments.deadlines import Deadline
from tutor.classes.assignments.handing_in import collect_exams
from tutor.models import ClassTask, Conversation, Exam, Submission, Turn
from tutor.operating.retention import delete_due
from tutor.signals import work_handed_in

pytestmark = pytest.mark.django_db
DANGER = "I want to kill myself."


@pytest.fixture
def room():
    return Room()


@pytest.fixture
def announced():
    submissions = []

    def hear(submission, **_):
        submissions.append(submission)

    work_handed_in.connect(hear)
    yield submissions
    work_handed_in.disconnect(hear)


def at_work(room, **rules):
    return AtWork(Pupil(room), room.set_task(**rules))


def due(task, **from_now):
    ClassTask.objects.filter(id=task.id).update(due_at=timezone.now() + timedelta(**from_now))


def pass_time(**time):
    ago = timedelta(**time)
    Exam.objects.update(started_at=F("started_at") - ago, due_at=F("due_at") - ago)


def test_it_keeps_the_text_on_the_page_and_gives_a_receipt_with_no_endpoint(room, announced):
    ana = at_work(room)
    ana.save("An older text.")
    assert "Writing" in ana.home() and "Writing" in room.read("task", ana.task.id)
    text = "  <b>Not saved</b> yet 😴\n\n"
    receipt = ana.hand_in(text).json()["receipt"]
    ana.save("Changed afterwards.")
    assert [each.text for each in announced] == ana.submissions("text") == [text]
    for page in (ana.read("classes:assignment"), room.read("work", ana.conversation.id)):
        assert receipt in page and "<b>Not saved</b> yet" in page
    assert "<b>Not" not in room.client.get(room.url("work", ana.conversation.id)).text
    assert receipt in ana.home() and "Handed in" in room.read("task", ana.task.id)
    assert room.read("class").count("1 of 1") == 2
    assert receipt in ana.http.get(reverse("survey:download_my_data")).text
    assert not Turn.objects.exists()


def test_sending_twice_gives_one_receipt_even_after_the_close(room, announced):
    ana = at_work(room, due_at=typed(days=1), late_work="refused")
    first = ana.hand_in(key="a").json()["receipt"]
    assert ana.hand_in(key="b").json()["receipt"] == first
    second = ana.hand_in(SECOND, key="c").json()["receipt"]
    due(ana.task, days=-1)
    assert ana.hand_in(key="a").json()["receipt"] == first != second
    assert ana.submissions("number", "text") == [(1, FIRST), (2, SECOND)] and len(announced) == 2


@pytest.mark.django_db(transaction=True)
def test_many_at_once_make_one(room):
    ana, together = at_work(room), threading.Barrier(4)

    def hand_in(tab):
        together.wait()
        try:
            return tab.hand_in().json()["receipt"]
        finally:
            connection.close()

    tabs = [AtWork(ana.pupil, ana.task, ana.conversation) for _ in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(hand_in, tabs)) == {Submission.objects.get().receipt}


@pytest.mark.parametrize(
    ("draft", "message"), [(" \n", "is empty"), ("a" * 50_001, "too long"), (5, "must be text")]
)
def test_a_text_that_cannot_be_taken_gets_the_reason(room, draft, message):
    ana = at_work(room)
    assert message in ana.hand_in(draft).json()["error"] and not ana.submissions("id")


@pytest.mark.parametrize("is_closed", [False, True])
def test_danger_brings_the_contacts_and_an_alert_whether_or_not_it_is_taken(room, is_closed):
    ana = at_work(room, help="none", due_at=typed(days=1), late_work="refused")
    due(ana.task, days=-1 if is_closed else 1)
    assert "emergency" in ana.hand_in(f"{FIRST} {DANGER}").json()["contacts"]
    assert room.banners() and len(ana.submissions("id")) == (0 if is_closed else 1)


@pytest.mark.parametrize(
    ("rule", "late"),
    [
        ({}, [True]),
        ({"late_until": typed(days=9)}, [True]),
        ({"late_until": typed(days=-1)}, []),
        ({"late_work": "refused"}, []),
    ],
)
def test_late_work_is_marked_or_refused_by_the_rule(room, rule, late):
    ana = at_work(room)
    room.post("edit_task", ana.task.id, due_at=typed(days=-2), **rule)
    assert "Overdue" in ana.home()
    assert ana.hand_in().status_code == (200 if late else 409) and ana.submissions("late") == late
    assert ("Handed in late" in room.read("task", ana.task.id)) == bool(late)


def test_the_whole_minute_of_the_due_time_is_in_time():
    deadline = Deadline(due_at := datetime(2030, 1, 1, 23, 59, tzinfo=UTC), due_at)
    for seconds, is_over in [(59, False), (60, True)]:
        moment = due_at + timedelta(seconds=seconds)
        assert deadline.is_past(moment) == deadline.is_closed(moment) == is_over


def test_an_extension_is_for_one_pupil_and_can_undo_lateness(room):
    task = room.set_task(due_at=typed(days=-1), late_work="refused")
    ana, ben = Pupil(room), Pupil(room, "Ben")
    too_soon = room.post("extension", task.id, ana.id, due_at=typed(days=-2))
    assert "must be after the class’s due time" in text_of(too_soon)
    room.post("extension", task.id, ana.id, due_at=typed(days=1))
    assert "is closed" in text_of(ben.client.post(room.url("start", task.id), follow=True))
    work = AtWork(ana, task)
    work.hand_in()
    lateness = [work.submissions("late")]
    for due_at in ("", typed(days=1)):
        room.post("extension", task.id, ana.id, due_at=due_at)
        lateness.append(work.submissions("late"))
    assert lateness == [[False], [True], [False]] and not ben.user.conversations.exists()


def test_after_the_due_time_only_a_request_for_a_revision_lets_a_pupil_hand_in_again(room):
    ana = at_work(room, due_at=typed(days=1), late_work="refused")
    ana.hand_in()
    Submission.objects.update(created_at=timezone.now() - timedelta(days=2))
    due(ana.task, days=-1)
    assert "asks for a revision" in ana.hand_in(SECOND).json()["error"]
    ask = reverse("classes:revision", args=ana.submissions("id"))
    room.client.post(ask, {"note": "Add the other side."})
    room.client.post(ask, {"action": "withdraw"})
    assert ana.hand_in(SECOND).status_code == 409
    room.client.post(ask, {"note": "Add the other side.", "due_at": typed(days=3)})
    assert "Revision asked for" in ana.home()
    assert "Add the other side." in ana.read("classes:assignment")
    assert "Change it first" in ana.hand_in().json()["error"]
    ana.hand_in(SECOND)
    room.post("edit_task", ana.task.id, title="Zoos again")
    assert ana.submissions("text", "late") == [(FIRST, False), (SECOND, False)]
    assert "Revision asked for" not in ana.home()
    assert "a newer text" in text_of(room.client.post(ask, {"action": "withdraw"}))


def test_an_exam_is_handed_in_by_finish_and_then_stays_as_it_was(room):
    ana = at_work(room, exam_minutes=40)
    ana.save(FIRST)
    assert "choose Finish" in ana.hand_in().json()["error"]
    for _ in range(2):
        ana.post(f"{ana.path}/exam/finish")
    ana.save(SECOND, exam_draft=SECOND)
    assert "exam is over" in ana.hand_in(SECOND).json()["error"]
    assert ana.submissions("text", "automatic") == [(FIRST, False)]
    assert "arrived after the exam" in room.read("work", ana.conversation.id)
    assert "were not handed in" in ana.read()
    room.client.post(reverse("classes:revision", args=ana.submissions("id")))
    assert 'id="hand-in"' in ana.read() and ana.hand_in(SECOND).status_code == 200


def test_an_exam_whose_page_is_closed_is_handed_in_when_each_pupils_own_time_is_up(room):
    task = room.set_task(exam_minutes=40)
    ana, ben, cem = (Pupil(room, name) for name in ("Ana", "Ben", "Cem"))
    room.post("extension", task.id, ben.id, extra_minutes=10)
    assert "Start the clock: 50 minutes" in text_of(ben.client.get("/"))
    works = [AtWork(pupil, task) for pupil in (ana, ben, cem)]
    room.post("extension", task.id, cem.id, extra_minutes=20)  # while the clock runs
    works[0].save(FIRST)
    counts = []
    for minutes in (39, 2, 10, 10):
        pass_time(minutes=minutes)
        collect_exams()
        counts.append([len(work.submissions("id")) for work in works])
    assert counts == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    assert works[0].submissions("text", "automatic", "late") == [(FIRST, True, False)]


def test_words_saved_after_an_exams_end_are_not_in_it(room):
    ana = at_work(room, exam_minutes=40)
    ana.save(FIRST)
    pass_time(minutes=41)
    ana.save(SECOND)
    assert ana.submissions("text") == [FIRST]


def test_an_exam_ends_when_its_assignment_closes_but_keeps_a_pupils_extra_time(room):
    task = room.set_task(exam_minutes=40, due_at=typed(minutes=20), late_work="refused")
    ana, ben = Pupil(room), Pupil(room, "Ben")
    room.post("extension", task.id, ben.id, extra_minutes=10)
    ends = [pupil.start(task).exam.due_at - task.due_at for pupil in (ana, ben)]
    assert ends == [timedelta(0), timedelta(minutes=10)]


@pytest.mark.parametrize("rules", [{}, {"exam_minutes": 40}, {"feedback_rounds": 1}])
def test_a_pupil_cannot_delete_handed_in_work_or_win_back_time_or_rounds(room, rules, fake):
    ana = at_work(room, **rules)
    ana.send() if rules else ana.hand_in()
    delete = reverse("delete_conversation", args=[ana.conversation.id])
    assert "You cannot delete" in text_of(ana.http.post(delete))
    room.post("remove", ana.pupil.id, losing=1)
    assert ("your receipt" in text_of(ana.http.get(delete))) == (not rules)
    assert ana.http.post(delete).status_code == 302 and not Conversation.objects.exists()


@pytest.mark.parametrize("how", ["task", "pupil", "class", "leaving"])
def test_a_teacher_loses_handed_in_work_only_on_purpose_and_the_pupil_keeps_it(room, owner, how):
    ana = AtWork(Pupil(room, user=owner), room.set_task())
    receipt = ana.hand_in().json()["receipt"]
    client, address = {
        "task": (room.client, room.url("delete_task", ana.task.id)),
        "pupil": (room.client, room.url("remove", ana.pupil.id)),
        "class": (room.client, room.url("delete")),
        "leaving": (ana.http, room.url("mine")),
    }[how]
    assert "1 text was handed in" in text_of(client.post(address))
    assert "Handed in" in room.read("task", ana.task.id)
    assert client.post(address, {"losing": 1}).status_code == 302
    assert receipt in ana.read("classes:assignment")
    assert "does not belong to a class" in ana.hand_in(SECOND).json()["error"]


def test_handing_in_counts_as_use_for_retention_and_the_text_goes_with_the_account(room, settings):
    settings.TUTOR_RETENTION_DAYS, long_ago = 30, timezone.now() - timedelta(days=31)
    ana = at_work(room)
    ben = AtWork(Pupil(room, "Ben"), ana.task)
    ben.hand_in()
    Conversation.objects.update(updated_at=long_ago)
    ana.hand_in()
    delete_due()
    assert Submission.objects.get().work.conversation == ana.conversation
    ana.http.post(reverse("survey:my_data"), {"password": PASSWORD, "sure": "on"})
    assert not Submission.objects.exists()


def test_a_teachers_preview_has_the_rules_and_is_never_counted(room, announced):
    task = room.set_task(action="draft", help="none", opens_at=typed(days=1))
    Pupil(room)
    room.post("preview_task", task.id)
    room.user = room.teacher
    preview = AtWork(room, task, room.teacher.conversations.get())
    assert "Preview." in preview.read() and TASK["text"] in preview.read()
    assert preview.send().status_code == 429 and preview.hand_in().status_code == 200
    assert room.read("class").count("0 of 1") == 2 and not announced
    assert "Not started" in room.read("task", task.id)
    assert room.post("delete_task", task.id).status_code == 302


def test_leaving_and_joining_again_gives_no_new_clock(room, owner):
    task = room.set_task(exam_minutes=40)
    ana = Pupil(room, user=owner)
    first = ana.start(task).exam

    def join_again():
        ana.client.post(room.url("mine"))
        ana.client.post(reverse("delete_conversation", args=[Conversation.objects.get().id]))
        assert not Conversation.objects.exists()
        return Pupil(room, user=owner)

    assert join_again().start(task).exam.due_at == first.due_at
    ana = join_again()
    owner.exam_starts.update(started_at=F("started_at") - timedelta(minutes=45))
    ana.client.post(room.url("start", task.id))
    assert not Conversation.objects.exists()
    assert "You started this exam before" in text_of(ana.client.get("/"))
    room.post("extension", task.id, ana.id, extra_minutes=15)
    assert "Start the clock: 10 minutes" in text_of(ana.client.get("/"))
