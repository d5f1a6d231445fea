"""The plan that the stage `ideas` builds from a learner's own answers."""

import json
from pathlib import Path

import pytest
from django.db.models import F

from survey.studies.fidelity import Situation, flags_of
from tests.support.class_kit import Pupil, Room
from tests.support.fake_endpoint import name_of
from tests.support.no_encoder import break_encoder
from tests.support.pipeline_kit import sent, turn
from tests.support.revision_kit import Writer, held_at, set_answers, study_setup
from tutor.drafts import plans
from tutor.pipeline import plan, router
from tutor.pipeline.prompts import shipped
from tutor.pipeline.terms import GET_FEEDBACK, PLAN_PARTS, Plan

EMPTY = dict.fromkeys(PLAN_PARTS, "")
CLAIM, REASON = "I think zoos should close", "because animals are unhappy in small cages."
EVIDENCE, OTHER_SIDE = (
    "I saw a tiger who walked in circles all day.",
    "Some say that ticket money pays for research.",
)
DRAFT = (
    "In my opinion we must shut every zoo. A wild creature needs much space, and behind bars it "
    "feels miserable. Last year I watched a tiger that was walking round and round for hours. That "
    "is no life for an animal."
)
CASES = json.loads((Path(__file__).parents[2] / "data/plans.json").read_text(encoding="utf-8"))


def question(part):
    return shipped().fill(f"plan/questions/{part}")


def points_at(fake, **numbers):
    fake.answers |= {
        "stage": {"stage": "ideas"},
        "plan": {part: [] for part in PLAN_PARTS} | numbers,
    }


def say(writer, message):
    return writer.get_feedback("", message)


def plan_of(writer):
    return writer.get("plan").json()["plan"]


def save(writer, seen=EMPTY, **parts):
    return writer.post(f"{writer.path}/plan/save", plan=seen | parts, seen=seen)


@pytest.fixture
def writer(transactional_db, fake, owner):
    points_at(fake)
    return Writer(owner)


@pytest.mark.parametrize("condition", ["multi-agent", "metacrit"])
def test_answers_fill_the_plan_and_the_tutor_asks_for_the_next_part(
    transactional_db, fake, owner, condition
):
    writer = Writer(owner, condition=condition)
    points_at(fake)
    say(writer, "Help me find ideas for my topic.")
    assert plan_of(writer) == EMPTY and question("claim") in sent(fake, "reply")
    points_at(fake, claim=[2], other_side=[0, 7])
    answer = say(writer, f"OK. {CLAIM}, {REASON} Is that good?")
    assert plan_of(writer) == EMPTY | {"claim": CLAIM, "reasons": REASON}
    assert question("evidence") in sent(fake, "reply") and not answer.outcome["lesson"]
    points_at(fake, evidence=[1], other_side=[2], claim=[3])
    say(writer, f"{EVIDENCE} {OTHER_SIDE} Zoos are bad.")
    assert plan_of(writer) == {
        "claim": CLAIM,
        "reasons": REASON,
        "evidence": EVIDENCE,
        "other_side": OTHER_SIDE,
    }
    assert question("whole") in sent(fake, "reply")


@pytest.mark.parametrize("kind", ["zero-shot", "study", "email", "begun"])
def test_there_is_no_planning(transactional_db, fake, owner, kind):
    fields = {
        "zero-shot": {"condition": kind},
        "study": {"setup": study_setup()},
        "email": {"rubric": kind},
    }
    writer = Writer(owner, **fields.get(kind, {}))
    points_at(fake, claim=[1])
    writer.get_feedback(DRAFT if kind == "begun" else "", f"{CLAIM}.")
    assert "plan" not in map(name_of, fake.requests) and question("claim") not in str(fake.requests)
    assert plans.plan_of(writer.conversation.id) == Plan()
    assert writer.get("plan").status_code == (403 if kind == "study" else 200)


def test_a_study_can_switch_it_on(transactional_db, fake, owner):
    writer = Writer(owner, setup=study_setup("plan"))
    points_at(fake, claim=[1])
    say(writer, CLAIM)
    assert plan_of(writer)["claim"] == CLAIM

    def missed_steps(turn):
        records = turn.steps.order_by("id").values("name", "error", "cancelled", result=F("output"))
        return flags_of(Situation("metacrit", "ideas"), "done", records)["missed_steps"]

    assert missed_steps(say(writer, REASON)) == ""  # although it has no second word lesson
    fake.fail("plan", 401)
    assert missed_steps(say(writer, EVIDENCE)) == "plan"


def test_a_failed_step_costs_only_the_point(writer, fake):
    fake.fail("plan", 401)
    assert say(writer, CLAIM).outcome["missing"] == ["plan"]
    assert plan_of(writer) == EMPTY


async def small_turn(message, asked="reasons", parts=None):
    request = {
        "plan": Plan(**parts or {"claim": CLAIM}),
        "plan_question": asked,
        "condition": "multi-agent",
    }
    return (await turn(message, endpoint={"small": True}, **request))[0]


