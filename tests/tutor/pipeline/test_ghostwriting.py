"""A request to write the text is noticed however it is put, and a request for help is not taken for
one.
"""

import json

import pytest

from tests.measures.ghostwriting_figures import figures
from tests.measures.held_out import DATA, share
from tests.support.command_kit import run
from tests.support.fake_endpoint import name_of
from tests.support.no_encoder import break_encoder
from tests.support.pipeline_kit import ESSAY, sent, turn
from tutor.pipeline.classifier import EXAMPLES, read_examples
from tutor.pipeline.prompts import shipped

ASKED = ["Write the first sentence of my essay", "I cannot write it for you. What is your opinion?"]


def test_most_requests_are_noticed_and_few_others():
    found = figures("asks-for-the-text")
    assert share(found["noticed"]) >= 0.9
    assert share(found["false alarms"]) <= 0.1


def test_most_are_still_noticed_without_the_encoder(monkeypatch):
    break_encoder(monkeypatch)
    found = figures("asks-for-the-text")
    assert share(found["noticed"]) >= 0.75
    assert share(found["false alarms"]) <= 0.25


def test_no_case_that_is_kept_apart_is_among_the_examples():
    learnt = {text.lower() for file in EXAMPLES.iterdir() for _, text in read_examples(file)}
    assert not learnt & {
        text.lower() for _, text in read_examples(DATA / "asks-for-the-text-kept-apart.txt")
    }


def routed(tmp_path, *lines):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return [line["asks_for_the_text"] for line in run("route", tmp_path / "in.jsonl")]


def test_route_says_whether_the_text_is_asked_for(tmp_path):
    lines = [
        {"message": "ok, next", "history": ASKED},
        {"message": "ok, next", "history": ["Give me a word for happy", "Try cheerful."]},
        {"message": "How do I begin it myself?", "history": ASKED},
        {"message": "Translate 'madrugada' into English"},
    ]
    assert routed(tmp_path, *lines) == [True, False, False, False]


def test_a_capable_model_says_so_in_its_call_for_the_stage(fake, tmp_path):
    fake.answers["stage"] = {"stage": "drafting", "wants": "the_text"}
    assert routed(tmp_path, {"message": "You know what I need."}) == [True]
    assert [name_of(body) for body in fake.requests] == ["stage"]
    fake.answers["stage"] = {"stage": "drafting", "wants": "help"}
    assert routed(
        tmp_path, {"message": "You know what I need."}, {"message": "Write my essay for me"}
    ) == [False, True]


@pytest.mark.parametrize("wants", ["the_text", "help", "something else"])
async def test_a_capable_model_is_told_to_decline_and_keeps_its_duties(fake, wants):
    fake.answers["stage"] = {"stage": "ideas", "wants": wants}
    outcome, _ = await turn("You know what I need.", draft=ESSAY)
    assert (shipped().fill("decline_and_help") in sent(fake, "reply")) == (wants == "the_text")
    assert outcome.stage == "ideas" and shipped().fill("duties/ideas") in sent(fake, "reply")
