"""Published values, and libraries that work the same thing out another way."""

import json
import os
from itertools import combinations
from pathlib import Path

import krippendorff
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats import inter_rater

from survey.analysis import kappas, preference
from survey.analysis.arms import PAPER_ORDER
from survey.analysis.questionnaire import PAPER
from survey.analysis.simulation import simulate_answers
from tutor.language.agreement import HALF_POINTS, kappa_of_tables, round_to, score_agreement

DATA = Path(os.environ.get("REFERENCE_DATA") or Path(__file__).parents[4] / "shared" / "data")
needs_data = pytest.mark.skipif(
    not (DATA / "agreement").is_dir(), reason="REFERENCE_DATA names no reference data"
)


@pytest.mark.parametrize("scale", [range(6), HALF_POINTS])
def test_weighted_kappa_counts_scores_that_nobody_gave(scale):
    kappa = score_agreement([1, 2, 5, 5], [2, 1, 2, 5], scale)["kappa"]
    assert kappa["value"] == pytest.approx(13 / 24)  # 0.4 on a scale of only 1, 2 and 5


def test_cohens_kappa_takes_chance_off_the_raw_agreement():
    assert kappa_of_tables(np.array([[20, 5], [10, 15]])) == pytest.approx(0.4)


def test_raters_who_always_say_one_thing_have_no_kappa():
    figures = score_agreement([3, 3, 3], [3, 3, 3])
    assert (figures["kappa"]["value"], figures["exact"]["value"]) == (None, 1)
    assert "same one answer" in figures["kappa"]["reason"]
    assert score_agreement([], [])["kappa"]["value"] is None


@pytest.mark.parametrize(
    ("score", "rounded"), [(2.25, 2.5), (2.75, 3), (2.24, 2), (0, 0), (0.35 * 5, 2)]
)
def test_a_quarter_point_rounds_up(score, rounded):
    assert round_to(score, 0.5) == rounded


def test_agreement_among_participants_matches_the_libraries(monkeypatch):
    monkeypatch.setattr(kappas, "BLOCK", 4)
    answers = simulate_answers(14, consensus=0.5).sample(frac=0.8, random_state=0)
    found = preference.analyze(answers)["aspects"]["intelligence"]
    answers = answers[answers["question"].isin(PAPER.aspects["intelligence"])]
    wide = answers.assign(code=answers["choice"].map([*PAPER_ORDER, "tie"].index).astype(float))
    wide = wide.pivot(index=["task", "question"], columns="participant", values="code")
    pairs = [wide[list(pair)].dropna().to_numpy() for pair in combinations(wide, 2)]
    each = [
        inter_rater.cohens_kappa(inter_rater.to_table(pair.astype(int), 4)[0], return_results=False)
        for pair in pairs
    ]
    assert found["kappa_between_participants"]["value"] == pytest.approx(np.mean(each))
    alpha = krippendorff.alpha(wide.T.to_numpy(), level_of_measurement="nominal")
    assert found["krippendorff_alpha"]["value"] == pytest.approx(alpha)


def test_fleiss_kappa_matches_statsmodels():
    counts = np.random.default_rng(0).multinomial(7, [0.5, 0.3, 0.2], size=9)
    assert kappas.fleiss_kappa(counts) == pytest.approx(inter_rater.fleiss_kappa(counts))


def table_of(pairs, scale):
    return inter_rater.to_table(np.searchsorted(scale, pairs), len(scale))[0]


def worked_out(case):
    data = np.array(case["data"], dtype=float)
    weights = {"unweighted": None, "linear": "linear", "quadratic": "quadratic"}
    match case["layout"]:
        case "subjects x ratings":
            return {"fleiss": kappas.fleiss_kappa((data[..., None] == np.unique(data)).sum(axis=1))}
        case "subjects x category counts":
            return {"fleiss": kappas.fleiss_kappa(data)}
        case "contingency table":
            return {name: kappa_of_tables(data, weight) for name, weight in weights.items()}
        case "subjects x 2 raters":
            scales = {"": np.unique(data), "_full_scale": range(1, 7)}
            return {
                name + suffix: kappa_of_tables(table_of(data, scale), weight)
                for name, weight in weights.items()
                for suffix, scale in scales.items()
            }
    return {"nominal": kappas.nominal_alpha((data[..., None] == np.arange(1, 6)).sum(axis=0))}


@needs_data
def test_the_published_tables_give_the_published_values():
    for case in json.loads((DATA / "agreement" / "cases.json").read_text()):
        found, expected = worked_out(case), case["recomputed"] | case["expected"]
        for name in expected.keys() - {"ordinal", "interval", "ratio"}:  # choices have no order
            assert found[name] == pytest.approx(expected[name], abs=case["tolerance"]), case["name"]


@needs_data
def test_the_sample_survey_gives_its_expected_statistics():
    found = preference.analyze(pd.read_csv(DATA / "survey" / "answers.csv"))["aspects"]
    for key, expected in json.loads((DATA / "survey" / "expected.json").read_text())[
        "aspects"
    ].items():
        for name, value in expected.items():
            got = found[key][name]
            assert ({"value": got["value"]} if "kappa" in name else got) == pytest.approx(
                value, abs=1e-6
            )
            assert "kappa" not in name or got["interval"][0] < got["value"] < got["interval"][1]