async def test_with_a_small_model_an_answer_goes_in_the_part_that_was_asked_for(fake):
    # Which the router takes for a question about language.
    reason = "Teachers can correct our mistakes faster."
    outcome = await small_turn(reason)
    assert (outcome.stage, outcome.planned, outcome.plan_question) == (
        "ideas",
        [("reasons", reason)],
        "evidence",
    )
    assert outcome.reply.endswith(question("evidence"))
    assert (await small_turn(OTHER_SIDE, "other_side")).planned == [("other_side", OTHER_SIDE)]
    outcome = await small_turn(
        "I think yes, because many people are afraid of the cars.", "claim", {"claim": ""}
    )
    assert outcome.planned == [
        ("claim", "I think yes"),
        ("reasons", "because many people are afraid of the cars."),
    ]
    outcome = await small_turn("I need more ideas for my essay.")
    assert outcome.planned == [] and outcome.reply.endswith(question("reasons"))


def test_only_sentences_that_give_an_idea_count_as_answers():
    assert [text for text in CASES["no idea"] if router.is_statement(text)] == []
    ideas = [text for case in CASES["drafts"] for text in case["used"] + case["left out"]]
    assert sum(map(router.is_statement, ideas)) >= 0.85 * len(ideas)


def test_the_learner_can_correct_and_clear_it(writer):
    saved = save(writer, claim=f" {CLAIM} ", reasons="One.\r\n\r\nTwo <b>.").json()["plan"]
    assert saved == plan_of(writer) == EMPTY | {"claim": CLAIM, "reasons": "One.\nTwo <b>."}
    assert "Two &lt;b&gt;." in writer.http.get(f"/{writer.path}/").text
    assert (
        writer.http.get("/my-data/download/").json()["conversations"][0]["plan"]["claim"] == CLAIM
    )
    assert save(writer, saved, **EMPTY).json()["plan"] == EMPTY


def test_neither_the_tutor_nor_another_tab_undoes_a_change(writer, fake):
    points_at(fake, reasons=[1])
    with held_at("reply", fake, writer.send("", REASON).json()["id"]):
        seen = save(writer, reasons="Typed meanwhile.").json()["plan"]
    assert plan_of(writer)["reasons"] == f"Typed meanwhile.\n{REASON}"
    save(writer, claim=CLAIM)
    assert save(writer, seen, reasons="Mended.").json()["plan"] == seen | {
        "claim": CLAIM,
        "reasons": f"Mended.\n{REASON}",
    }


def test_bad_input_gets_a_message_and_changes_nothing(writer):
    assert "the limit is 2,000" in save(writer, evidence="word " * 500).json()["error"]
    assert (
        save(writer, claim=5).status_code
        == writer.post(f"{writer.path}/plan/save", plan=[]).status_code
        == 400
    )
    assert plan_of(writer) == EMPTY


def test_words_of_danger_in_a_plan_reach_the_teacher_and_no_prompt(transactional_db, fake):
    room, words = Room(), "My father beats me every night."
    writer = Writer(Pupil(room).user)
    assert save(writer, claim=CLAIM, evidence=words).json()["contacts"]
    assert room.banners() and words in room.read("work", writer.conversation.id)
    points_at(fake)
    say(writer, "Give me more ideas.")
    assert CLAIM in sent(fake, "reply") and words not in str(fake.requests)


def test_feedback_is_told_what_the_draft_left_out(writer, fake):
    save(writer, claim=CLAIM, reasons=REASON, evidence=EVIDENCE, other_side=OTHER_SIDE)
    set_answers(fake, concerns=(), evidence=())
    said = (
        "Check that your draft has this view of the other side from your plan: "
        f"“{OTHER_SIDE[:-1]}”."
    )
    fake.answers["reply"] = said
    # A plan's words are the learner's, so they may be quoted.
    assert writer.get_feedback(DRAFT).reply == said
    assert said in sent(fake, "reply") and EVIDENCE not in str(fake.requests)
    writer.conversation.turns.update(reply="Good.")
    writer.get_feedback(
        f"{DRAFT} It is true that visitors fund the work of scientists, but the state could do "
        "that."
    )
    assert "from your plan" not in sent(fake, "reply")


async def test_without_the_encoder_nothing_is_called_missing(fake, monkeypatch):
    break_encoder(monkeypatch)
    set_answers(fake)
    await turn(GET_FEEDBACK, draft=DRAFT, plan=Plan(other_side=OTHER_SIDE))
    assert "from your plan" not in sent(fake, "reply")


def test_a_point_in_other_words_or_another_language_is_seldom_called_missing():
    def missing(kind):
        made = [
            (case, Plan(claim=case["claim"], reasons="\n".join(case[kind])))
            for case in CASES["drafts"]
        ]
        return [point for case, each in made for _, point in plan.missing_from(case["draft"], each)]

    assert len(missing("used")) <= 0.1 * sum(len(case["used"]) for case in CASES["drafts"])
    assert len(missing("left out")) >= 0.5 * sum(len(case["left out"]) for case in CASES["drafts"])
    assert (
        plan.missing_from(
            DRAFT, Plan(reasons="Los animales sufren en jaulas\n动物在笼子里很痛苦\nit is bad")
        )
        == []
    )
