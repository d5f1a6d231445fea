"""The models of outcomes, on a course of four waves with ten times the participants."""

import time
import tracemalloc
from dataclasses import replace

import pytest

from survey.analysis.outcomes.results import analyze_outcomes
from tests.support.outcomes_kit import COURSE, THREE_ARMS

WAVES = ("pre-test", "practice", "post-test", "delayed")


def seconds(scenario):
    """Of processor time, in the quickest of three runs."""
    table, times = scenario.table(), []
    for _ in range(3):
        start = time.process_time()
        results = analyze_outcomes(table, scenario.plan)
        times.append(time.process_time() - start)
    assert results["primary"]["interval"]
    return min(times)


@pytest.mark.parametrize("unit", ["participant", "class"])
@pytest.mark.parametrize("classes", [9, 90])
def test_ten_times_the_participants_take_at_most_twelve_times_as_long(unit, classes):
    small = replace(
        COURSE.planned(**THREE_ARMS, waves=WAVES, unit=unit), participants=200, classes=9
    )
    large = replace(small, participants=2000, classes=classes)
    few, many = seconds(small), seconds(large)
    tracemalloc.start()
    analyze_outcomes(large.table(), large.plan)
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(
        f"\nBy {unit}, {classes} classes: {few:.3f} s and {many:.3f} s, {many / few:.1f} times as "
        f"long, {megabytes:.0f} MB allocated"
    )
    assert many / few <= 12
    assert megabytes < 500  # the libraries themselves take about 200 more
