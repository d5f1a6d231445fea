"""How close a whole `evaluate` command comes to the ideal time, and how its memory grows with the
items.
"""

import json
import os
import subprocess
import sys
import time

import pytest

from tests.support.evaluation_kit import choices, synthesis
from tests.support.site import MANAGE

IN_FLIGHT, DELAY_S = 32, 1
REASONS = (
    "Most flags of this kind use the colour of leaves, as the question hints, and the others are "
    "rare. " * 3
)


@pytest.fixture
def evaluate(fake, tmp_path):
    """Gives the seconds and peak megabytes of the command, from its start to
    its finished report.
    """
    answer = f"{REASONS}\nAnswer: B"
    review = {
        "concerns": [{"quote": "", "problem": "The question does not say which flag is meant."}],
        "flag": True,
    }
    fake.answers |= {
        "reply": answer,
        "monitor": review,
        "control": review,
        "synthesize": synthesis(answer),
    }
    fake.answers["brainstorm"] = {"background": "Flags have few colours.", "answer": answer}

    def run(method, items):
        data, out = tmp_path / f"{items}.jsonl", tmp_path / f"{method}-{items}"
        data.write_text("".join(json.dumps(entry) + "\n" for entry in choices(items)))
        options = [
            "--data",
            data,
            "--out",
            out,
            "--method",
            method,
            "--concurrency",
            str(IN_FLIGHT),
        ]
        began = time.monotonic()
        command = subprocess.Popen(
            [*MANAGE, "evaluate", "custom", *options], stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(command.pid, 0)
        seconds = time.monotonic() - began
        assert status == 0
        assert json.loads((out / "report.json").read_bytes())["results"][method]["n"] == items
        return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)

    return run


@pytest.mark.parametrize(("method", "items"), [("zero-shot", 2048), ("metacrit", 512)])
def test_a_run_takes_at_most_15_percent_more_than_its_calls(evaluate, fake, method, items):
    fake.delay = DELAY_S
    seconds, _ = evaluate(method, items)
    ideal = len(fake.requests) * DELAY_S / IN_FLIGHT
    print(
        f"\n{method}, {items} items: {seconds:.1f} s, {seconds / ideal:.3f} times the ideal "
        f"{ideal:.0f} s"
    )
    assert seconds <= 1.15 * ideal


def test_memory_is_flat_from_1000_to_10000_items(evaluate):
    few, many = (evaluate("zero-shot", items)[1] for items in (1_000, 10_000))
    print(f"\n1,000 items: {few:.0f} MB; 10,000 items: {many:.0f} MB; {many / few:.2f} times")
    assert many <= 1.15 * few
