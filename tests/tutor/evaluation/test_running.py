import json
import os
import shutil
import signal
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.evaluation_kit import choices, names, prompt_of, synthesis
from tests.support.fake_endpoint import MODEL, Raw, chunk, error
from tests.support.site import MANAGE, wait_for
from tutor.evaluation import runner
from tutor.evaluation.methods import cot
from tutor.llm.endpoint import configured


def test_the_default_is_metacrit_against_zero_shot_with_a_report(evaluate, fake):
    fake.queue("reply", "Answer: A")
    results = evaluate()["results"]
    assert {name: (result["n"], result["score"]) for name, result in results.items()} == {
        "zero-shot": (4, 75),
        "metacrit": (4, 100),
    }
    assert results["zero-shot"]["interval"] == pytest.approx([30.06, 95.44], abs=0.05)
    written = {path.name for path in evaluate.out.iterdir()}
    assert written >= {"report.html", "report.json", "results.csv", "items.csv", "tables.tex"}


def test_the_sample_is_seeded_and_the_same_for_every_method(evaluate, tmp_path):
    def sampled(folder, *args):
        evaluate.out = tmp_path / folder
        evaluate("--limit", 5, *args)
        return [
            {r["item"] for r in evaluate.records() if r["method"] == method}
            for method in ("cot", "dmc")
        ]

    evaluate.write(choices(40))
    first, second = sampled("one", "--method", "cot", "--method", "DMC")
    assert first == second != {f"q{n}" for n in range(5)} and len(first) == 5
    evaluate.write(choices(40)[::-1])
    assert sampled("reversed", "--method", "dmc")[1] == first
    assert sampled("seeded", "--method", "dmc", "--seed", 1)[1] != first


@pytest.mark.parametrize(("limit", "flag", "most"), [("3", 8, 3), ("", 5, 5)])
def test_calls_run_together_up_to_the_limit(evaluate, fake, monkeypatch, limit, flag, most):
    monkeypatch.setenv("TUTOR_MAX_IN_FLIGHT", limit)
    evaluate.write(choices(12))
    gate, seen = fake.hold("reply"), []

    def answer(body):
        seen.append(fake.in_flight)
        if fake.in_flight == most:
            fake._loop.call_later(0.05, gate.release)  # time for one too many to arrive
        return "Answer: B"

    fake.answers["reply"] = answer
    evaluate("--method", "zero-shot", "--concurrency", flag)
    assert max(seen) == most


def test_a_finished_run_makes_no_call_and_a_new_method_makes_only_its_own(evaluate, fake):
    first = evaluate("--method", "zero-shot")
    fake.requests.clear()
    assert evaluate("--method", "zero-shot") == first
    assert not fake.requests

    assert list(evaluate("--method", "cot")["results"]) == ["cot"]
    assert len(fake.requests) == 4
    assert list(json.loads((evaluate.out / "report.json").read_bytes())["results"]) == [
        "zero-shot",
        "cot",
    ]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.system
def test_a_stopped_run_keeps_its_finished_items_and_goes_on(evaluate, fake, stop):
    fake.queue("reply", "A plan.", "Answer: A", "A plan.", Raw([60]))
    usual = [
        "--data",
        evaluate.data,
        "--out",
        evaluate.out,
        "--method",
        "rema",
        "--concurrency",
        "1",
    ]
    with subprocess.Popen(
        [*MANAGE, "evaluate", "custom", *usual], stderr=subprocess.PIPE, env=os.environ
    ) as process:
        wait_for(lambda: len(fake.requests) == 4)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    with (evaluate.out / "items.jsonl").open("ab") as file:
        file.write(b'{"model":"half a li')

    fake.requests.clear()
    result = evaluate("--method", "rema")["results"]["rema"]
    assert (result["n"], result["score"]) == (4, 75)
    # Given the chance, it saves the second plan.
    assert len(fake.requests) == (6 if stop == signal.SIGKILL else 5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (["--seed", 1], "--seed"),
        (["--limit", 2], "--limit"),
        (["--model", "other"], "model was “fake-model”"),
        (["--slow-model", "deep"], "--slow-model"),
        (["--judge", "wise"], "judge"),
        ({"TUTOR_MODEL": "other"}, "model"),
        ({"TUTOR_SMALL_MODEL": "1"}, "TUTOR_SMALL_MODEL"),
        ({"TUTOR_EXTRA_BODY": '{"top_p": 0.5}'}, "TUTOR_EXTRA_BODY"),
        ("key", "version of the data"),
        ("prompt", "version of cot"),
    ],
)
def test_results_from_other_settings_are_not_mixed_in(evaluate, fake, monkeypatch, change, cause):
    evaluate.write([*choices(2), {"question": "Who?", "answer": "Ada"}])
    fake.answers |= {f"check_{turn}": {"feedback": "No.", "right": False} for turn in (1, 2, 3)}
    evaluate("--method", "cot,sofai-lm")
    before = {path: path.read_bytes() for path in evaluate.out.iterdir()}
    fake.requests.clear()
    if change == "key":
        evaluate.write([*choices(2), {"question": "Who?", "answer": "Bo"}])
    elif change == "prompt":
        monkeypatch.setattr(cot, "THINK", "Guess.")
    elif isinstance(change, dict):
        monkeypatch.setenv(*next(iter(change.items())))

    evaluate("--method", "cot,sofai-lm", *(change if isinstance(change, list) else []), fails=True)
    assert "other settings" in evaluate.refusal and cause in evaluate.refusal
    assert not fake.requests
    assert before == {path: path.read_bytes() for path in evaluate.out.iterdir()}


