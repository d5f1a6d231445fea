"""What a capable model says of how a text is built. The endpoint is the fake one."""

import html
from itertools import product
from random import Random

import pytest

from tests.support.argument_kit import CLAIM, COMMENTS, DRAFT, FACTS, OUTLINE, REASON, RELEASED
from tests.support.command_kit import run
from tests.support.fake_endpoint import name_of
from tests.support.pipeline_kit import sent, turn
from tests.support.revision_kit import Writer, study_setup
from tutor.pipeline.terms import GET_FEEDBACK
from tutor.turns.snapshot import snapshot
from tutor.turns.treatment import pipeline_now

TASK = "Does your town need more buses? Who should pay for them?"
MAP = {"claim": [CLAIM], "reasons": [REASON], "evidence": FACTS, "counter_argument": []}


@pytest.fixture(autouse=True)
def answer(fake):
    fake.answers["assess"] = RELEASED | COMMENTS | {"argument": OUTLINE}
    return fake.answers["assess"]


async def assessed(**request):
    outcome, _ = await turn(
        GET_FEEDBACK, **{"draft": DRAFT, "task": TASK, "condition": "multi-agent"} | request
    )
    return outcome.assessment


def test_ask_gives_the_same_map_in_both_pipelines_and_the_reply_knows_it(fake, tmp_path):
    (tmp_path / "draft.txt").write_text(DRAFT)
    prompts = set()
    for condition in ("multi-agent", "metacrit"):
        [result] = run(
            "ask",
            GET_FEEDBACK,
            "--draft",
            tmp_path / "draft.txt",
            "--task",
            TASK,
            "--condition",
            condition,
        )
        assert result["argument_map"] == MAP | {
            "missing": ["counter_argument"],
            "advice": "The cost of buses.",
        }
        assert (
            result["assessment"]["organisation"]
            == "Your example follows “I think our town needs more…” well."
        )
        assert all(
            words in sent(fake, "reply")
            for words in ("who should pay.", "The cost of", "example follows")
        )
        prompts.add(sent(fake, "assess"))
    assert len(prompts) == 1
    [schema] = {str(body["response_format"]) for body in fake.requests if name_of(body) == "assess"}
    assert schema.index("'score'") < schema.index("'organisation'")


def test_the_desk_shows_the_map_as_text_and_a_study_does_not(transactional_db, owner):
    panels = snapshot(Writer(owner).get_feedback(DRAFT, task=TASK))["panels_html"]
    parts = [
        "Claim",
        CLAIM,
        "Reasons",
        REASON,
        "Evidence",
        *FACTS,
        "Counter-argument",
        "Not found",
        "The cost of",
    ]
    places = [html.unescape(panels).index(part) for part in parts]
    assert places == sorted(places) and "<b>" not in panels
    assert (
        CLAIM
        not in snapshot(Writer(owner, setup=study_setup("versions")).get_feedback(DRAFT))[
            "panels_html"
        ]
    )


@pytest.mark.parametrize(
    "argument",
    [
        None,
        "There is none.",
        {"claim": ["the first one"]},
        OUTLINE | {"reasons": [17]},
        {role: [] for role in MAP},
    ],
)
async def test_an_answer_that_gives_no_true_map_shows_none_and_keeps_its_score(answer, argument):
    answer["argument"] = argument
    assessment = await assessed()
    assert (assessment.score, assessment.argument_map, assessment.task_response) == (
        3,
        None,
        COMMENTS["task_response"],
    )


async def test_an_answer_in_the_released_shape_needs_no_repair(fake):
    fake.answers["assess"] = RELEASED
    assessment = await assessed()
    assert (assessment.score, assessment.argument_map, assessment.organisation) == (3, None, "")
    assert [name_of(body) for body in fake.requests].count("assess") == 1


async def test_a_story_has_no_map_and_a_text_with_no_task_no_comment_on_it():
    assessment = await assessed(rubric="anecdote", task="")
    assert (assessment.argument_map, assessment.task_response) == (None, "")
    assert assessment.organisation


async def test_a_draft_that_is_read_in_parts_has_no_map(fake):
    who = [
        "My aunt",
        "The doctor",
        "Our coach",
        "A neighbour",
        "His sister",
        "One farmer",
        "The mayor",
        "Her uncle",
    ]
    did = [
        "went to",
        "wrote about",
        "worked at",
        "looked for",
        "came from",
        "paid for",
        "talked about",
        "lived in",
    ]
    what = [
        "the market",
        "a museum",
        "the station",
        "an office",
        "the harbour",
        "a factory",
        "the library",
        "a hotel",
    ]
    draft = " ".join(
        f"{' '.join(words)}." for words in Random(0).sample(list(product(who, did, what)), 230)
    )
    assessment = await assessed(draft=draft, task="", endpoint={"context_tokens": 3000})
    assert assessment.score and "assess_2" in map(name_of, fake.requests)
    assert (assessment.argument_map, assessment.organisation) == (None, "")


async def test_an_operator_can_turn_it_off_and_a_study_would_notice(fake, monkeypatch):
    before = pipeline_now()["model_options"]
    monkeypatch.setenv("TUTOR_ARGUMENT_MAP", "0")
    assessment = await assessed()
    assert (assessment.score, assessment.argument_map, assessment.organisation) == (3, None, "")
    assert "counter_argument" not in str(fake.requests)
    assert pipeline_now()["model_options"] != before
