"""Did each arm get its treatment? The turns here go through the real pipeline."""

import asyncio

import pytest

from survey.analysis.arms import PAPER_ARMS
from survey.results.results import results_of
from survey.results.tidy import tables_of
from survey.studies.fidelity import Situation, due_steps, flags_of
from tests.support.pipeline_kit import ESSAY
from tests.support.results_kit import add_turn, finisher, open_study
from tutor.turns import runner

# The steps with no `due`. The check notices when they fail, but not when they never began.
NEVER_DUE = ["plan", "weigh_reply"]


@pytest.fixture
def person(transactional_db, researcher, fake):
    fake.answers["stage"] = {"stage": "reflection"}
    return finisher(open_study(researcher))


def run(person, condition="metacrit", **values):
    turn = add_turn(person, condition, **{"status": "queued", "draft": ESSAY} | values)
    asyncio.run(runner.run(turn.id))
    return turn


def column(person, name):
    return list(tables_of(person.study).turns[name])


@pytest.mark.sqlite_is_enough
def test_sound_turns_run_every_due_step_and_lose_that_if_any_step_is_taken_away(person, fake):
    fake.answers["vocab_fetch"] = {"words": ["alarm"]}
    for stage, draft in (
        ("vocabulary", ""),
        ("reflection", ESSAY),
        ("reflection", ""),
        ("none", ESSAY),
    ):
        fake.answers["stage"] = {"stage": stage}
        for condition in PAPER_ARMS:
            turn = run(person, condition, message="Is alarm right?", draft=draft)
            assert column(person, "all_steps_ran") == [True], (stage, condition)
            due = turn.steps.exclude(name__in=NEVER_DUE)
            for step in due.exclude(name="extract") if draft else due:
                turn.steps.filter(id=step.id).update(cancelled=True)
                assert column(person, "missed_steps") == [step.name]
                turn.steps.filter(id=step.id).update(cancelled=False)
            turn.delete()


def test_a_draft_sent_in_the_chat_makes_a_score_due_in_later_turns_too(person, fake):
    fake.answers["extract"] = {"first": 1, "last": 4}
    turns = [run(person, message=ESSAY, draft=""), run(person, message="And now?", draft="")]
    assert column(person, "all_steps_ran") == [True, True]
    turns[1].steps.filter(name="assess").delete()
    assert column(person, "missed_steps") == ["", "assess"]


def test_full_paths_flags_fallbacks_and_failures_are_counted(person, fake):
    run(person)
    fake.answers |= {
        "reasoning_check": {"needs_reasoning": False},
        "monitor": {"concerns": [], "flag": False},
    }
    run(person)
    fake.fail("aggregate", 401)
    run(person)
    fake.fail("reply", 401)
    run(person)
    add_turn(person, status="stopped")
    add_turn(person, stage="support")
    arm = results_of(person.study)["fidelity"]["metacrit"]
    shares = {
        name: (value["count"], value["of"]) for name, value in arm.items() if "of" in str(value)
    }
    assert shares == {
        "all_steps_ran": (2, 4),
        "fell_back": (1, 4),
        "failed": (1, 4),
        "full_path": (1, 3),
        "flag_raised": (1, 3),
    }
    assert (arm["missed_steps"], arm["stopped"], arm["support"]) == ({"aggregate": 1}, 1, 1)


def test_steps_count_across_attempts(person, fake):
    fake.fail("aggregate", 401, times=1)
    fake.fail("reply", 401, times=1)
    turn = run(person)
    assert column(person, "status") == ["failed"]
    type(turn).objects.filter(id=turn.id).update(status="queued")
    asyncio.run(runner.run(turn.id))
    assert not turn.steps.filter(attempt=2, name="monitor").exists()
    assert column(person, "all_steps_ran") == [True]
    assert column(person, "prompt_tokens") == [
        sum(step.prompt_tokens or 0 for step in turn.steps.all())
    ]


def test_an_answer_to_an_exercise_is_due_no_score(person, fake):
    fake.answers["stage"] = {"stage": "language"}
    setting = run(person, message="Check my grammar, please.")
    setting.refresh_from_db()
    answering = run(person, message=setting.outcome["exercise"]["sentence"])
    assert not answering.steps.filter(name="assess").exists()
    assert column(person, "missed_steps") == ["", ""]


def test_a_ruling_that_failed_counts_as_missed():
    turn = Situation("multi-agent", "discussion", in_editor=True)
    records = [
        {"name": name, "cancelled": False, "error": "", "result": {}}
        for name in due_steps(turn, {})
    ]
    failed = {"name": "weigh_reply", "cancelled": False, "error": "No answer.", "result": None}
    assert flags_of(turn, "done", [*records, failed])["missed_steps"] == "weigh_reply"
