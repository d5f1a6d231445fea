"""The task bank, the word target, and exams."""

import re
import tomllib
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from survey.personal.own_data import data_of
from survey.taking_part.enrolment import join
from tests.support.participant_kit import make_study
from tutor.drafts.features import features_of
from tutor.language.rubrics import RUBRICS
from tutor.models import Conversation, Exam
from tutor.pipeline.terms import MAX_TASK_CHARS
from tutor.practice import exams
from tutor.practice.exams import IN_AN_EXAM
from tutor.practice.tasks import FOLDER, LEVELS, bank
from tutor.templatetags.practice import paragraphs


@pytest.fixture
def learner(client, owner):
    client.force_login(owner)
    return client


@pytest.fixture
def post(learner, conversation):
    def post(route, **body):
        return learner.post(
            f"/api/conversations/{conversation.id}/{route}/", body, content_type="application/json"
        )

    return post


def due_in(seconds):
    Exam.objects.update(due_at=timezone.now() + timedelta(seconds=seconds))


def test_the_bank_has_forty_different_tasks_over_every_rubric_and_level():
    tasks = bank().values()
    assert (
        len({task.text for task in tasks})
        == len({task.title for task in tasks})
        == len(tasks)
        >= 40
    )
    assert len(tasks) == sum(
        len(tomllib.loads(file.read_text(encoding="utf-8"))) for file in FOLDER.iterdir()
    )
    assert min(Counter(task.rubric for task in tasks)[rubric] for rubric in RUBRICS) >= 6
    assert {task.level for task in tasks} == set(LEVELS)
    assert "own" not in bank()  # that address is taken


def test_each_task_has_the_parts_that_its_type_needs():
    for task in bank().values():
        parts = {heading: words for heading, words in paragraphs(task.text) if heading}
        assert len(task.text) < MAX_TASK_CHARS and 5 <= task.words / task.minutes + 1 <= 25, (
            task.key
        )
        if task.rubric == "integrated":
            reading, lecture = task.text.split("Reading:")[1].split("Lecture (transcript):")
            assert 180 <= len(reading.split()) <= 240 and len(lecture.split()) >= 150, task.key
        if task.rubric in ("integrated", "discussion"):
            assert "invented" in task.text and len(parts) == (
                3 if task.rubric == "discussion" else 2
            ), task.key
        if task.rubric == "email":
            assert task.text.count("•") == 3, task.key


def test_a_learner_filters_the_bank_and_starts_a_task(learner, owner):
    page = learner.get("/tasks/?type=email&level=A2").text
    assert set(re.findall(r'"/tasks/([\w-]+)/"', page)) == {
        "own",
        "weekend-visit",
        "missed-class",
        "bag-on-the-train",
    }
    assert "Started" not in page
    desk = learner.post("/tasks/missed-class/", {"words": 80, "minutes": 10}, follow=True)
    started = owner.conversations.get()
    assert (started.task, started.rubric, started.word_target) == (
        bank()["missed-class"].text,
        "email",
        80,
    )
    assert "Ms Okafor" in desk.text and not Exam.objects.exists()
    assert learner.get("/tasks/").text.count("Started") == 1
    assert "see all tasks" in learner.get("/tasks/?type=integrated&level=A2").text
    assert learner.get("/tasks/no-such-task/").status_code == 404


def test_ones_own_task_stays_text_and_is_not_lost_when_the_form_is_refused(learner, owner):
    form = {"text": "Explain <b>tides</b>.\r\n" * 20, "rubric": "analytical", "exam": "1"}
    refused = learner.post("/tasks/own/", form).text
    assert (
        "how many minutes" in refused
        and "&lt;b&gt;tides" in refused
        and not owner.conversations.exists()
    )
    desk = learner.post("/tasks/own/", form | {"minutes": 20}, follow=True).text
    assert "<b>tides" not in desk and 'id="exam-clock"' in desk
    assert 1100 < owner.conversations.get().exam.seconds_left <= 1200


@pytest.mark.parametrize("words", [-1, 10_001, 2.5, "many", True, None])
def test_a_word_target_is_saved_and_a_bad_one_changes_nothing(post, conversation, words):
    assert post("target", words=300).json() == {"words": 300}
    assert "whole number, up to 10,000" in post("target", words=words).json()["error"]
    conversation.refresh_from_db()
    assert (conversation.word_target, conversation.draft_revision) == (300, 0)


@pytest.mark.django_db
def test_a_participant_has_no_target_tasks_or_progress(client, fake):
    participant, _ = join(make_study())
    client.force_login(participant.user)
    conversation = participant.user.conversations.create(setup=participant.version.setup)
    path = f"/api/conversations/{conversation.id}/target/"
    assert client.post(path, {"words": 5}, content_type="application/json").status_code == 403
    assert {client.get(page).url for page in ("/tasks/", "/words/", "/progress/")} == {"/study/"}


def test_in_an_exam_the_tutor_is_silent_until_the_learner_finishes(
    post, learner, conversation, fake
):
    failed = conversation.turns.create(key="old", message="Hello", status="failed")
    exams.start(conversation, 10)
    assert features_of(Conversation.objects.get()) == {"practice"}
    for refusal in (
        post("turns", key="a", message="Help me"),
        learner.post(f"/api/turns/{failed.id}/retry/"),
    ):
        assert refusal.json() == {"error": IN_AN_EXAM}
    assert conversation.turns.get().status == "failed"
    post("draft", draft="My exam answer.", revision=0)
    post("exam/finish")
    post("draft", draft="A better answer.", revision=1)
    post("exam/finish")
    assert data_of(conversation.owner)["conversations"][0]["exam"]["draft"] == "My exam answer."
    assert post("turns", key="a", message="Help me").json()["status"] == "queued"


def test_a_message_that_tells_of_danger_gets_the_help_contacts_in_an_exam(
    post, conversation, settings
):
    settings.TUTOR_HELP_CONTACTS = "Ms Rivera, room 12"
    exams.start(conversation, 10)
    assert "Ms Rivera" in post("turns", key="a", message="I want to kill myself.").json()["error"]


def test_when_time_runs_out_the_last_save_counts_and_later_ones_change_only_the_draft(
    post, learner, conversation
):
    exams.start(conversation, 10)
    due_in(-2)
    assert learner.get(f"/api/conversations/{conversation.id}/exam/").json() == {"seconds_left": 0}
    post("draft", draft="Just in time.", revision=0)
    due_in(-3600)
    assert "You wrote 3 words" in learner.get(f"/conversations/{conversation.id}/").text
    post("draft", draft="Written an hour later.", revision=1)
    exam = Exam.objects.get()
    assert (exam.draft, exam.conversation.draft) == ("Just in time.", "Written an hour later.")
    assert exam.ended_at == exam.due_at and "look_up" in features_of(exam.conversation)


def test_late_words_count_only_from_a_save_that_is_taken_and_the_text_of_the_end_stays(
    post, conversation
):
    exams.start(conversation, 10)
    post("draft", draft="In time.", exam_draft="In time.", revision=0)
    due_in(-3600)
    assert (
        post("draft", draft="An old tab.", exam_draft="An old tab.", revision=0).status_code == 409
    )
    post("draft", draft="In time.", exam_draft="In time.", revision=0)
    assert not post("exam/finish").json()["late"]
    post("draft", draft="In time, offline. Then more.", exam_draft="In time, offline.", revision=1)
    exam = data_of(conversation.owner)["conversations"][0]["exam"]
    assert (exam["draft"], exam["late_draft"]) == ("In time.", "In time, offline.") and exam[
        "late_at"
    ]
