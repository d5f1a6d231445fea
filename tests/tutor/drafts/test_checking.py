"""“How I checked this”, from the steps that the real pipeline records."""

import html

import pytest
from asgiref.sync import async_to_sync
from django.urls import reverse

from tests.support import pipeline_kit
from tests.support.fake_endpoint import error
from tutor.models import Setup
from tutor.turns.snapshot import snapshot
from tutor.turns.store import record_of

pytestmark = pytest.mark.django_db
FIRST, PLAN = "Add a second example about Ana.", "Ask what shows that <b>all</b> students suffer."
NO_DOUBT = {"concerns": [], "flag": False}


def doubt(quote, problem):
    return {"concerns": [{"quote": quote, "problem": problem}], "flag": True}


def synthesis(answer):
    return dict.fromkeys(["agreed", "conflicts", "settled", "unique", "merged"], "-") | {
        "answer": answer
    }


@pytest.fixture
def answers(fake):
    fake.answers |= {
        "stage": {"stage": "ideas"},
        "vocab_fetch": {"words": []},
        "brainstorm": {"background": "Sleep.", "answer": FIRST},
        "monitor": doubt("bad for everyone", "One friend is not everyone."),
        "control": doubt("words that nobody wrote", "Some parents start work early."),
        "synthesize": synthesis(PLAN),
    }
    return fake.answers


@pytest.fixture
def turn(conversation):
    return conversation.turns.create(key="1", message="Is this true?", status="done", stage="ideas")


@pytest.fixture
def attempt(turn, client, owner, fake):
    """Runs one more attempt at the turn, and gives the panel's text."""
    client.force_login(owner)

    def run(earlier=None):
        outcome, run.journal = async_to_sync(pipeline_kit.turn)(
            turn.message, draft=pipeline_kit.ESSAY, journal=pipeline_kit.Kept(earlier)
        )
        turn.attempt, turn.outcome = turn.attempt + 1, outcome.model_dump(mode="json")
        turn.save()
        for step in run.journal.steps.values():
            record_of(step, turn=turn, attempt=turn.attempt).save()
        calls = len(fake.requests)
        panel = client.get(reverse("api:checking", args=[turn.id])).json()["html"]
        assert len(fake.requests) == calls and "<b>" not in panel
        return html.unescape(panel)

    return run


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_it_tells_the_first_answer_each_checks_doubts_and_the_plan(answers, attempt, turn):
    panel = attempt()
    doubts = ["Check 1", "bad for everyone", "One friend is not", "Check 2", "Some parents"]
    assert in_order(panel, FIRST, *doubts, "After these doubts", PLAN)
    assert "nobody wrote" not in panel and "small model" not in panel
    assert "How I checked this" in snapshot(turn)["panels_html"] and FIRST not in str(
        snapshot(turn)
    )


def test_it_says_so_when_nothing_was_doubted_and_nothing_changed(answers, attempt):
    answers |= {"monitor": NO_DOUBT, "control": NO_DOUBT, "synthesize": synthesis(FIRST.lower())}
    panel = attempt()
    assert (
        panel.count("found nothing to doubt") == 2
        and "much the same" in panel
        and "the doubts" not in panel
    )


def test_it_says_which_doubt_was_taken_back(answers, attempt):
    answers["synthesize"] |= {"withdrawn": ["This proves that"]}
    assert "This proves that early classes" in attempt().partition("took back my doubt")[2]


def test_on_the_light_path_the_answer_that_was_begun_and_dropped_is_not_shown(answers, attempt):
    answers |= {"reasoning_check": {"needs_reasoning": False}, "monitor": NO_DOUBT}
    panel = attempt()
    assert in_order(
        panel,
        "no idea to test",
        "found nothing to doubt",
        "Nothing.",
        "not written by the AI model",
    )
    assert FIRST not in panel and "Check 2" not in panel


@pytest.mark.parametrize(
    ("step", "said", "absent"),
    [
        ("reasoning_check", "looks for an idea to test did not finish", FIRST),
        ("brainstorm", "This step did not finish", "Check 2"),
        ("monitor", "This check did not finish", "found nothing"),
        ("synthesize", "did not use my first answer", "my plan"),
    ],
)
def test_a_step_that_failed_is_not_told_as_one_that_found_nothing(
    answers, attempt, step, said, absent
):
    answers[step] = error(400)
    panel = attempt()
    assert said in panel and absent not in panel


def test_a_resumed_turn_shows_the_steps_that_it_took_over_and_not_those_that_it_replaced(
    answers, attempt
):
    monitor, answers["monitor"] = answers["monitor"], error(400)
    attempt()
    answers |= {"monitor": monitor, "brainstorm": error(400), "synthesize": error(400)}
    panel = attempt(attempt.journal)
    assert (
        in_order(panel, FIRST, "One friend is not", "did not use my first answer")
        and PLAN not in panel
    )


@pytest.mark.parametrize("change", ["support", "multi-agent", "zero-shot", "failed", "study"])
def test_other_replies_have_no_panel(client, owner, turn, change):
    turn.outcome = {"stage": "ideas", "reply": "Hello"}
    if change == "study":
        turn.setup = turn.conversation.setup = Setup.objects.create(prompts={}, desk=["checking"])
        turn.conversation.save()
    else:
        setattr(turn, {"support": "stage", "failed": "status"}.get(change, "condition"), change)
    turn.save()
    client.force_login(owner)
    assert "checking" not in snapshot(turn)["panels_html"]
    assert set(client.get(reverse("api:checking", args=[turn.id])).json()) == {"error"}
