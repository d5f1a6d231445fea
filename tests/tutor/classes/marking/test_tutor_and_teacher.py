"""The tutor's notes and levels for a teacher, and the teacher's last word in later turns."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from tests.support.class_kit import text_of
from tests.support.fake_endpoint import name_of
from tests.support.mark_kit import (
    RUBRIC,
    Screen,
    at_work,
    hand_in,
    let_the_tutor_read,
    pile,
    pile_url,
    room_with_task,
)
from tests.support.pipeline_kit import sent
from tests.support.revision_kit import CLAIM, DOUBT, FIRST, THIN, Writer, set_answers
from tutor.classes.assignments.starting import give_again
from tutor.classes.marking.reading import MAX_TRIES
from tutor.models import Mark, TokenUse, TutorReading
from tutor.models.rubric import store_rubric
from tutor.pipeline.small.feedback import WORKS

in_threads = pytest.mark.django_db(transaction=True)
pytestmark = pytest.mark.sqlite_is_enough
BY_CRITERION = {
    "evidence": [{"quote": THIN, "comment": "This needs an example.", "verdict": "fault"}],
    "strength": "A clear view.",
    "weakness": "Thin support.",
    "criterion_1": {"quote": "", "reason": "One reason only.", "score": 2},
    "criterion_2": {"quote": "", "reason": "Easy to follow.", "score": 3},
}


def proposed(screen):
    return {each["criterion"]: each["score"] for each in screen.state["tutor"]["proposals"]}


def calls(fake, name):
    return sum(name_of(body) == name for body in fake.requests)


@in_threads
def test_a_text_without_feedback_gets_notes_and_levels_that_only_the_teacher_sees(fake):
    room = room_with_task(help="none")
    ana = hand_in(at_work(room))
    assert Screen(room, ana.submission).state["tutor"]["is_reading"]
    fake.answers["assess"] = BY_CRITERION
    let_the_tutor_read()
    screen = Screen(room, ana.submission)
    assert proposed(screen) == {"Ideas": 2, "Style": 3} and not screen.state["tutor"]["is_reading"]
    assert "Try “believe”." in screen.notes["beleive"]["text"]
    assert screen.notes[THIN]["kind"] == "evidence"
    assert TokenUse.objects.exists() and not Mark.objects.exists()

    screen.decide("beleive", "kept")
    screen.decide(THIN, "struck")
    screen.decide("informations", "kept", "No plural here.")
    statuses = [each["status"] for each in screen.state["fields"].values()]
    assert statuses == ["kept", "edited", "struck"]
    screen.give_back()
    desk = text_of(ana.client.get(reverse("conversation", args=[ana.conversation.id])))
    assert "Ms ito agrees with the tutor:" in desk and "Ms ito:</strong> No plural here." in desk
    shown = desk + ana.client.get(reverse("survey:download_my_data")).text
    unsent = ("needs an example", "One reason only", screen.notes["dont"]["text"])
    assert [words for words in unsent if words in shown] == []


@in_threads
def test_marking_goes_on_while_the_endpoint_is_down_and_the_levels_come_later(fake):
    room = room_with_task("analytical")
    submission = hand_in(at_work(room)).submission
    fake.fail("assess", 401)
    let_the_tutor_read()
    screen = Screen(room, submission)
    assert "beleive" in screen.notes and "will try again" in screen.state["tutor"]["no_proposal"]
    assert screen.set_levels(Overall=4).json()["total"] == 4
    assert TutorReading.objects.get().due_at > timezone.now()

    TutorReading.objects.update(tries=MAX_TRIES - 1, due_at=timezone.now() - timedelta(seconds=1))
    let_the_tutor_read()
    assert TutorReading.objects.get().due_at is None
    fake.reset()
    set_answers(fake, score=2)
    Screen(room, submission)
    let_the_tutor_read()
    screen = Screen(room, submission)
    assert (proposed(screen), screen.state["total"]) == ({"Overall": 2}, 4)
    assert screen.state["tutor"]["no_proposal"] == ""


@in_threads
def test_a_mark_follows_a_change_of_rubric_until_it_has_levels(fake):
    room = room_with_task("analytical")
    begun, marked = (hand_in(at_work(room, name)).submission for name in ("Ana", "Ben"))
    set_answers(fake)
    let_the_tutor_read()
    Screen(room, begun).comment(THIN, "Why?")
    Screen(room, marked).set_levels(Overall=4)
    room.task.rubric = store_rubric(room.teacher, RUBRIC).key
    room.task.save()
    give_again(room.task)
    fake.answers["assess"] = BY_CRITERION
    pile(room)
    let_the_tutor_read()
    assert proposed(Screen(room, begun)) == {"Ideas": 2, "Style": 3}
    assert Screen(room, begun).set_levels(Ideas=1, Style=1).json()["total"] == 3
    older = Screen(room, marked)
    assert proposed(older) == {"Overall": 3} and "before the rubric changed" in older.page.text


@in_threads
def test_a_small_model_proposes_no_level_and_an_older_text_is_read_when_marking_begins(
    fake, monkeypatch
):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    room = room_with_task()
    submission = at_work(room).conversation.class_work.submissions.create(number=1, text=FIRST)
    pile(room)
    let_the_tutor_read()
    screen = Screen(room, submission)
    assert proposed(screen) == {} and "too small" in screen.state["tutor"]["no_proposal"]
    assert "beleive" in screen.notes and not calls(fake, "assess")


@in_threads
def test_the_tutor_knows_returned_comments_and_drops_what_the_teacher_struck(fake):
    room = room_with_task("analytical")
    ana = at_work(room)
    writer = Writer(ana.user, ana.conversation)
    set_answers(fake)
    writer.get_feedback()
    hand_in(ana)
    let_the_tutor_read()
    screen = Screen(room, ana.submission)
    assert (proposed(screen), calls(fake, "assess")) == ({"Overall": 3}, 1)
    assert len(screen.notes) == len(screen.state["notes"])  # none is there twice
    [doubted] = [words for words, note in screen.notes.items() if note["text"] == DOUBT]
    for words in (doubted, "beleive"):
        screen.decide(words, "struck")
    screen.comment(THIN, "This is your best point.")
    screen.save({"level:Overall": 4, "closing": "Add an ending."})

    def after_feedback(draft):
        turn = writer.get_feedback(draft)
        answer = writer.get("notes").json()
        notes = [*answer["notes"], *answer["language"]["notes"]]
        return turn, {note["quote"] for note in notes}, sent(fake, "reply")

    _, quotes, told = after_feedback(FIRST)
    assert {doubted, THIN, "beleive"} <= quotes and "best point" not in told

    screen.give_back()
    turn, quotes, told = after_feedback(f"I am always tired. {FIRST}")
    assert not {doubted, THIN, "beleive"} & quotes and "informations" in quotes
    assert turn.outcome["assessment"]["evidence"] == [] and DOUBT not in told
    assert f'On "{THIN}": "This is your best point."' in told
    assert "Add an ending." in told and "Overall: 4 of 5" in told
    assert f'Your note on "{CLAIM}' in told and "Never contradict them" in told
    assert "best point" not in sent(fake, "assess")


@in_threads
def test_a_small_model_does_not_praise_the_words_that_the_teacher_has_commented_on(
    fake, monkeypatch
):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    room = room_with_task("analytical")
    ana = hand_in(at_work(room))
    writer, screen = Writer(ana.user, ana.conversation), Screen(room, ana.submission)
    screen.comment(FIRST, "None of this answers the question.")
    assert WORKS in writer.get_feedback().reply
    screen.give_back()
    assert WORKS not in writer.get_feedback().reply


def add_marks(room, pairs, teacher):
    """Each pair has the tutor's level for Ideas, and the teacher's. Nobody sets one for Style."""
    work = at_work(room, f"Pupil{Mark.objects.count()}").conversation.class_work
    for number, (tutors, teachers) in enumerate(pairs, 1):
        submission = work.submissions.create(number=number, text=FIRST)
        proposals = {name: {"score": tutors, "reason": ""} for name in ("Ideas", "Style")}
        TutorReading.objects.create(
            submission=submission, rubric=room.task.rubric, proposals=proposals
        )
        Screen(teacher, submission).set_levels(Ideas=teachers)


@pytest.mark.django_db
def test_agreement_needs_ten_levels_that_this_teacher_set_and_says_which_way_the_tutor_leans():
    room = room_with_task()
    add_marks(room, [(2, 1)] * 3 + [(3, 2)] * 3 + [(4, 3)] * 3, room)
    add_marks(room, [(1, 4)], room.add_co_teacher())
    assert "When you have set a level on 10 texts" in pile(room)
    add_marks(room, [(4, 4)], room)
    page = room.client.get(pile_url(room))
    [ideas] = page.context["agreements"]
    # The mean squared difference is 0.9. By chance it is 0.69 + 0.96 + 0.9², from the variances.
    assert (ideas.count, ideas.kappa) == (10, pytest.approx(1 - 0.9 / 2.46))
    assert "Higher than you" in text_of(page) and "+0.9 of a level" in text_of(page)
