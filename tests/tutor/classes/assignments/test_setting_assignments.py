"""Setting an assignment, its times, and using it again."""

import json
from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.assignment_kit import AtWork, typed
from tests.support.class_kit import TASK, Pupil, Room, text_of
from tutor.classes.assignments.content import content_of
from tutor.language.rubric_table import RubricTable
from tutor.models import ClassTask, RubricVersion, SchoolClass
from tutor.models.rubric import rubric_table, store_rubric

pytestmark = pytest.mark.django_db
RULES = {
    "source_title_1": "El zoo",
    "source_text_1": "Un panda.\n\n你好",
    "max_words": 300,
    "late_work": "refused",
    "help": "questions",
    "feedback_rounds": 2,
    "show_scores": "False",
    "exam_minutes": 40,
    "focus": "Counter-arguments.",
}
LEVELS = [{"score": 2, "descriptor": "Clear."}, {"score": 0.5, "descriptor": "Unclear."}]
TABLE = RubricTable(name="Year 7", criteria=[{"name": "Ideas", "weight": 2, "levels": LEVELS}])


@pytest.fixture
def room():
    return Room()


def load(room, content):
    return room.post("load_task", file=SimpleUploadedFile("zoos.json", content))


@pytest.mark.parametrize(
    ("local", "stored", "shown"),
    [
        ("2030-03-30T17:00", datetime(2030, 3, 30, 16, tzinfo=UTC), "Sat 30 March 2030, 17:00 CET"),
        (
            "2030-03-31T17:00",
            datetime(2030, 3, 31, 15, tzinfo=UTC),
            "Sun 31 March 2030, 17:00 CEST",
        ),
    ],
)
def test_times_are_in_the_classes_zone_on_both_sides_of_daylight_saving(room, local, stored, shown):
    task = room.set_task(time_zone="Europe/Madrid", due_at=local)
    assert task.due_at == stored and f'value="{local}"' in room.read("edit_task", task.id)
    assert f"Due {shown}" in text_of(Pupil(room).client.get("/"))
    room.post("time_zone", time_zone="Asia/Kathmandu")
    assert "45 UTC+0545" in room.read("task", task.id)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"due_at": "2030-03-31T02:30"}, "The clocks change"),
        ({"due_at": "2030-10-27T02:30"}, "The clocks change"),
        ({"due_at": "01/02/2030 10:00"}, "such as 2030-03-27"),
        ({"due_at": "0001-01-01T00:00"}, "The year must be"),
        ({"opens_at": "2030-01-02T09:00", "due_at": "2030-01-01T09:00"}, "after the time when"),
        ({"late_until": "2030-01-02T09:00"}, "needs a due time"),
        ({"time_zone": "../etc"}, "Select a valid choice"),
        ({"max_words": 100}, "cannot be under the fewest"),
        ({"source_title_9": "A name"}, "Paste its text"),
        ({"source_text_1": "a" * 30_001}, "the limit is 30,000"),
        ({"feedback_rounds": 0}, "greater than or equal to 1"),
    ],
)
def test_a_mistake_is_named_and_the_rest_of_the_form_is_kept(room, wrong, message):
    page = text_of(room.post("new_task", **TASK | {"time_zone": "Europe/Madrid"} | wrong))
    assert message in page and TASK["text"] in page and not ClassTask.objects.exists()


def test_only_ones_own_rubric_can_be_chosen_and_the_desk_names_it(room):
    mine, theirs = (store_rubric(each.teacher, TABLE) for each in (room, Room("kim")))
    assert "valid choice" in text_of(room.post("new_task", **TASK | {"rubric": theirs.key}))
    ana = AtWork(Pupil(room), room.set_task(rubric=mine.key))
    assert "Year 7" in ana.read() and ana.save("Zoos.", rubric=mine.key).status_code == 200


def test_the_first_releases_form_leaves_the_newer_rules_as_they_are(room):
    task = room.set_task(**RULES, due_at=typed(days=1))
    room.post("edit_task", task.id, **TASK | {"title": "Parks"})
    edited = ClassTask.objects.get()
    assert content_of(edited) == content_of(task) | {"title": "Parks"}
    assert edited.due_at == task.due_at and not edited.show_scores and edited.sources


def test_an_edit_can_reach_those_who_have_started(room):
    ana = AtWork(Pupil(room), room.set_task())
    room.post("edit_task", ana.task.id, text="Should parks close?", for_started="on")
    assert "Should parks close?" in ana.read() and TASK["text"] not in ana.read()


def test_a_draft_is_unseen_and_one_that_is_not_open_shows_only_its_title(room):
    ana, task = Pupil(room), room.set_task(action="draft", opens_at=typed(days=1))
    start = room.url("start", task.id)
    assert "Zoos" not in text_of(ana.client.get("/")) and ana.client.post(start).status_code == 404
    room.post("publish_task", task.id)
    page = text_of(ana.client.post(start, follow=True))
    assert "You can start on" in page and TASK["text"] not in page
    assert not ana.user.conversations.exists()
    room.post("edit_task", task.id, opens_at="")
    ana.start(task)
    room.post("publish_task", task.id, action="draft")
    assert not ClassTask.objects.get().is_draft


