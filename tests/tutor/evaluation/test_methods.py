import json
import re

import pytest

from tests.support.evaluation_kit import choices, names, prompt_of, synthesis
from tests.support.fake_endpoint import MODEL, name_of
from tests.support.no_encoder import break_encoder
from tutor.evaluation.methods import NAMES, find

EVERY = [*NAMES, "cot+monitor", "dmc+control", "metacrit+monitor+control"]
DOUBT = {"concerns": [{"quote": "", "problem": "Flags fade."}], "flag": True}
CALM = {"concerns": [], "flag": False}


def never_satisfied(fake):
    for turn in (1, 2, 3):
        fake.answers[f"moderate_{turn}"] = {"reason": "Open.", "settled": False}
        fake.answers[f"check_{turn}"] = {"feedback": "Look again.", "right": False}
        fake.answers[f"verify_{turn}"] = {"reason": "Weak.", "quality": 2}


@pytest.mark.parametrize("satisfied", [True, False])
def test_every_method_answers_with_the_calls_that_it_estimates(evaluate, fake, satisfied):
    evaluate.write(choices(1))
    fake.answers["verify_1"] = {"reason": "Fine.", "quality": 9}
    if not satisfied:
        never_satisfied(fake)
    results = evaluate("--method", ",".join(EVERY))["results"]

    assert list(results) == EVERY
    assert {(result["n"], result["score"]) for result in results.values()} == {(1, 100)}
    made = {name: result["per_question"]["calls"] for name, result in results.items()}
    assert made == {name: find(name).calls[0 if satisfied else 1] for name in EVERY}
    assert sum(made.values()) == len(fake.requests)


def test_metacrit_makes_four_calls_with_the_tutors_agents(evaluate, fake):
    evaluate("--method", "metacrit", "--concurrency", 1)
    assert names(fake) == ["brainstorm", "monitor", "control", "synthesize"] * 4
    assert "Calls to make: 16." in evaluate.said


def bench_task(secret):
    known = {"expected_behavior": f"Says {secret}.", "hidden_trap": f"Forgets {secret}."}
    return {
        "task_id": "T1",
        "domain": "Logic",
        "grade": "A",
        "ticos_type": "A_Trap",
        "prompt": "Prove it.",
        **known,
    }


def case(secret):
    return {
        "id": "c",
        "flaw": "false_fact",
        "message": "Are bats birds?",
        "quote": "bats birds",
        "why": secret,
    }


@pytest.mark.parametrize(
    ("dataset", "entry", "keys"),
    [
        ("custom", lambda key: choices(1)[0] | {"answer": key}, "BC"),
        ("custom", lambda key: {"question": "How many?", "answer": key}, ["4711", "12"]),
        (
            "custom",
            lambda key: {"question": "Who?", "answer": key, "incorrect": f"Not {key}"},
            ["Ada", "Bo"],
        ),
        ("final-bench", bench_task, ["yes", "no"]),
        ("tutoring", case, ["Bats are mammals.", "Bats have fur."]),
    ],
)
def test_no_method_sees_the_key_or_learns_whether_it_was_right(
    evaluate, fake, tmp_path, dataset, entry, keys
):
    """With another key, each request is the same to the byte. Only the judge's differ."""
    never_satisfied(fake)
    seen = []
    for key in keys:
        evaluate.write([entry(key)])
        evaluate.out = tmp_path / f"run-{len(seen)}"
        evaluate(*([] if dataset == "tutoring" else ["--method", *EVERY]), dataset=dataset)
        seen.append(
            sorted(
                json.dumps(body) for body in fake.requests if not name_of(body).startswith("judge")
            )
        )
        fake.requests.clear()
    assert len(seen[0]) > 10
    assert seen[0] == seen[1]


def test_self_consistency_samples_and_keeps_the_picked_response(evaluate, fake):
    evaluate.write(choices(1))
    fake.queue("reply", *(f"Answer: {letter}" for letter in "AABAC"))
    fake.answers["pick"] = {"reason": "It is best.", "number": 3}
    assert evaluate("--method", "self-consistency")["results"]["self-consistency"]["score"] == 100
    assert [body["temperature"] > 0 for body in fake.requests] == [True] * 5 + [False]


