"""What reaches a pupil and when, their replies, and what is recorded of their writing."""

import base64
import io
import uuid
from datetime import timedelta

import docx
import pytest
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from tests.support.class_kit import add_version, text_of
from tests.support.mark_kit import (
    Screen,
    at_work,
    hand_in,
    pile,
    pile_url,
    post,
    reply,
    room_with_task,
)
from tests.support.revision_kit import FIRST, study_setup
from tutor.classes.assignments.rescheduling import ask_for_revision
from tutor.models import Comment, Conversation, Mark, MarkReply, Paste, Sitting, TutorReading
from tutor.operating.retention import delete_due
from tutor.signals import mark_returned

pytestmark = pytest.mark.django_db
COMMENT, CLOSING = "<b>Which</b> parents?", "A thoughtful start."


@pytest.fixture
def room():
    return room_with_task()


@pytest.fixture
def ana(room):
    return hand_in(at_work(room))


@pytest.fixture
def screen(room, ana):
    screen = Screen(room, ana.submission)
    screen.save({"level:Ideas": 4, "level:Style": 3, "closing": CLOSING})
    screen.key = screen.comment("Parents have to work", COMMENT)
    return screen


def desk_of(pupil):
    return pupil.client.get(reverse("conversation", args=[pupil.conversation.id]))


def all_that_is_shown(pupil):
    of_the_text = [
        "conversation",
        "versions",
        "api:state",
        "api:notes",
        "api:versions",
        "api:printout",
    ]
    paths = [reverse(name, args=[pupil.conversation.id]) for name in of_the_text]
    paths += [reverse(name) for name in ("home", "progress", "survey:download_my_data")]
    return "".join(pupil.client.get(path).text for path in paths)


def test_a_pupil_sees_a_mark_only_while_it_is_returned(ana, screen):
    def is_shown():
        shown = all_that_is_shown(ana)
        return [words in shown for words in (CLOSING, "parents?", "11 of 12", '"Ideas": 4')]

    assert not any(is_shown())
    screen.give_back()
    assert all(is_shown())
    desk = desk_of(ana)
    assert "From your teacher, Ms ito" in text_of(desk) and COMMENT not in desk.text
    assert screen.set_levels(Ideas=1).json()["conflicts"] == ["level:Ideas"]
    screen.post("take_back")
    assert not any(is_shown())
    assert screen.set_levels(Ideas=1).json()["total"] == 5


def test_each_return_is_announced_once_and_a_failing_receiver_undoes_it(screen):
    totals = []

    def listen(mark, **_):
        totals.append(mark.total)
        assert mark.returned_at
        if mark.total == 3:
            raise RuntimeError

    mark_returned.connect(listen)
    try:
        screen.give_back()
        assert screen.give_back().status_code == 200
        screen.post("take_back")
        screen.set_levels(Ideas=1, Style=1)
        with pytest.raises(RuntimeError):
            screen.give_back()
    finally:
        mark_returned.disconnect(listen)
    assert totals == [11, 3] and not Mark.objects.returned().exists()


def test_returning_all_takes_the_ticked_marks_as_the_page_showed_them(room, screen):
    changed, unticked = (Screen(room, hand_in(at_work(room, name)).submission) for name in "BC")
    changed.set_levels(Ideas=2, Style=2)
    unticked.set_levels(Ideas=2)
    page = room.client.get(pile_url(room))
    assert page.text.count(" checked") == 2
    ticked = [f"{each.id}:{each.revision}" for each in page.context["entries"] if each.is_done]
    changed.set_levels(Style=3)
    answer = room.client.post(pile_url(room, "return_chosen"), {"mark": ticked}, follow=True)
    assert "You returned 1 mark." in text_of(answer)
    assert "1 mark was not returned" in text_of(answer)
    assert [mark.submission for mark in Mark.objects.returned()] == [screen.submission]


