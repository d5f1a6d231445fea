"""In an export's folder, R with lme4 prints the results that the dashboard shows."""

import io
import os
import re
import subprocess
from itertools import cycle

import pytest
from django.core.management import call_command

from survey.demo.simulating import demonstration, simulate
from survey.design import Assignment
from survey.editing.template import paper_design
from survey.export import archive
from survey.results.results import results_of
from survey.studies.versions import create_study
from tests.support.arms_kit import arm, design_with
from tests.support.results_kit import changed
from tests.support.services import program
from tests.support.template_kit import by_whole_class

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_is_enough]
ESTIMATES = re.compile(r"estimate (-?[\d.]+),")
FIGURES = re.compile(r"interval (\S+) to (\S+)\n.* df (\S+), .* Holm's p (\S+)")


@pytest.fixture
def printed_by_r(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "charts", lambda results: {})  # these two take most of the time
    monkeypatch.setattr(archive, "to_xlsx", lambda sheets: b"")

    def export_and_run(study):
        call_command("export", study.name, "--out", str(tmp_path), stdout=io.StringIO())
        is_between = study.planned_design().layout == "between"
        done = subprocess.run(
            [program("Rscript"), "analysis.R"],
            cwd=tmp_path,
            env=os.environ | {"LC_ALL": "C" if is_between else "C.UTF-8"},
            capture_output=True,
            encoding="utf-8",
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return export_and_run


def odd_arms(layout):
    names = ("Tutor, für $5", "null ok", '导师 "😀"\\ stop("x")', "Whole")
    arms = [arm("x").model_copy(update={"key": f"k{n}", "name": s}) for n, s in enumerate(names)]
    design = design_with(arms, layout)
    design.plan.other_contrasts = ["k3 minus k0", "k1 minus k2"]
    return simulate(16, design=design)


def course_in_strata():
    design = demonstration("course")
    design.assignment.strata.append("Q2")
    study = simulate(24, design=design, classes=2)
    study.participants.filter(cluster="C-simulated-1").update(cluster="=C1")  # like a formula
    return study


def in_strata():
    design = design_with([arm("A"), arm("B")], "between", assignment=Assignment(strata=["Q2"]))
    study = simulate(16, design=design)
    for person, stratum in zip(study.participants.all(), cycle(["Q2: low", "Q2: high", ""])):
        changed(person, stratum=stratum)
    return study


@pytest.mark.parametrize(
    ("make", "model", "variances"),
    [
        (lambda: simulate(10), "paired", []),
        (lambda: odd_arms("between"), "welch", []),
        (in_strata, "regression", []),
        (lambda: odd_arms("within"), "mixed", ["participant"]),
        (lambda: simulate(8, design=demonstration("ablation")), "mixed", ["participant"]),
        (course_in_strata, "mixed", ["participant"]),
        (
            lambda: simulate(24, design=by_whole_class(), classes=8),
            "mixed",
            ["participant", "class"],
        ),
    ],
    ids=["paper", "between", "strata", "odd names", "ablation", "course", "whole classes"],
)
def test_r_gives_the_same_estimates_intervals_and_p_values(make, model, variances, printed_by_r):
    study = make()
    printed, analysis = printed_by_r(study), results_of(study)["analysis"]
    outcome = analysis["outcomes"][analysis["plan"]["outcome"]]
    assert (outcome["model"], list(outcome["variances"])[:-1]) == (model, variances)
    assert printed.startswith("Simulated data.\n")
    planned = outcome["differences"][: len(analysis["plan"]["contrasts"])]
    of_r = zip(ESTIMATES.findall(printed), FIGURES.findall(printed), strict=True)
    for ours, (estimate, figures) in zip(planned, of_r, strict=True):
        low, high, df, p_holm = map(float, figures)
        assert ours["name"] in printed
        expected = [ours["value"], *ours["interval"]]
        assert [float(estimate), low, high] == pytest.approx(expected, abs=1e-4)
        assert [df, p_holm] == pytest.approx([ours["test"]["df"], ours["test"]["p_holm"]], rel=5e-3)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: simulate(12, design=by_whole_class(), classes=4), "There are too few classes"),
        (lambda: create_study(paper_design(), None), "An arm has too few participants"),
    ],
    ids=["few classes", "no data"],
)
def test_r_gives_a_sentence_where_the_dashboard_does(make, cause, printed_by_r):
    study = make()
    assert results_of(study)["primary"]["value"] is None
    assert f"No estimate. {cause}" in printed_by_r(study)


def test_a_pilot_gets_its_estimate_and_no_test(printed_by_r):
    study = changed(simulate(4), status="pilot", closed_at=None)
    study.participants.update(pilot=True)
    printed = printed_by_r(study)
    assert "Pilot data." in printed and "Holm" not in printed
    assert ESTIMATES.findall(printed) == [f"{results_of(study)['primary']['value']:.4f}"]