@pytest.mark.parametrize(
    ("method", "name", "answers"),
    [
        ("zero-shot", "reply", ["It depends."]),
        ("zero-shot", "reply", [Raw([chunk("No."), chunk(finish="content_filter")])]),
        ("cot", "reply", [Raw([chunk("At first the answer is B"), chunk(finish="length")])]),
        ("metacrit", "synthesize", [synthesis("")]),
        ("metacrit", "monitor", ["No JSON.", "Still none."]),
    ],
)
def test_an_unreadable_answer_is_wrong_reported_and_not_tried_again(
    evaluate, fake, method, name, answers
):
    fake.queue(name, *answers)
    result = evaluate("--method", method, "--concurrency", 1)["results"][method]
    assert (result["n"], result["score"], result["unreadable"], result["failed"]) == (4, 75, 1, 0)
    fake.requests.clear()
    evaluate("--method", method)
    assert not fake.requests


def test_a_failed_call_is_apart_from_the_score_and_only_it_is_tried_again(evaluate, fake):
    fake.fail("control", 413, times=1)
    result = evaluate("--method", "metacrit", fails=True)["results"]["metacrit"]
    assert (result["n"], result["score"], result["failed"]) == (3, 100, 1)
    assert "1 of 4 answers failed" in evaluate.refusal and "413" in evaluate.refusal

    fake.requests.clear()
    result = evaluate("--method", "metacrit")["results"]["metacrit"]
    assert names(fake) == ["control", "synthesize"]
    assert (result["n"], result["failed"], result["per_question"]["calls"]) == (4, 0, 4)


def test_a_wrong_model_name_stops_the_run_and_leaves_the_folder_usable(evaluate, fake):
    evaluate.write(choices(30))
    fake.answers["reply"] = lambda body: (
        "Answer: B" if body["model"] == MODEL else error(404, "model_not_found")
    )
    assert evaluate("--method", "cot", "--model", "typo", "--concurrency", 2, fails=True) is None
    assert "model_not_found" in evaluate.refusal and len(fake.requests) == 2
    assert list(evaluate("--method", "cot")["models"]) == [MODEL]


@pytest.mark.parametrize(
    ("flag", "typo", "meant", "calls"),
    [
        ("--judge", "typo", "wise", 1),
        ("--slow-model", "typo", "deep", 2),
        ("--model", "a,typo", "a,b", 8),
    ],
)
def test_a_mistyped_name_is_mended_in_the_same_folder_and_nothing_is_paid_twice(
    evaluate, fake, flag, typo, meant, calls
):
    evaluate.write([{"question": "Who?", "answer": "Ada"}])
    fake.answers |= {f"check_{turn}": {"feedback": "No.", "right": False} for turn in (1, 2, 3)}
    for name, answer in {
        "reply": "Answer: Bo",
        "judge_truth": {"reason": "No.", "correct": False},
    }.items():
        fake.answers[name] = lambda body, answer=answer: (
            error(404) if body["model"] == "typo" else answer
        )
    evaluate("--method", "sofai-lm", flag, typo, fails=True)
    assert f"Check {flag} too" in evaluate.refusal

    fake.requests.clear()
    assert evaluate("--method", "sofai-lm", flag, meant)["complete"]
    assert len(fake.requests) == calls


def test_another_address_is_warned_of(evaluate, fake, monkeypatch):
    evaluate("--method", "cot")
    monkeypatch.setenv("OPENAI_BASE_URL", fake.url.replace("127.0.0.1", "localhost"))
    evaluate("--method", "cot")
    assert f"came from {fake.url}" in evaluate.said


