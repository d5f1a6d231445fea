"""What a teacher saves, how two teachers meet, hidden names, and the size of a class."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from accounts.models import User
from tests.support.class_kit import text_of
from tests.support.mark_kit import (
    LEVELS,
    Screen,
    at_work,
    hand_in,
    pile,
    pile_url,
    reply,
    room_with_task,
)
from tests.support.revision_kit import FIRST
from tutor.classes.marking.names import masked
from tutor.language.rubric_table import RubricTable
from tutor.models import ClassWork, Comment, Mark, TutorReading

pytestmark = pytest.mark.django_db


@pytest.fixture
def room():
    return room_with_task()


@pytest.fixture
def submission(room):
    return hand_in(at_work(room)).submission


def test_looking_makes_no_mark_and_the_total_comes_with_the_last_level(room, submission):
    screen = Screen(room, submission)
    assert not Mark.objects.exists() and "Not marked" in pile(room)
    assert screen.set_levels(Ideas=3).json()["total"] is None and "Begun" in pile(room)
    assert screen.set_levels(Style=2).json()["total"] == 8 and "Ready to return" in pile(room)
    screen.save({"closing": "Good start. 你好 \0"})
    key = screen.comment("dont hear", "Which form?")
    fields = Screen(room, submission).state["fields"]
    assert fields.pop(f"comment:{key}")["text"] == "Which form?"
    assert fields == {"level:Ideas": 3, "level:Style": 2, "closing": "Good start. 你好 "}
    assert screen.set_levels(Style=None).json()["total"] is None
    assert Mark.objects.get().set_by == {"Ideas": room.teacher.pk}


def test_two_teachers_changes_merge_and_neither_overwrites_the_other_unseen(room, submission):
    mine, theirs = Screen(room, submission), Screen(room.add_co_teacher(), submission)
    mine.save({"level:Ideas": 3, "closing": "Mine"})
    answer = theirs.save({"level:Ideas": 3, "level:Style": 1, "closing": "Theirs"}).json()
    assert answer["conflicts"] == ["closing"]
    assert answer["fields"] == {"level:Ideas": 3, "level:Style": 1, "closing": "Mine"}
    assert theirs.save({"closing": "Theirs"}).json()["conflicts"] == []  # now they have seen it
    assert (theirs.state["fields"]["closing"], theirs.state["teacher"]) == ("Theirs", "Mr li")
    assert mine.give_back().status_code == 409 and not Mark.objects.returned().exists()


def test_removing_a_comment_that_a_colleague_has_rewritten_is_a_conflict(room, submission):
    mine = Screen(room, submission)
    field = f"comment:{mine.comment('Parents', 'Whose?')}"
    theirs = Screen(room.add_co_teacher(), submission)
    theirs.save({field: theirs.state["fields"][field] | {"text": "All parents?"}})
    assert mine.save({field: None}).json()["conflicts"] == [field]
    assert Comment.objects.get().text == "All parents?"


def test_a_save_whose_answer_was_lost_is_no_conflict_and_a_late_one_changes_nothing(
    room, submission
):
    screen = Screen(room, submission)
    first = [{"field": "closing", "value": "Go", "seen": [None]}]
    second = [{"field": "closing", "value": "Good", "seen": [None, "Go"]}]
    for changes in (first, first, second):
        assert screen.post("save", changes=changes).json()["conflicts"] == []
    assert screen.post("save", changes=first).json()["fields"] == {"closing": "Good"}


def test_a_bad_change_names_its_cause_and_saves_nothing(room, submission):
    screen, field = Screen(room, submission), f"comment:{'a' * 32}"
    remark = {"start": 0, "end": 7, "status": "own", "text": "Hm"}
    for change, cause in [
        ({"level:Ideas": 5}, "must be one of: 4, 3, 2, 1"),
        ({"level:Ideas": True}, "must be one of"),
        ({"level:Voice": 2}, "no criterion “Voice”"),
        ({"closing": "x" * 20_001}, "the limit is 20,000"),
        ({"closing": 3}, "must be text"),
        ({"total": 12}, "no such field"),
        ({field: remark | {"end": len(FIRST) + 1}}, "on words of the text"),
        ({field: remark | {"start": "0"}}, "needs a start"),
        ({field: remark | {"text": "x" * 5001}}, "the limit is 5,000"),
    ]:
        assert cause in screen.save({"level:Style": 2} | change).json()["error"]
    assert screen.post("save", changes="all").status_code == 400
    assert "nothing to return" in screen.give_back().json()["error"]
    assert not Mark.objects.exists()


def test_a_level_that_is_a_range_takes_any_of_its_points_and_keys_count_from_the_lowest():
    bands = [{"lowest": 0, "score": 10}, {"lowest": 11, "score": 20}]
    criteria = [{"name": "Ideas", "levels": bands}, {"name": "Style", "levels": LEVELS[1:]}]
    room = room_with_task(RubricTable(name="Bands", criteria=criteria))
    screen = Screen(room, hand_in(at_work(room)).submission)
    assert screen.set_levels(Ideas=14.5, Style=2).json()["total"] == 16.5
    keys = [[choice.key for choice in row.levels] for row in screen.page.context["rows"]]
    assert keys == [["1", "2"], ["2", "3", "4"]]


def test_a_teacher_is_offered_their_own_comments_the_commonest_first(room, submission):
    screen = Screen(room, submission)
    for words, text in [("Schools", "Why?"), ("Parents", "Why? "), ("alarm", "Nice detail")]:
        screen.comment(words, text)
    Screen(room.add_co_teacher(), submission).comment("sleep", "A colleague’s")
    assert Screen(room, submission).page.context["start"]["frequent"] == ["Why?", "Nice detail"]


def test_hidden_names_are_in_no_page_title_order_or_link(room):
    names = ["Abebe", "Bashir", "Chiara", "Dmitri", "Eun-ji", "Farouk", "Giulia", "Hiroto"]
    pupils = [hand_in(at_work(room, name), f"{name}\n\n{FIRST}") for name in names]
    first = Screen(room, pupils[0].submission)
    first.set_levels(Ideas=1)
    first.give_back()
    reply(pupils[0], "Why?")
    room.client.post(pile_url(room, "hide_names"), {"names": "hidden"})
    listed = room.client.get(pile_url(room))
    screens = {pupil.submission.id: Screen(room, pupil.submission) for pupil in pupils}
    shown = listed.text + "".join(screen.page.text for screen in screens.values())
    secrets = [str(each) for pupil in pupils for each in (pupil.membership, pupil.conversation.id)]
    assert [secret for secret in secrets if secret in shown] == []
    entries = listed.context["entries"]
    assert [entry.name for entry in entries] == sorted(entry.name for entry in entries)
    nexts = [screens[entry.id].page.context["neighbours"].next for entry in entries]
    assert nexts == [*(entry.id for entry in entries[1:]), None]
    room.client.post(pile_url(room, "hide_names"), {"names": "shown"})
    assert [entry.name for entry in room.client.get(pile_url(room)).context["entries"]] == names


def test_a_name_in_the_text_is_covered_but_not_a_word_that_is_a_part_of_it():
    text = "May Will, 7b\nIn May we will read, said may will to us all.\nYours, May"
    covered = "••• ••••, 7b\nIn May we will read, said •••••••• to us all.\nYours, •••"
    assert masked(text, "Will, May") == covered


@pytest.mark.parametrize(
    ("listed", "text", "covered"),
    [
        ("Zoë Groß", "😴 By Zoe Gross", "😴 By ••• •••••"),
        ("Zoe Gross", "My own name is Zoë Groß, you see.", "My own name is ••••••••, you see."),
        ("Zoë O’Neil", "Zoe\u0308 O'Neil\nZoe\u0308", "•••• ••••••\n••••"),
        ("李娜", "李娜, 7b", "••, 7b"),
        ("Zoë Rose", "Zoey 🌹", "Zoey 🌹"),
    ],
)
def test_a_name_is_covered_with_or_without_its_accents(listed, text, covered):
    assert masked(text, listed) == covered


def test_a_newer_hand_in_takes_the_place_of_the_marked_one(room):
    ana = hand_in(at_work(room))
    old = ana.submission
    Screen(room, old).set_levels(Ideas=1, Style=1)
    hand_in(ana, FIRST + " So start later.")
    assert "handed in again" in text_of(Screen(room, old).page)
    assert "Hand-in 1</a>: marked 3" in text_of(Screen(room, ana.submission).page)
    assert "0 of 1 marked" in pile(room)


def test_asking_for_a_revision_leads_back_to_the_text(room, submission):
    link = reverse("classes:revision", args=[submission.id]) + "?from=marking"
    assert link in Screen(room, submission).page.text
    page = room.client.post(link, {"note": "Add an ending."}, follow=True)
    assert "Revision asked for" in page.text and page.context["start"]["id"] == submission.id


def test_a_pupil_who_has_left_can_no_longer_be_marked(room, submission):
    screen = Screen(room, submission)
    submission.work.membership.delete()
    assert screen.set_levels(Ideas=1).status_code == 404
    assert "Nothing to mark yet" in pile(room)


def add_marked_texts(room, count):
    for _ in range(count):
        user = User.objects.create(username=f"pupil{User.objects.count()}")
        work = ClassWork.objects.create(
            conversation=user.conversations.create(),
            membership=room.school_class.memberships.create(pupil=user, name=user.username),
            task=room.task,
        )
        submission = work.submissions.create(number=1, text=FIRST)
        TutorReading.objects.create(submission=submission, rubric=room.task.rubric)
        mark = Mark.objects.create(submission=submission, rubric=room.task.rubric)
        mark.comments.create(start=0, end=7, text="Why?", author=room.teacher)


def test_the_pages_make_as_many_queries_for_a_large_class(room, submission):
    def queries():
        with CaptureQueriesContext(connection) as made:
            room.client.get(reverse("marking:screen", args=[submission.id]))
            room.client.get(pile_url(room))
        return len(made)

    add_marked_texts(room, 2)
    queries()
    few = queries()
    add_marked_texts(room, 20)
    assert queries() == few
