"""With a small model the score rests on the calibrated scorer, which has a stand-in here."""

import io
import json
from dataclasses import replace

import pytest
from django.core.management import call_command

from tests.support.fake_endpoint import name_of
from tests.support.no_encoder import break_encoder
from tests.support.pipeline_kit import ESSAY, Kept
from tests.support.scorer_kit import StandIn, profile
from tutor.language import scorer
from tutor.language.rubrics import RUBRICS, Rubric
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.calibrated import from_profile
from tutor.pipeline.run import run_turn
from tutor.pipeline.terms import GET_FEEDBACK, Request, Scoring


async def small_turn(answer, scorer_is_on=True, **request):
    async def ask(draft, task):
        return answer

    journal, scoring = Kept(), Scoring(ask) if scorer_is_on else None
    async with Client(replace(configured(), small=True)) as model:
        return (
            await run_turn(
                Request(GET_FEEDBACK, **{"draft": ESSAY} | request), model, journal, scoring=scoring
            ),
            journal,
        )


@pytest.mark.parametrize("condition", ["multi-agent", "metacrit"])
async def test_the_score_is_the_scorers_and_the_model_is_not_asked(fake, condition):
    outcome, journal = await small_turn(
        profile(values={"cohesion": 3.5, "grammar": 2.4}), condition=condition
    )
    assert (outcome.assessment.score, outcome.assessment.language_only) == (4, True)
    assert "Your weakest is grammar." in " ".join(outcome.assessment.reasons)
    assert "assess" in journal.finished and "assess" not in map(name_of, fake.requests)


@pytest.mark.parametrize(
    ("scale", "value", "levels", "score"),
    [
        ((1, 5), 1.0, range(6), 1),
        ((1, 5), 2.49, range(6), 2),
        ((1, 5), 2.5, range(6), 3),
        ((0, 100), 0, range(6), 1),
        ((0, 100), 75, range(6), 4),
        ((1, 5), 5.0, range(1, 5), 4),
        ((1, 5), 3.2, [0, 10, 20, 30], 20),
    ],
)
def test_any_scale_of_the_scorers_is_put_on_any_rubrics(scale, value, levels, score):
    rubric = Rubric("own", "Ours", "", dict.fromkeys(levels, "Words."))
    assert from_profile(profile(*scale, {"overall": value}), rubric).score == score


def test_traits_that_hardly_differ_are_not_compared():
    assessment = from_profile(profile(values={"syntax": 3.1, "grammar": 3.0}), RUBRICS["email"])
    assert "weakest" not in " ".join(assessment.reasons)


@pytest.mark.parametrize(
    ("answer", "scorer_is_on", "why", "missing"),
    [
        (None, False, "scorer is off", []),
        (None, True, "not ready", ["assess"]),
        (
            profile(too_short=True, cautions=["Write at least 50 words."]),
            True,
            "at least 50 words",
            [],
        ),
    ],
)
async def test_no_score_is_shown_where_it_would_be_a_guess(
    fake, answer, scorer_is_on, why, missing
):
    outcome, _ = await small_turn(answer, scorer_is_on)
    assert outcome.reply and outcome.assessment is None and why in " ".join(outcome.notices)
    assert outcome.missing == missing and "assess" not in map(name_of, fake.requests)


@pytest.mark.parametrize("scorer_is_on", [True, False])
@pytest.mark.parametrize(
    ("draft", "cause"),
    [
        (". . . !", "no words"),
        (ESSAY, "copy of the task"),
        ("sdkjf hqwerk zxcvb lkjhg poiuyt mnbvcx qwrtp dfghj", "random keys"),
        (
            "Las escuelas deberían empezar más tarde porque los estudiantes duermen muy poco.",
            "not in English",
        ),
    ],
)
async def test_a_text_that_is_no_answer_gets_0_with_its_cause(fake, draft, cause, scorer_is_on):
    outcome, _ = await small_turn(profile(), scorer_is_on, draft=draft, task=ESSAY)
    assert outcome.assessment.score == 0 and cause in outcome.assessment.reasons[0]
    assert outcome.assessment.language is None


SOUP = (
    "My grandmother make the best soup in our village. First she cut two onions and fry them slowly"
    " in butter. Then she add carrots, salt and a whole chicken, and it cook for three hours. We "
    "eat it with fresh bread."
)


@pytest.mark.parametrize(
    "task",
    [
        "Should the government build more motorways? Give two reasons, and an example for each.",
        "Write an essay about the advantages and disadvantages of online banking.",
    ],
)
async def test_an_off_topic_text_gets_0_with_its_cause(fake, task):
    for draft in (SOUP, f"{task}\n{SOUP}"):
        outcome, _ = await small_turn(profile(), draft=draft, task=task)
        assert outcome.assessment.score == 0 and "another topic" in outcome.assessment.reasons[0]


@pytest.mark.parametrize(
    "task",
    [
        "",
        "Is home cooking better than restaurant food?",
        "Write 100 words on whatever interests you.",
        "Week 7, task B",
        "Describe something that you will never forget.",
        "¿Es mejor la comida casera que la comida de un restaurante? Escribe en inglés.",
    ],
)
async def test_a_text_that_may_answer_its_task_never_gets_0(fake, task):
    assert (await small_turn(profile(), draft=SOUP, task=task))[0].assessment.score == 3


async def test_with_no_sentence_encoder_nothing_is_called_off_topic(fake, monkeypatch):
    break_encoder(monkeypatch)
    assert (await small_turn(profile(), draft=SOUP, task="Should cities ban cars?"))[
        0
    ].assessment.score == 3


@pytest.fixture
def stand_in(fake, tmp_path, monkeypatch):
    """As on a machine that has not fetched the encoder."""
    stand_in = StandIn(tmp_path)
    for name, value in (stand_in.env | {"TUTOR_SMALL_MODEL": "1", "TUTOR_SCORER": ""}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(scorer, "is_fetched", lambda: False)
    (tmp_path / "draft.txt").write_text(ESSAY)
    return stand_in


def ask(stand_in, message=GET_FEEDBACK):
    out, err = io.StringIO(), io.StringIO()
    call_command(
        "ask", message, "--draft", stand_in.folder / "draft.txt", "--json", stdout=out, stderr=err
    )
    return json.loads(out.getvalue()), err.getvalue()


def test_ask_fetches_the_encoder_only_for_a_score(stand_in):
    assert "Fetching" not in ask(stand_in, "Give me a topic")[1] and not stand_in.lines("pids")
    result, progress = ask(stand_in)
    assert progress.count("Fetching the scorer's encoder") == 1
    assert result["score"] == result["assessment"]["score"] == 3 and result["language_profile"]
    assert [each["score"] for each in result["criteria"] if each["name"] == "Grammar"] == [2.4]


def test_offline_ask_answers_with_no_score_and_says_why(stand_in):
    stand_in.offline.touch()
    result, progress = ask(stand_in)
    assert result["reply"] and (result["score"], result["criteria"]) == (None, [])
    assert (
        "There is no score. There is no network." in progress and "no score" in result["notices"][0]
    )
    assert len(stand_in.lines("pids")) == 1