def test_items_that_always_fail_stop_a_run_but_never_hold_up_the_rest(evaluate, fake, monkeypatch):
    monkeypatch.setattr(runner, "FAILURES_IN_A_ROW", 2)
    doomed = set()

    def answer(body):
        if len(doomed) < 2:
            doomed.add(prompt_of(body))
        return error(413) if prompt_of(body) in doomed else "Answer: B"

    fake.answers["reply"] = answer
    evaluate("--method", "cot", "--concurrency", 1, fails=True)
    assert "stopped early" in evaluate.refusal and len(fake.requests) == 2
    assert evaluate("--method", "cot", "--concurrency", 1, fails=True)["results"]["cot"]["n"] == 2


def test_several_models_stand_side_by_side_with_their_costs(evaluate, fake, tmp_path):
    fake.answers["reply"] = lambda body: f"Answer: {'A' if body['model'] == 'weak' else 'B'}"
    evaluate("--method", "cot", "--model", "far")
    far, evaluate.out = evaluate.out, tmp_path / "near"
    prices = ["--price", "0,1000000", "--price", "strong=0,3000000"]
    models = evaluate("--method", "cot", "--model", "weak,strong", "--compare", far, *prices)[
        "models"
    ]
    found = {
        name: (results["cot"]["score"], results["cot"]["per_question"]["cost"])
        for name, results in models.items()
    }
    assert found == {"weak": (0, 2), "strong": (100, 6), "far": (100, None)}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--method", "metacritt"], "Did you mean metacrit?"),
        (["--method", "cot+critic"], "+monitor and +control"),
        (["--method", "cot+monitor+monitor"], "each once"),
        (["--method", "multi-agent"], "no method"),
        (["--limit", 0], "--limit"),
        (["--concurrency", -1], "--concurrency"),
        (["--price", "cheap"], "--price"),
        (["--price", "1,nan"], "--price"),
        (["--price", "ghost=1,2"], "ghost"),
        (["--toxicity", "some/model"], "only for bold"),
        (["--judge-url", "http://127.0.0.1:1/v1"], "needs --judge"),
        (["--judge", "wise", "--judge-url", "nowhere"], "--judge-url must be a web address"),
        (["--compare", "no-such-folder"], "no-such-folder"),
    ],
)
def test_a_bad_option_is_refused_before_any_call(evaluate, fake, args, cause):
    evaluate(*args, fails=True)
    assert cause in evaluate.refusal and not fake.requests


def test_a_malformed_row_outside_the_sample_is_refused_before_any_call(evaluate, fake):
    evaluate.write([*choices(20), {"question": "And this?"}])
    evaluate("--limit", 1, fails=True)
    assert "21" in evaluate.refusal and not fake.requests and not evaluate.out.exists()


def test_the_embedded_model_does_not_answer_under_another_name(evaluate, fake, monkeypatch):
    embedded = replace(configured(), embedded=True)
    monkeypatch.setattr("tutor.evaluation.evaluate.open_endpoint", lambda: nullcontext(embedded))
    evaluate("--judge", "wise", fails=True)
    assert "wise cannot be reached" in evaluate.refusal and not fake.requests


def test_a_folder_has_one_run_at_a_time(evaluate):
    evaluate.out.mkdir()
    with FileLock(evaluate.out / ".lock"):
        evaluate(fails=True)
    assert "Another `evaluate`" in evaluate.refusal


@pytest.mark.parametrize("name", ["items.jsonl", "items.csv", "report.html"])
def test_the_data_is_never_overwritten(evaluate, name):
    evaluate.out.mkdir()
    evaluate.data = evaluate.out / name
    evaluate.write(choices(2))
    before = evaluate.data.read_bytes()
    evaluate(fails=True)
    assert evaluate.data.read_bytes() == before


def test_a_run_of_format_1_opens_whole_with_no_data_or_model(evaluate, fake):
    """Never make this folder again: it stands for what users have stored."""
    shutil.copytree(Path(__file__).parents[2] / "data/evaluation-format-1", evaluate.out)
    results = evaluate("--report-only", "--price", "0,1000000", data=False)["results"]
    assert {
        name: (result["n"], result["score"], result["failed"]) for name, result in results.items()
    } == {
        "dmc": (3, pytest.approx(66.67, abs=0.01), 0),
        "metacrit": (2, 50, 1),
    }
    assert results["dmc"]["per_question"]["cost"] == 4
    assert "Flags fade." in (evaluate.out / "report.html").read_text(encoding="utf-8")
    assert not fake.requests
