"""MetaCrit on a capable model: which doubts reach the learner, and when there are none."""

import asyncio
import json
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.command_kit import run
from tests.support.fake_endpoint import error, name_of
from tests.support.pipeline_kit import sent, turn
from tests.support.revision_kit import Writer, study_setup
from tutor.pipeline.critique import AGENTS
from tutor.pipeline.terms import GET_FEEDBACK

SENTENCES = [
    "I think towns need more buses",
    "When I was six, a bus took me to the sea",
    "Buses run on air",
    "My street got a bus stop and then the baker left, so buses close shops",
    "Drivers from the north are lazy",
    "We must buy buses or give up our town",
]
DRAFT = ". ".join(SENTENCES[:3]) + ".\n\n" + ". ".join(SENTENCES[3:]) + "."
NONE = {"concerns": [], "flag": False}
SOUND = "found no flaw"


def concern(sentence, kind="other", **more):
    return {
        "sentence": sentence,
        "kind": kind,
        "problem": f"It is {kind}.",
        "question": "How do you know?",
    } | more


def review(*concerns):
    return {"concerns": list(concerns), "flag": True}


def conclusion(**more):
    return (
        dict.fromkeys(["agreed", "conflicts", "settled", "unique", "merged", "answer"], "-") | more
    )


async def doubts(fake, monitor=NONE, control=NONE, message=GET_FEEDBACK, draft=DRAFT, **request):
    fake.answers |= {"monitor": monitor, "control": control}
    outcome, _ = await turn(message, draft=draft, **request)
    return outcome.concerns


def test_three_doubts_show_the_worst_first_each_on_its_sentence(
    fake, transactional_db, owner, tmp_path
):
    fake.answers["monitor"] = review(
        concern(6, "false_dilemma"), concern(3, "other"), concern(3, "false_fact")
    )
    fake.answers["control"] = review(concern(4, "false_cause"), concern(5, "stereotype"))
    shown = [
        (SENTENCES[2], "false_fact"),
        (SENTENCES[4], "stereotype"),
        (SENTENCES[3], "false_cause"),
    ]
    writer = Writer(owner)
    writer.get_feedback(DRAFT)
    notes = [note for note in writer.notes() if note["kind"] == "reasoning"]
    assert [(DRAFT[note["start"] : note["end"]], note["flaw"]) for note in notes] == shown
    assert notes[0]["hint"] == "It is false_fact. How do you know?"
    assert notes[0]["hint"] in sent(fake, "reply") and "false_dilemma" not in sent(fake, "reply")

    (tmp_path / "draft.txt").write_text(DRAFT)
    [result] = run("ask", GET_FEEDBACK, "--draft", tmp_path / "draft.txt")
    assert result["concerns"] == [
        {"quote": each["quote"], "problem": each["hint"]} for each in notes
    ]

    fake.answers["monitor"] = review(concern(1), concern(6))
    writer.get_feedback(DRAFT + " That is my view.")
    assert sum(note["kind"] == "reasoning" for note in writer.notes()) == 3


@pytest.mark.parametrize(
    ("said", "sentence"),
    [
        ({"quote": "“THE baker  left”"}, 4),
        ({"sentence": "[3]", "kind": "A made-up fact", "states": "fact"}, 3),
        ({"sentence": 2, "quote": "run on air"}, 3),
        ({"sentence": 4, "quote": "buses"}, 4),
        ({"sentence": 3, "quote": "Buses can fly"}, 3),
        ({"quote": "Buses can fly"}, None),
        ({"sentence": 7}, None),
        ({"sentence": -1}, None),
        ({"sentence": 2, "kind": "false_fact", "states": "memory"}, None),
        ({"sentence": 1, "kind": "false_fact", "states": "opinion"}, None),
        ({"sentence": 5, "kind": "stereotype", "states": "opinion"}, 5),
    ],
)
async def test_a_doubt_is_pinned_to_a_sentence_of_the_learners_or_not_shown(fake, said, sentence):
    shown = await doubts(fake, review({"problem": "Is that so?"} | said))
    assert [(each.quote, each.problem) for each in shown] == (
        [(SENTENCES[sentence - 1], "Is that so?")] if sentence else []
    )
    assert "can fly" not in str(fake.requests)


async def test_a_doubt_asks_one_question_and_names_no_sentence_by_its_number(fake):
    said = concern(
        4,
        "contradiction",
        problem="This goes against sentence [1]",
        question="Which is it? And why?",
    )
    [doubt] = await doubts(fake, review(said))
    assert doubt.problem == "This goes against “I think towns need more buses”. Which is it?"


