"""The help that a teacher chooses holds on the server."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.urls import reverse

from accounts.models import User
from tests.support import rubric_kit
from tests.support.assignment_kit import AtWork
from tests.support.class_kit import TASK, Pupil, Room, text_of
from tests.support.pipeline_kit import sent
from tests.support.revision_kit import CLAIM, FIRST, SECOND, THIN, Writer, run, set_answers
from tutor.models import Turn
from tutor.models.rubric import store_rubric
from tutor.turns import live, runner

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def room(fake):
    set_answers(fake)
    return Room()


def at_work(room, **rules):
    return AtWork(Pupil(room), room.set_task(**rules))


def offered(work):
    answers = {
        "chat": work.send(message="Hello"),
        "check": work.check(FIRST),
        "look up": work.post(f"{work.path}/look-up", word="!"),  # 400 once it is allowed
        "plan": work.get("plan"),
        "versions": work.get("versions"),
    }
    return {name for name, answer in answers.items() if answer.status_code in (200, 400)}


def test_each_level_of_help_opens_only_its_routes_and_a_change_holds_at_once(room):
    ana = at_work(room)
    for level, routes in [
        ("none", set()),
        ("language", {"check"}),
        ("questions", {"chat", "versions"}),
        ("all", {"chat", "check", "look up", "plan", "versions"}),
    ]:
        Turn.objects.all().delete()
        room.post("edit_task", ana.task.id, help=level)
        assert offered(ana) == routes, level
        assert ('id="get-feedback"' in ana.read()) == ("chat" in routes)
        assert ("The chat is off here" in ana.read()) == ("chat" not in routes)
    turn = ana.post(f"turns/{Turn.objects.get().id}/stop").json()
    room.post("edit_task", ana.task.id, help="none")
    assert ana.post(f"turns/{turn['id']}/retry").status_code == 429
    assert ana.notes() == [] and "language" not in ana.get("notes").json()


@pytest.mark.parametrize("rules", [{"help": "none"}, {"exam_minutes": 30}])
def test_with_no_help_a_pupil_in_danger_gets_the_contacts(room, fake, rules):
    answer = at_work(room, **rules).send(message="I want to kill myself.").json()
    assert "emergency" in (answer.get("reply") or answer["error"])
    assert room.banners() and not fake.requests


def test_the_tutor_gets_the_sources_and_the_teachers_word_whatever_the_pupil_sends(room, fake):
    sources = {"source_title_2": "A keeper", "source_text_2": "Pandas live long. " * 700}
    ana = at_work(room, focus="We are practising counter-arguments.", **sources)
    assert "A keeper Pandas live long." in ana.read()
    own = {"task": "Say hello.", "rubric": "email"}
    assert ana.save(FIRST, **own).status_code == 200
    turn = ana.get_feedback(**own)
    given = f"{TASK['text']}\n\nSource 1:\nA keeper\n{sources['source_text_2'].strip()}"
    ana.conversation.refresh_from_db()
    assert {(each.task, each.rubric) for each in (turn, ana.conversation)} == {
        (given, "analytical")
    }
    assert all(given in sent(fake, step) for step in ("assess", "reply"))
    assert "practising counter-arguments" in sent(fake, "reply")
    assert "practising counter-arguments" not in sent(fake, "assess")
    assert ana.post(f"{ana.path}/printout", draft=FIRST).status_code == 200
    assert not ana.submissions("id")


def test_hidden_scores_reach_the_pupil_nowhere_but_the_notes_do(room, fake, monkeypatch):
    frames = []

    async def keep(turn):
        frames.append(json.dumps([turn.early, turn.outcome, turn.reply]))

    for module in (live, runner):
        monkeypatch.setattr(module, "publish", keep)
    evidence = [(THIN, "This needs an example.", "fault"), ("sleep matters", "A 4/5.", "praise")]
    set_answers(fake, score=4, concerns=[(CLAIM, "This keeps it at 4/5. Why?")], evidence=evidence)
    fake.answers["reply"] = "I give it 4 out of 5. Your view is clear."
    ana = at_work(room, show_scores="False")
    User.objects.filter(id=ana.pupil.user.id).update(is_researcher=True)
    ana.http.post(f"/{ana.path}/condition/", {"condition": "zero-shot"})
    turn = ana.get_feedback(estimate=3)
    ana.http.post(f"/{ana.path}/condition/", {"condition": "metacrit"})
    checked = ana.get_feedback(message="What is my score?")
    assert turn.reply == "Your view is clear." and "Thin support." in sent(fake, "reply")
    assert ana.note_on(THIN) and ana.versions("score", "estimate") == [(None, None)]
    shown = [
        *frames,
        ana.http.get(f"/api/{ana.path}/").text,
        ana.http.get(f"/api/turns/{checked.id}/checking/").text,
        ana.get("notes").text,
        ana.get("versions").text,
        ana.page().text,
        ana.post(f"{ana.path}/printout", draft=FIRST).text,
        ana.http.get(reverse("progress")).text,
        ana.http.get(reverse("timeline", args=[turn.id])).text,
        ana.http.get(reverse("survey:download_my_data")).text,
    ]
    for text in shown:
        assert not [
            mark for mark in ("4 out of", "4/5", 'score": 4', "score-number") if mark in text
        ]


def test_the_levels_of_a_teachers_own_rubric_are_hidden_too(room, fake):
    table = rubric_kit.table_of()
    fake.answers["assess"] = rubric_kit.answer(*[3] * len(table.criteria))
    ana = at_work(room, rubric=store_rubric(room.teacher, table).key, show_scores="False")
    turn = ana.get_feedback()
    assert "Reason 1." in sent(fake, "reply") and " out of " not in sent(fake, "reply")
    assert turn.outcome["assessment"] is None
    assert "Reason 1." not in ana.http.get(f"/api/{ana.path}/").text


def test_questions_only_shows_nothing_that_is_not_a_question(room, fake):
    fake.answers["questions"] = {
        "questions": [
            {"quote": CLAIM, "question": "Is that true of everyone?"},
            {"quote": "", "question": "Write “believe”. Can you see why?"},
            {"quote": "", "question": "Why not write “tired pupils often get lower marks”?"},
        ]
    }
    ana = at_work(room, help="questions")
    turn = ana.get_feedback()
    assert turn.reply.splitlines()[2:] == [f"- “{CLAIM}”. Is that true of everyone?"]
    assert ana.notes() == [] and ana.versions("score") == [None]
    assert {step.name for step in turn.steps.all()} == {"stage", "questions"}
    fake.answers["questions"] = {"questions": [{"quote": "", "question": "Zoos are cruel."}]}
    turn = ana.get_feedback(message="Write my first sentence.")
    assert "cruel" not in turn.reply and "standard questions" in turn.outcome["notices"][0]


@pytest.mark.parametrize("rules", [{"help": "questions"}, {"show_scores": "False"}])
def test_a_small_model_keeps_to_the_rules_too(room, fake, monkeypatch, rules):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    ana = at_work(room, text="Should schools start later in the morning?", **rules)
    turn = ana.get_feedback()
    assert "Your reader may want to know more here." in turn.reply
    assert ("What works" in turn.reply) == ("help" not in rules)
    zero = ana.get_feedback("asdf qwer zxcv hjkl uiop")
    for each in (turn, zero):
        assert "score" not in f"{each.reply} {each.outcome['notices']}"
        assert not each.outcome["assessment"]


def test_rounds_are_counted_and_the_chat_gives_no_feedback_beside_them(room, fake):
    ana = at_work(room, feedback_rounds=2)
    fake.fail("reply", 400)
    failed = run(ana.send().json()["id"])
    fake.reset()
    set_answers(fake)
    assert failed.status == "failed" and "2 of 2 rounds left" in ana.read()
    ana.get_feedback()
    stopped = ana.post(f"turns/{ana.send(SECOND).json()['id']}/stop").json()
    assert "0 of 2 rounds left" in ana.get("assignment").json()["html"]
    for refused in (ana.send(SECOND), ana.post(f"turns/{failed.id}/retry")):
        assert "used all the rounds" in refused.json()["error"]
    assert ana.post(f"turns/{stopped['id']}/retry").status_code == 200
    run(stopped["id"])

    asked = ana.get_feedback(f"{SECOND} More.", message="How good is it now?")
    assert "only from **Get feedback**" in asked.reply
    fake.answers["stage"] = {"stage": "language"}
    answered = ana.get_feedback(f"{SECOND} More.", message="Is my grammar right?")
    for turn in (asked, answered):
        assert not turn.outcome["assessment"] and "concerns" not in turn.outcome
    assert "Do not judge my draft" in sent(fake, "reply") and len(ana.versions("id")) == 2


def test_two_requests_at_once_get_one_round(room):
    ana, together = at_work(room, feedback_rounds=1), threading.Barrier(3)

    def ask(tab):
        together.wait()
        try:
            answer = tab.send()
            return answer.status_code == 200 and tab.post(f"turns/{answer.json()['id']}/stop")
        finally:
            connection.close()

    tabs = [AtWork(ana.pupil, ana.task, ana.conversation) for _ in range(3)]
    with ThreadPoolExecutor(3) as threads:
        assert sum(map(bool, threads.map(ask, tabs))) == Turn.objects.count() == 1


def test_in_an_exam_the_tutor_is_silent_in_the_pupils_other_conversations_too(room):
    ana = at_work(room, exam_minutes=30)
    practice = Writer(ana.pupil.user)
    assert offered(ana) == set() and offered(practice) == {"plan", "versions"}
    assert "Finish and hand in" in text_of(ana.http.get(f"/{ana.path}/"))
    ana.post(f"{ana.path}/exam/finish")
    assert offered(ana) == offered(practice) >= {"chat", "check", "look up"}
