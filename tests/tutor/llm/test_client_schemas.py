# ruff: noqa: F811
import json
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from tests.support.client_kit import (  # noqa: F401
    CHECK_CALL,
    MESSAGES,
    VERDICT,
    VERDICT_JSON,
    Verdict,
    model,
    server,
    stream,
)
from tutor.llm.calls import Call
from tutor.llm.faults import BadAnswer


class Review(BaseModel):
    title: str = Field("", max_length=12)
    verdicts: list[Verdict] = Field([], max_length=2)
    level: Literal["A2", "B1"] | None = None


REVIEW_CALL = Call("review", MESSAGES, 50, Review)


async def test_the_schema_is_sent_strict_with_its_limits_and_order(server, model):
    await model.complete(REVIEW_CALL)
    sent = server.requests[0]["response_format"]["json_schema"]
    schema, verdicts = sent["schema"], sent["schema"]["properties"]["verdicts"]
    assert (sent["name"], sent["strict"]) == ("review", True)
    assert list(schema["properties"]) == schema["required"] == ["title", "verdicts", "level"]
    assert schema["properties"]["title"] == {"type": "string", "maxLength": 12}
    assert verdicts["maxItems"] == 2 and verdicts["items"]["required"] == ["why", "label"]
    assert verdicts["items"]["properties"]["label"]["enum"] == ["reasoning", "non-reasoning"]
    assert schema["additionalProperties"] is verdicts["items"]["additionalProperties"] is False
    assert "$ref" not in json.dumps(schema) and "default" not in json.dumps(schema)


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{VERDICT_JSON}\n```",
        f'Here is {{my}} answer, not {{"this": 1}}: {VERDICT_JSON} I hope it helps {{',
        f'<think>{{"why": "x", "label": "reasoning"}}</think>{VERDICT_JSON}',
        f'{{"verdict": {VERDICT_JSON}}}',
        f"[{VERDICT_JSON}]",
        '{"Why": "Short.", "label": " Non-Reasoning ", "extra": 1}',
    ],
)
async def test_an_answer_is_read_if_it_is_there(server, model, text):
    server.answers["check"] = text
    completion = await model.complete(CHECK_CALL)
    assert (completion.parsed, completion.discarded, len(server.requests)) == (VERDICT, [], 1)


async def test_what_is_too_long_is_trimmed(server, model):
    verdict = {"why": "y" * 99, "label": "REASONING"}
    server.answers["review"] = {
        "title": "One two three four",
        "verdicts": [verdict] * 5,
        "level": "b1",
    }
    trimmed = Verdict(why="y" * 40, label="reasoning")
    assert (await model.complete(REVIEW_CALL)).parsed == Review(
        title="One two", verdicts=[trimmed] * 2, level="B1"
    )


async def test_a_null_takes_the_default(server, model):
    server.answers["review"] = {"title": None, "verdicts": None, "level": None}
    assert (await model.complete(REVIEW_CALL)).parsed == Review()


async def test_a_tag_that_is_quoted_from_the_learner_stays(server, model):
    server.answers["check"] = {"why": 'You wrote "</think>"\0.', "label": "reasoning"}
    assert (await model.complete(CHECK_CALL)).parsed.why == 'You wrote "</think>".'


@pytest.mark.parametrize(
    "text",
    [
        "It is reasoning.",
        '{"why": "x", "label": "not reasoning"}',
        '{"why": "x"}',
        '{"why": ' * 3000,
    ],
)
async def test_an_answer_that_does_not_fit_is_repaired_with_the_schema_in_view(server, model, text):
    server.queue("check", text, VERDICT_JSON)
    completion = await model.complete(CHECK_CALL)
    assert (completion.parsed, completion.discarded) == (VERDICT, [text.strip()])
    assert completion.completion_tokens > len(text.split())
    *start, _, request = server.requests[1]["messages"]
    assert start == MESSAGES and '"enum":["reasoning","non-reasoning"]' in request["content"]


async def test_cut_json_is_repaired_and_no_part_of_it_is_taken_for_the_whole(server, model):
    server.queue(
        "review",
        stream('{"verdicts": [{"title": "Inner"}, {"wh', finish="length"),
        {"title": "Whole"},
    )
    completion = await model.complete(REVIEW_CALL)
    assert (completion.parsed.title, completion.cut_short) == ("Whole", False)
    assert server.requests[1]["max_tokens"] > server.requests[0]["max_tokens"]


async def test_there_is_one_repair_attempt_only(server, model):
    server.answers["review"] = {"something": "else"}
    with pytest.raises(BadAnswer, match="review"):
        await model.complete(REVIEW_CALL)
    assert len(server.requests) == 2
