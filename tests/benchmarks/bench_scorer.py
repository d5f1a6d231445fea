"""The calibrated scorer's time beside the embedded model's, its memory, and how its time grows."""

import csv
import os
import subprocess
import sys
import time

from tests.benchmarks.bench_detector import draft
from tests.benchmarks.bench_embedded import DRAFT
from tutor.language import scorer
from tutor.llm.client import Client
from tutor.llm.embedded import FALLBACK, open_endpoint
from tutor.pipeline.run import assess_essay


def essays(number):
    return [draft(250, seed) for seed in range(number)]


async def test_scoring_takes_under_a_fiftieth_of_the_embedded_models_time(monkeypatch):
    monkeypatch.setenv("TUTOR_LOCAL_MODEL", FALLBACK)
    rater = scorer.load(scorer.SHIPPED_WITH_DETECTOR)
    rater.warm_up()
    began = time.monotonic()
    for essay in essays(10):
        rater.score(essay)
    scoring = (time.monotonic() - began) / 10
    with open_endpoint() as endpoint:
        async with Client(endpoint) as model:
            began = time.monotonic()
            await assess_essay(DRAFT, model)
            assessing = time.monotonic() - began
    print(
        f"\nscorer {scoring:.2f} s, embedded model {assessing:.0f} s: 1/{assessing / scoring:.0f}"
    )
    assert scoring < assessing / 50


def assess(folder, number):
    """Seconds and peak megabytes of the whole command."""
    with (folder / "essays.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text"], *enumerate(essays(number))])
    options = [
        "--text-column",
        "text",
        "--out",
        folder / "scores.csv",
        "--scorer",
        scorer.SHIPPED_WITH_DETECTOR,
    ]
    began = time.monotonic()
    command = subprocess.Popen(
        [sys.executable, "manage.py", "assess", folder / "essays.csv", *options]
    )
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0
    return time.monotonic() - began, usage.ru_maxrss / 1024


def test_time_grows_in_line_with_the_essays_and_memory_stays_under_the_limit(tmp_path):
    assess(tmp_path, 1)  # the encoder is fetched
    (start, _), (few, _), (many, memory) = (assess(tmp_path, number) for number in (1, 21, 81))
    growth = (many - start) / (few - start)
    print(f"\n4 times the essays take {growth:.1f} times as long, in {memory:.0f} MB")
    assert growth < 4 * 1.25
    assert memory < 1500