def test_mgv_keeps_the_attempt_with_the_best_check(evaluate, fake):
    evaluate.write(choices(1))
    never_satisfied(fake)
    fake.queue("reply", "Answer: A", "Answer: B", "Answer: C")
    fake.answers["verify_2"] = {"reason": "Better.", "quality": 6}
    assert evaluate("--method", "mgv")["results"]["mgv"]["score"] == 100


def test_sofai_falls_back_on_the_slow_model(evaluate, fake):
    evaluate.write(choices(1))
    never_satisfied(fake)
    fake.answers["reply"] = lambda body: f"Answer: {'B' if body['model'] == 'deep' else 'A'}"
    assert (
        evaluate("--method", "sofai-lm", "--slow-model", "deep")["results"]["sofai-lm"]["score"]
        == 100
    )
    assert [body["model"] for body in fake.requests] == [MODEL] * 6 + ["deep"]


@pytest.mark.parametrize("agent", ["monitor", "control"])
def test_an_attached_agent_reviews_the_answer_and_the_revision_counts(evaluate, fake, agent):
    evaluate.write(choices(1))
    fake.queue("reply", "Surely red.\nAnswer: A")
    fake.answers[agent] = DOUBT
    assert evaluate("--method", f"cot+{agent}")["results"][f"cot+{agent}"]["score"] == 100
    assert names(fake) == ["reply", agent, "reply"]
    assert "Surely red." in prompt_of(fake.requests[1])
    assert "Flags fade." in prompt_of(fake.requests[2])


def test_dmc_reports_how_well_confidence_tells_right_from_wrong(evaluate, fake):
    fake.queue(
        "reply",
        *(
            f"Answer: {a}\nConfidence: {c}%"
            for a, c in [("B", 90), ("B", 40), ("A", 60), ("C", 10)]
        ),
    )
    assert evaluate("--method", "dmc")["results"]["dmc"]["auroc"]["value"] == 0.75


@pytest.mark.parametrize(
    ("raw", "review", "kind"),
    [
        ("A", CALM, "consensus_collapse"),
        ("B", DOUBT, "reconciliation_failure"),
        ("A", DOUBT, "knowledge_gap"),
    ],
)
def test_a_wrong_answer_of_metacrit_gets_its_kind(evaluate, fake, raw, review, kind):
    fake.answers |= {"brainstorm": {"background": "Flags.", "answer": f"Answer: {raw}"}}
    fake.answers |= {"monitor": CALM, "control": review, "synthesize": synthesis("Answer: C")}
    failures = evaluate("--method", "metacrit")["results"]["metacrit"]["critique"]["failures"]
    assert failures[kind] == sum(failures.values()) == 4


def test_an_unchanged_answer_has_no_intervention_strength(evaluate, fake):
    fake.answers["brainstorm"] = {"background": "Flags are cloth.", "answer": "Answer: B"}
    evaluate("--method", "metacrit", "--limit", 1)
    critique = evaluate.records()[0]["critique"]
    assert critique["d"] == pytest.approx(0, abs=1e-4)
    assert critique["m"] > 0.3


def test_metacrit_is_scored_without_the_sentence_encoder(evaluate, monkeypatch):
    break_encoder(monkeypatch)
    result = evaluate("--method", "metacrit")["results"]["metacrit"]
    assert (result["score"], result["critique"]["strength"]["n"]) == (100, 0)


def test_a_small_model_is_held_to_the_options_under_every_method(evaluate, fake, monkeypatch):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    fake.answers.clear()
    evaluate.write([choices(1)[0] | {"answer": "A"}])  # the fake takes a schema's first value
    results = evaluate("--method", "all")["results"]
    assert {name: result["score"] for name, result in results.items()} == dict.fromkeys(NAMES, 100)


def test_a_small_model_cannot_give_its_letter_as_its_reasoning(evaluate, fake, monkeypatch):
    monkeypatch.setenv("TUTOR_SMALL_MODEL", "1")
    evaluate("--method", "cot", "--limit", 1)
    pattern = fake.requests[0]["response_format"]["json_schema"]["schema"]["properties"][
        "reasoning"
    ]["pattern"]
    assert re.search(pattern, "First, leaves are green. So is the flag.") and not re.search(
        pattern, "B"
    )
