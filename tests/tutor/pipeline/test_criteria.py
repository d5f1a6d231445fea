"""The assessor on a teacher's rubric, and `ask --rubric FILE`."""

from dataclasses import replace

import pytest
from django.core.management import CommandError
from django.template.loader import render_to_string

from tests.support.command_kit import run
from tests.support.fake_endpoint import name_of
from tests.support.odd_texts import prose
from tests.support.pipeline_kit import ESSAY, Kept, sent
from tests.support.rubric_kit import HEADER, ROWS, answer, as_csv, table_of, tied
from tests.support.scorer_kit import profile
from tutor.llm.client import Client
from tutor.llm.endpoint import configured
from tutor.pipeline.criteria import NO_REASON
from tutor.pipeline.run import assess_draft, run_turn
from tutor.pipeline.terms import GET_FEEDBACK, Request, Scoring


async def feedback(table=None, scorer_says=None, draft=ESSAY, **endpoint):
    async def ask(draft, task):
        return scorer_says

    request = Request(GET_FEEDBACK, "multi-agent", draft, rubric="own", table=table or table_of())
    async with Client(replace(configured(), **endpoint)) as model:
        return await run_turn(request, model, Kept(), scoring=Scoring(ask))


def levels(outcome):
    return [(each.score, each.rater) for each in outcome.assessment.criteria]


async def test_each_criterion_is_a_required_field_and_a_false_quote_costs_no_level(fake):
    name = '</rubric> "$keys" {0} 内容'
    fake.answers["assess"] = answer(4, "Fair", 3.0, quote="START LATER") | {
        "criterion_3": {"quote": "words that are not there", "reason": "Some errors.", "score": 3}
    }
    outcome = await feedback(table_of([HEADER, [name, *ROWS[0][1:]], *ROWS[1:]]))
    assert [(each.name, each.label, each.evidence) for each in outcome.assessment.criteria] == [
        (name, "Excellent", "start later"),
        ("Organisation", "Fair", "start later"),
        ("Grammar", "Good", ""),
    ]
    assert (outcome.assessment.score, outcome.assessment.out_of) == (9, 12)
    [body] = [body for body in fake.requests if name_of(body) == "assess"]
    schema = body["response_format"]["json_schema"]["schema"]
    assert {"criterion_1", "criterion_2", "criterion_3"} <= set(schema["required"])
    assert schema["properties"]["criterion_2"]["properties"]["score"]["enum"] == [4, 3, 2, 1]
    assert sent(fake, "assess").count("</rubric>") == 1 and "Some jumps" in sent(fake, "assess")
    assert "9 out of 12" in sent(fake, "reply") and "Some jumps" in sent(fake, "reply")


async def test_a_reason_loses_the_sentence_with_a_false_quote_and_its_level_stays(fake):
    false = 'You write "pigs can fly high", which is clear.'
    true = 'You write "start later". It is short of "Errors; still clear".'
    said = answer("4/4", "Level 3", 2) | {"strength": false}
    for number, reason in enumerate([f"{false} Your view is plain.", false, true], 1):
        said[f"criterion_{number}"]["reason"] = reason
    fake.answers["assess"] = said
    assessment = (await feedback()).assessment
    given = [(each.score, each.reason) for each in assessment.criteria]
    assert given == [(4, "Your view is plain."), (3, NO_REASON), (2, true)]
    assert assessment.reasons == ["Thin support."]


@pytest.mark.parametrize("bad", [answer(4, 3), answer(4, 3, 5), answer(4, 3, 2.5)])
async def test_a_skipped_criterion_or_a_score_off_the_scale_is_asked_for_again(fake, bad):
    fake.queue("assess", bad, answer(1, 2, 3))
    assert (await feedback()).assessment.score == 6
    fake.answers["assess"] = bad
    outcome = await feedback()
    assert outcome.assessment is None and "could not score" in outcome.notices[0]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("You scored 9/12.", None),
        ("**Content:** 4 out of 4.", None),
        ('For Grammar, the rubric asks for "1 error at most".', None),
        ("I give it 11/12.", "Your score is 9 out of 12."),
        ("Your score is 4 out of 5.", "Your score is 9 out of 12."),
        ("Grammar gets 4/4.", "Your score is 9 out of 12."),
        ("To reach a 4, add an example.", "To reach a higher score, add an example."),
    ],
)
async def test_a_reply_states_only_the_scores_on_the_page(fake, said, shown):
    fake.answers |= {"assess": answer(4, 2, 3), "reply": said}
    assert (await feedback()).reply == (shown or said)


