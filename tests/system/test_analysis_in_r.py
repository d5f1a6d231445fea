"""analysis.R, run by R with lme4, gives the results that the library gives."""

import os
import re
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from survey.analysis.outcomes.r_script import analysis_script
from survey.analysis.outcomes.results import analyze_outcomes
from tests.support import outcomes_kit as kit
from tests.support.services import program
from tutor.lib.spreadsheets import to_csv

ODD_ARMS = kit.against_the_first("-monitor", "NA", '导师 "😀"\\\nstop("x")', "007")
FIGURES = re.compile(r"estimate (\S+), 95% interval (\S+) to (\S+)\n.* df (\S+), .* Holm's p (\S+)")


def run_r(table, plan, folder):
    (folder / "outcomes.csv").write_bytes(to_csv(table))
    (folder / "analysis.R").write_text(analysis_script(plan, "Simulated"), encoding="ascii")
    done = subprocess.run(
        [program("Rscript"), "analysis.R"],
        cwd=folder,
        env=os.environ | {"LC_ALL": "C" if plan.layout == "between" else "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def untidy(table):
    """With prompts that differ, gaps, exclusions and another outcome, on a scale up to 100."""
    rng = np.random.default_rng(0)
    prompt = rng.integers(3, size=len(table))
    table = table.assign(
        task=table["task"] + np.array([" é", " b", " c"])[prompt],
        value=(table["value"] * 18 + 5 * prompt).mask(rng.random(len(table)) < 0.1),
        excluded=table["participant"].str.endswith("7"),
    )
    return pd.concat([table, table.assign(outcome="words", value=1.0)]).sample(
        frac=1, random_state=0
    )


@pytest.mark.parametrize(
    "scenario",
    [
        pytest.param(kit.PAPER.planned(exclusions=True), id="paired"),
        pytest.param(kit.ABLATION_BETWEEN.planned(**ODD_ARMS), id="Welch"),
        pytest.param(kit.PRE_POST.planned(stratified=True), id="regression"),
        pytest.param(kit.ABLATION.planned(**ODD_ARMS).among(tasks=("a", "b")), id="participants"),
        pytest.param(kit.COURSE.planned(waves=("1", "=2", "später"), baseline="1"), id="waves"),
        pytest.param(kit.COURSE_BY_CLASS.planned(stratified=True, wave="post-test"), id="classes"),
    ],
)
def test_r_gives_the_same_estimates_intervals_and_p_values(scenario, tmp_path):
    table, plan = untidy(scenario.table(effect=0.2)), scenario.plan
    printed = run_r(table, plan, tmp_path)
    assert printed.startswith("Simulated\n")
    differences = analyze_outcomes(table, plan)["outcomes"][plan.outcome]["differences"]
    for ours, figures in zip(
        differences[: len(plan.contrasts)], FIGURES.findall(printed), strict=True
    ):
        estimate, low, high, df, p_holm = map(float, figures)
        assert ours["name"] in printed
        assert [estimate, low, high] == pytest.approx([ours["value"], *ours["interval"]], abs=1e-4)
        assert [df, p_holm] == pytest.approx([ours["test"]["df"], ours["test"]["p_holm"]], rel=2e-3)


@pytest.mark.parametrize(
    ("scenario", "rows", "cause"),
    [
        (replace(kit.COURSE_BY_CLASS, classes=4), None, "There are too few classes."),
        (kit.COURSE, 0, "An arm has too few participants"),
        (kit.PAPER, 0, "An arm has too few participants"),
    ],
)
def test_r_gives_a_sentence_where_the_library_does(scenario, rows, cause, tmp_path):
    assert f"No estimate. {cause}" in run_r(scenario.table()[:rows], scenario.plan, tmp_path)