def test_a_reply_reaches_the_teacher_once_and_outlasts_its_comment(room, ana, screen):
    assert reply(ana, "Too early").status_code == 409
    screen.give_back()
    sent = {"key": uuid.uuid4().hex, "comment": screen.key}
    assert [reply(ana, "Mine do.", **sent).status_code for _ in range(2)] == [200, 200]
    assert "write your reply" in reply(ana, " ").json()["error"]
    assert "1 new reply" in room.read("task", room.task.id) and "Ana: 1 reply" in pile(room)
    again = Screen(room, ana.submission)
    assert again.state["replies"] == [{"who": "Ana", "comment": screen.key, "text": "Mine do."}]
    assert "New replies" not in pile(room)
    again.post("answer", key=uuid.uuid4().hex, text="Then say so.")
    again.post("take_back")
    assert "Mine do." in all_that_is_shown(ana) and "Then say so." not in all_that_is_shown(ana)
    again.save({f"comment:{screen.key}": None})
    again.give_back()
    assert "Mine do." in text_of(desk_of(ana)) and "Then say so." in text_of(desk_of(ana))


def test_nobody_replies_to_another_pupils_mark(room, ana, screen):
    screen.give_back()
    ben = hand_in(at_work(room, "Ben"))
    assert reply(ben, "Hello", receipt=ana.submission.receipt).status_code == 409
    assert not MarkReply.objects.exists()


@pytest.mark.parametrize("is_returned", [True, False])
def test_a_reply_that_tells_of_danger_alerts_even_if_it_is_refused(room, ana, screen, is_returned):
    if is_returned:
        screen.give_back()
    answer = reply(ana, "I want to kill myself.")
    assert answer.json()["contacts"] and (answer.status_code == 200) == is_returned
    assert room.banners() and "in a reply to a teacher" in room.read("pupil", ana.id)


def test_a_teachers_download_has_their_words_and_the_mark_outlasts_their_account(room, ana, screen):
    colleague = room.add_co_teacher()
    theirs = Screen(colleague, ana.submission)
    theirs.comment("alarm", "A good detail")
    theirs.give_back()
    ask_for_revision(ana.submission, colleague.teacher, "Add a source")
    download = colleague.client.get(reverse("survey:download_my_data")).text
    assert "A good detail" in download and "alarm" not in download and "parents?" not in download
    assert "Add a source" in download
    colleague.teacher.delete()
    assert "Mr li:</strong> A good detail" in text_of(desk_of(ana))


def test_retention_counts_from_the_return_and_then_takes_everything(ana, screen, settings):
    settings.TUTOR_RETENTION_DAYS = 30
    long_ago = timezone.now() - timedelta(days=31)
    post(ana.client, "writing", ana.conversation.id, page="a", pastes="300")
    Conversation.objects.update(updated_at=long_ago)
    screen.give_back()
    assert delete_due()["conversations"] == 0
    reply(ana, "Thank you")
    tables = (Mark, Comment, MarkReply, TutorReading, Sitting, Paste)
    assert all(table.objects.exists() for table in tables)
    Conversation.objects.update(updated_at=long_ago)
    delete_due()
    assert not any(table.objects.exists() for table in tables)


def test_the_teacher_sees_how_the_text_came_about_up_to_the_hand_in(room):
    ana = at_work(room)

    def report(after_seconds, pastes="", page="a"):
        earlier = timedelta(seconds=after_seconds)
        Sitting.objects.update(
            started_at=F("started_at") - earlier, ended_at=F("ended_at") - earlier
        )
        post(ana.client, "writing", ana.conversation.id, page=page, pastes=pastes)

    for seconds, pastes in [(0, "12"), (90, "12 450"), (90, "12 450"), (3600, ""), (60, "")]:
        report(seconds, pastes)
    ana.conversation.turns.create(key="a", message="Is <i>this</i> a good start?", status="done")
    ana.conversation.versions.create(number=1, text="Schools should start later.")
    hand_in(ana)
    report(0, "999", page="b")
    page = Screen(room, ana.submission).page
    shown = text_of(page)
    assert "4 min, 1 version, 1 large paste, 1 message" in shown and "in 2 sittings" in shown
    assert "450 characters were pasted" in shown and "999 characters" not in shown
    assert "Is <i>this</i> a good start?" in shown and "<i>this" not in page.text
    assert "does not detect AI writing" in shown
    assert "and see your time and pastes" in text_of(desk_of(ana))
    assert "how long you wrote" in text_of(ana.client.get(room.url("mine")))