async def test_a_claim_in_a_message_is_examined_when_there_is_no_draft(fake):
    fake.answers["stage"] = {"stage": "ideas"}
    [doubt] = await doubts(
        fake, review(concern(2)), message="Hi! Bats are blind. Is that a topic?", draft=""
    )
    assert doubt.quote == "Bats are blind" and "[2] Bats are blind" in sent(fake, "monitor")


async def test_a_sound_draft_passes_all_four_agents_and_is_told_why_it_is_sound(fake):
    fake.answers |= {
        "monitor": NONE,
        "control": NONE,
        "synthesize": conclusion(sound="Your example fits your claim."),
    }
    outcome, journal = await turn(GET_FEEDBACK, draft=DRAFT)
    assert [name for name in journal.finished if name in AGENTS] == list(AGENTS)
    assert outcome.concerns == []
    assert SOUND in sent(fake, "reply") and "Your example fits your claim." in sent(fake, "reply")


async def test_the_synthesis_can_withdraw_a_doubt(fake):
    fake.answers["synthesize"] = conclusion(withdrawn=["When I was six…"])
    assert [each.quote for each in await doubts(fake, review(concern(2), concern(3)))] == [
        SENTENCES[2]
    ]
    assert await doubts(fake, review(concern(2))) == [] and SOUND in sent(fake, "reply")


@pytest.mark.parametrize("control", [error(400), review(), review(concern(99)), review(concern(3))])
async def test_a_draft_is_not_called_sound_when_a_check_failed_or_flagged(fake, control):
    fake.answers["synthesize"] = conclusion(sound="It all holds.")
    await doubts(fake, NONE, control)
    assert SOUND not in sent(fake, "reply") and "It all holds." not in sent(fake, "reply")


async def test_only_the_steps_that_point_at_sentences_see_their_numbers(fake):
    for condition in ("zero-shot", "metacrit"):
        fake.requests.clear()
        await turn(GET_FEEDBACK, draft=DRAFT, condition=condition)
        prompts = {name_of(body): sent(fake, name_of(body)) for body in fake.requests}
        assert all(f"<draft>\n{DRAFT}\n</draft>" in prompt for prompt in prompts.values())
        with_numbers = {name for name, prompt in prompts.items() if "[1]" in prompt}
        assert with_numbers == (
            {"assess", "monitor", "control", "synthesize"} if condition == "metacrit" else set()
        )


def test_a_study_that_froze_the_releases_prompts_still_runs(fake, transactional_db, owner):
    with ZipFile(Path(__file__).parents[2] / "data" / "studies-first-release.zip") as backup:
        _id, _model, _provider, prompts, *_ = json.loads(
            backup.read("tutor_setup.jsonl").splitlines()[0]
        )
    released = json.loads(prompts)
    fake.answers |= {"monitor": review(concern(3)), "control": NONE}
    writer = Writer(owner, setup=study_setup("versions", prompts=released), condition="metacrit")
    steps = writer.get_feedback(DRAFT).steps
    assert {*AGENTS, "assess"} <= set(steps.filter(error="").values_list("name", flat=True))
    assert released["doubts"].splitlines()[0] in sent(fake, "reply") and "How do you know?" in sent(
        fake, "reply"
    )


async def test_a_draft_that_fills_the_context_is_not_sent_twice(fake):
    draft = " ".join(f"Bus number {number} goes to the old market." for number in range(130))
    [doubt] = await doubts(
        fake, review(concern(120)), draft=draft, endpoint={"context_tokens": 4096}
    )
    assert doubt.quote == "Bus number 119 goes to the old market"
    assert sent(fake, "monitor").count(doubt.quote) == 1 and f"[120] {doubt.quote}" in sent(
        fake, "monitor"
    )


@pytest.mark.parametrize(
    ("condition", "rounds"),
    [
        ("zero-shot", ["stage", "meta_prompt"]),
        ("multi-agent", ["stage topic", "aggregate assess"]),
        (
            "metacrit",
            [
                "stage topic reasoning_check brainstorm",
                "aggregate assess monitor",
                "control",
                "synthesize",
            ],
        ),
    ],
)
async def test_no_more_rounds_of_calls_come_before_the_reply_than_in_the_release(
    fake, condition, rounds
):
    """Each call of a round must start while all of them are held, and no other call may be made."""
    gates = [[fake.hold(name) for name in names.split()] for names in rounds]
    running = asyncio.create_task(turn(GET_FEEDBACK, draft=DRAFT, condition=condition))
    for held in gates:
        for gate in held:
            assert await asyncio.to_thread(gate.reached.wait, 60)
        for gate in held:
            gate.release()
    await running
    assert sorted(map(name_of, fake.requests)) == sorted([*" ".join(rounds).split(), "reply"])