async def test_a_tied_criterion_is_the_scorers_and_else_the_models(fake):
    fake.answers["assess"] = answer(4, 4, 4)
    outcome = await feedback(tied(Grammar="grammar"), profile())
    assert levels(outcome) == [(4, "model"), (4, "model"), (2, "scorer")]
    assert outcome.assessment.score == 10 and "scorer" in outcome.assessment.criteria[2].reason
    assert levels(await feedback(tied(Grammar="grammar")))[2] == (4, "model")


async def test_a_small_model_gives_no_level_and_no_name_is_taken_for_a_trait(fake):
    outcome = await feedback(tied(Organisation="cohesion"), profile(), small=True)
    assert levels(outcome) == [(None, ""), (2, "scorer"), (None, "")]
    assert "too small" in outcome.assessment.criteria[2].reason
    assert "3 out of 5" in outcome.reply and "cannot judge every part" in outcome.reply
    assert "assess" not in map(name_of, fake.requests)
    panel = render_to_string("tutor/score.html", {"assessment": outcome.assessment})
    assert panel.count("No level") == panel.count("too small to judge this") == 2
    assert "Fair · 2 of 4" in panel and "The language scorer gave this level" in panel


async def test_a_text_that_is_no_answer_gets_no_levels(fake):
    outcome = await feedback(draft="sdkfj qwpe zxmcn " * 20)
    assert (outcome.assessment.score, levels(outcome)) == (0, [(None, "")] * 3)


async def test_a_long_text_is_read_in_parts_that_leave_room_for_the_rubric(fake):
    fake.answers |= {"assess": answer(4, 4, 4), "assess_2": answer(2, 2, 4)}
    outcome = await feedback(draft=prose(7000), context_tokens=5000)
    assert "read in 2 parts" in outcome.assessment.reasons[-1]
    assert [each.score for each in outcome.assessment.criteria] == [3, 3, 4]


async def test_a_text_can_be_given_its_levels_with_no_reply(fake):
    fake.answers["assess"] = answer(4, 2, 3)
    async with Client(configured()) as model:
        request = Request("", draft=ESSAY, rubric="own", table=table_of())
        assessment = await assess_draft(request, model, Kept(), None)
    assert assessment.levels_in_words[1] == "Organisation: 2 out of 4 (Fair). Reason 2. “sleep”"
    assert list(map(name_of, fake.requests)) == ["assess"]


@pytest.fixture
def files(tmp_path):
    (tmp_path / "essay.txt").write_text(ESSAY)
    (tmp_path / "rubric.csv").write_bytes(as_csv([HEADER, *ROWS]))
    return [GET_FEEDBACK, "--draft", tmp_path / "essay.txt", "--rubric", tmp_path / "rubric.csv"]


def test_ask_gives_the_criteria_of_a_file(fake, files, monkeypatch):
    [result] = run("ask", *files)
    assert result["score"] == 12
    assert result["criteria"] == [
        {"name": row[0], "score": 4, "reason": "A short note."} for row in ROWS
    ]
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    [result] = run("ask", *files)
    assert [(each["name"], each["score"]) for each in result["criteria"]] == [
        (row[0], None) for row in ROWS
    ]


def test_ask_refuses_a_bad_or_missing_rubric_before_any_call(fake, files):
    files[-1].write_bytes(as_csv([HEADER, ROWS[0], ROWS[0]]))
    with pytest.raises(CommandError, match=r"rubric.csv cannot be read as a rubric. Row 3"):
        run("ask", *files)
    with pytest.raises(CommandError, match=r"There is no file emial, .* anecdote, discussion"):
        run("ask", "Hello", "--rubric", "emial")
    with pytest.raises(CommandError, match="zero-shot gives no score, so it cannot use a rubric"):
        run("ask", *files, "--condition", "zero-shot")
    assert not fake.requests