def test_a_pupils_list_begins_with_what_is_due_soonest(room):
    ana = Pupil(room)
    for title, days in [("Second", 5), ("Done", 1), ("First", 2)]:
        room.set_task(title=f"{title} one", due_at=typed(days=days))
    room.set_task(title="Undated one")
    AtWork(ana, ClassTask.objects.get(title="Done one")).hand_in()
    page = text_of(ana.client.get("/"))
    titles = ["First one", "Second one", "Undated one", "Done one"]
    assert sorted(titles, key=page.index) == titles


def test_a_copy_is_a_draft_in_a_class_of_ones_own_and_keeps_only_times_to_come(room):
    other = room.teacher.classes.create(name="7c")
    coming, past = (room.set_task(**RULES, due_at=typed(days=days)) for days in (3, -3))
    refused = room.post("copy_task", coming.id, to=Room("kim").school_class.id)
    assert "valid choice" in text_of(refused)
    for task in (coming, past):
        room.post("copy_task", task.id, to=other.id)
    copies = other.tasks.order_by("id")
    assert [(content_of(each), each.is_draft) for each in copies] == [(content_of(past), True)] * 2
    assert [each.due_at for each in copies] == [coming.due_at, None]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_takes_an_assignment_and_its_rubric_to_another_teacher(room, encoding):
    task = room.set_task(**RULES, rubric=store_rubric(room.teacher, TABLE).key)
    saved, kim = room.client.get(room.url("save_task", task.id)).getvalue(), Room("kim")
    for _ in range(2):
        load(kim, saved.decode().replace("\n", "\r\n").encode(encoding))
    first, second = kim.school_class.tasks.all()
    assert content_of(first) == content_of(task) and first.is_draft
    assert rubric_table(first.rubric) == TABLE
    assert first.rubric == second.rubric == RubricVersion.objects.get(owner=kim.teacher).key


def test_a_file_names_a_built_in_rubric_and_a_bad_one_changes_nothing(room):
    saved = json.loads(room.client.get(room.url("save_task", room.set_task().id)).getvalue())

    def changed(**assignment):
        return json.dumps(saved | {"assignment": saved["assignment"] | assignment})

    for content, message in [
        ("title,text", "is no assignment file"),
        (json.dumps({"format": "metacrit-tutor-study"}), "not an assignment file"),
        (json.dumps(saved | {"format_version": 2}), "from a newer MetaCrit Tutor"),
        (json.dumps(saved | {"rubric": {"name": "A", "criteria": []}}), "from 1 to 40 criteria"),
        (changed(help="some"), "assignment.help"),
        (changed(show_score=False), "assignment.show_score"),
        (changed(max_words=3), "under the fewest"),
    ]:
        assert message in text_of(load(room, content.encode()))
    assert ClassTask.objects.count() == 1
    load(room, changed().encode())
    assert list(ClassTask.objects.values_list("rubric", flat=True)) == ["analytical"] * 2
    assert not RubricVersion.objects.exists()


def test_an_archived_class_takes_nothing_new_keeps_all_and_can_be_restored(room, client):
    ana, unstarted = AtWork(Pupil(room), room.set_task()), room.set_task(title="Cars")
    receipt = ana.hand_in().json()["receipt"]
    room.post("archive", action="archive")
    assert "class has ended" in ana.hand_in("More.").json()["error"]
    assert "class has ended" in text_of(client.get(room.link), 403)
    ana.http.post(room.url("start", unstarted.id))
    assert not unstarted.work.exists() and receipt in room.read("work", ana.conversation.id)
    assert "Archived classes (1)" in text_of(room.client.get("/classes/"))
    room.post("archive", action="restore")
    assert ana.hand_in("More.").status_code == 200


def test_a_class_is_copied_with_its_assignments_as_drafts_and_no_pupils(room):
    AtWork(Pupil(room), room.set_task(time_zone="Asia/Tokyo")).hand_in()
    room.set_task(title="Cars", **RULES)
    room.post("fixes", action="hide")
    room.post("copy_class", name="Next term", teacher_name="Ms Ito")
    copy = SchoolClass.objects.get(name="Next term", time_zone="Asia/Tokyo", show_fixes=False)
    assert list(map(content_of, copy.tasks.filter(is_draft=True, work=None))) == list(
        map(content_of, room.school_class.tasks.all())
    )
    assert not copy.memberships.exists() and copy.code != room.school_class.code


def test_a_draft_is_not_set_until_it_has_instructions(room):
    task = room.school_class.tasks.create(title="Zoos", rubric="analytical", is_draft=True)
    assert room.post("publish_task", task.id)["Location"] == room.url("edit_task", task.id)
    assert "Write and save its instructions" in room.read("edit_task", task.id)
    assert ClassTask.objects.get().is_draft
    room.post("edit_task", task.id, **TASK)
    assert "Your changes are saved." in room.read("task", task.id)
    room.post("publish_task", task.id)
    assert not ClassTask.objects.get().is_draft


@pytest.mark.parametrize("show_scores", [True, False])
def test_the_desk_opens_on_the_draft_and_speaks_of_scoring_only_if_scores_show(room, show_scores):
    desk = AtWork(Pupil(room), room.set_task(show_scores=show_scores)).read()
    assert ("Scoring your draft" in desk) == show_scores
    assert 'data-tab="draft">' in desk