def test_nothing_is_recorded_of_a_pupils_own_practice(ana):
    post(ana.client, "writing", ana.user.conversations.create().id, page="a", pastes="300")
    assert not (Sitting.objects.exists() or Paste.objects.exists())


def test_of_a_studys_work_a_teacher_sees_only_the_text(room, fake):
    ana = at_work(room)
    ana.conversation.turns.create(key="a", message="Which arm is this?", status="done")
    version = ana.conversation.versions.create(number=1, text=FIRST)
    version.notes.create(kind="reasoning", start=0, end=7, hint="A doubt", rank=0)
    hand_in(ana)
    assert "A doubt" in Screen(room, ana.submission).page.text
    Conversation.objects.update(setup=study_setup())
    shown = Screen(room, ana.submission).page.text
    hidden = ("A doubt", "Which arm", "How it came about", str(ana.conversation.id))
    assert [words for words in hidden if words in shown] == []


def test_namesakes_are_told_apart_unless_names_are_hidden(room, ana):
    namesake = hand_in(at_work(room, "ana2"))
    room.school_class.memberships.filter(id=namesake.id).update(name="Ana", pupil_number="007")
    hand_in(at_work(room, "Ben"))
    for page in pile(room), room.read("grid"), room.read("lesson"), room.read("task", room.task.id):
        assert f">Ana ({ana.user.username})<" in page and ">Ana (007)<" in page and ">Ben<" in page
    assert 'Ana (007) <span class="hint">1 of 3' in text_of(Screen(room, namesake.submission).page)
    room.client.post(pile_url(room, "hide_names"), {"names": "hidden"})
    assert "(007)" not in pile(room) + text_of(Screen(room, namesake.submission).page)


def take_away(pupil, how, draft):
    path = f"/api/conversations/{pupil.conversation.id}/{how}/"
    return pupil.client.post(path, {"draft": draft}, content_type="application/json").json()


def test_a_download_and_a_print_hold_the_mark_only_once_it_is_returned(ana, screen):
    assert CLOSING not in take_away(ana, "printout", FIRST)["html"]
    screen.give_back()
    moved = f"A new start. {FIRST}"
    file = docx.Document(io.BytesIO(base64.b64decode(take_away(ana, "download", moved)["base64"])))
    [comment] = file.comments
    assert comment.author == "Ms ito" and COMMENT in comment.text
    lines = [paragraph.text for paragraph in file.paragraphs]
    assert {"From your teacher, Ms ito", CLOSING, "Your mark: 11 of 12", "Style: 3 of 4"} <= {
        *lines
    }
    printed = take_away(ana, "printout", moved)["html"]
    assert "<q>Parents have to work</q></p><p>&lt;b&gt;Which" in printed and CLOSING in printed
    rewritten = take_away(ana, "printout", "Nothing of it is left.")["html"]
    assert "<li>On “Parents have to work”: &lt;b&gt;Which" in rewritten


def test_the_teachers_own_comments_come_before_the_notes_that_they_kept(room):
    ana = at_work(room)
    add_version(ana.conversation, FIRST, slips=[("Spelling", "beleive")])
    screen = Screen(room, hand_in(ana).submission)
    screen.decide("beleive", "kept")
    screen.comment("Parents have to work", COMMENT)
    screen.give_back()
    desk = text_of(desk_of(ana))
    assert desk.index(COMMENT) < desk.index("agrees with the tutor")
    assert take_away(ana, "printout", FIRST)["html"].count("Look again.") == 1
