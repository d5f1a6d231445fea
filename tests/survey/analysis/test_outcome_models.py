"""The models of outcomes, against other programs' answers and against a known truth."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from survey.analysis.outcomes.description import describe
from survey.analysis.outcomes.plan import Contrast
from survey.analysis.outcomes.results import analyze_outcomes
from survey.analysis.ratings import primary_contrast
from survey.analysis.simulation import simulate_ratings
from tests.support import outcomes_kit as kit

KINDS = [
    (kit.PAPER, "paired", "paired t test"),
    (kit.ABLATION_BETWEEN, "welch", "Welch's t test"),
    (kit.PRE_POST, "regression", "linear regression on arm, the pre-test, class and task"),
    (kit.ABLATION, "mixed", "random intercepts for participants."),
    (kit.COURSE, "mixed", "random intercepts for participants."),
    (kit.PRE_POST_BY_CLASS, "mixed", "random intercepts for classes."),
    (kit.COURSE_BY_CLASS, "mixed", "random intercepts for participants and classes."),
]


def primary(table, scenario):
    return analyze_outcomes(table, scenario.plan)["primary"]


def without(table, rows):
    return table.assign(value=table["value"].mask(rows))


def with_pretests(table):
    """The later values, each beside its participant's pre-test or else the mean one."""
    pretests = table[table["wave"] == "pre-test"].set_index("participant")["value"]
    later = table[table["wave"] != "pre-test"].dropna(subset="value")
    later = later.assign(pretest=later["participant"].map(pretests.fillna(pretests.mean())))
    return later.rename(columns={"class": "school_class"})


@pytest.mark.parametrize(("scenario", "model", "words"), KINDS)
def test_each_design_gets_its_model_and_finds_the_true_effect(scenario, model, words):
    large = replace(scenario, participants=3000, classes=scenario.classes * 10).among(icc=0.02)
    results = analyze_outcomes(large.table(effect=0.5), large.plan)
    assert results["outcomes"][large.plan.outcome]["model"] == model
    assert words in describe(large.plan)["model"]
    assert results["primary"]["value"] == pytest.approx(0.5, abs=0.1)
    assert results["primary"]["effect_size"]["value"] == pytest.approx(0.5 / 0.8, abs=0.15)
    assert sum(arm["drop_out"] for arm in results["arms"].values()) > 0.1


@pytest.mark.parametrize("scenario", [kit.PAPER, kit.ABLATION_BETWEEN.planned(**kit.THREE_ARMS)])
def test_the_papers_study_keeps_its_primary_contrast(scenario):
    ratings = simulate_ratings(40, scenario.plan.layout, effect=0.4)
    by_task = ratings.groupby(["participant", "task", "condition"], as_index=False)["value"].mean()
    table = by_task.rename(columns={"condition": "arm"}).assign(
        **{"class": None, "stratum": None, "wave": None, "outcome": "rating"}
    )
    ours, released = primary(table, scenario), primary_contrast(ratings)
    assert ours["n"] == released["n"]
    assert [ours["value"], *ours["interval"], ours["test"]["p"]] == pytest.approx(
        [released["value"], *released["interval"], released["test"]["p"]]
    )


def test_with_no_drop_out_the_model_over_participants_is_the_paired_test():
    table = kit.ABLATION.among(drop_out=0).table(effect=0.2)
    wide = table.pivot(index="participant", columns="arm", values="value")
    paired, test = (
        stats.ttest_rel(wide["metacrit"], wide["no monitor"]),
        primary(table, kit.ABLATION)["test"],
    )
    assert (test["value"], test["df"], test["p"]) == pytest.approx(
        (paired.statistic, 59, paired.pvalue)
    )


def test_the_adjusted_post_test_is_statsmodels_regression_with_hc2_errors():
    from statsmodels.formula.api import ols

    table = kit.PRE_POST.among(missing_pretest=0.2).table(effect=0.3)
    fit = ols("value ~ arm + pretest + school_class", with_pretests(table)).fit(cov_type="HC2")
    ours = primary(table, kit.PRE_POST)
    assert ours["n"] == fit.nobs
    assert ours["value"] == pytest.approx(fit.params["arm[T.tutor]"])
    assert ours["test"]["value"] == pytest.approx(fit.tvalues["arm[T.tutor]"])


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning")
def test_the_mixed_model_is_statsmodels_mixed_model():
    from statsmodels.formula.api import mixedlm

    table = kit.COURSE_BY_CLASS.among(icc=0.3).table(effect=0.3)
    fit = mixedlm(
        "value ~ (arm + pretest) * wave",
        with_pretests(table),
        groups="school_class",
        re_formula="1",
        vc_formula={"participant": "0 + participant"},
    ).fit()
    outcome = analyze_outcomes(table, kit.COURSE_BY_CLASS.plan)["outcomes"]["score"]
    assert outcome["differences"][0]["value"] == pytest.approx(fit.params["arm[T.tutor]"], abs=1e-4)
    assert outcome["variances"] == pytest.approx(
        {"participant": fit.vcomp[0], "class": fit.cov_re.iloc[0, 0], "residual": fit.scale},
        rel=0.01,
    )


def test_equal_whole_classes_give_the_t_test_on_their_means():
    scenario = kit.COURSE_BY_CLASS.planned(waves=("post-test",), baseline=None).among(drop_out=0)
    table = scenario.table().groupby("class").head(10)
    means = table.groupby(["arm", "class"])["value"].mean()
    results, expected = (
        analyze_outcomes(table, scenario.plan),
        stats.ttest_ind(means["tutor"], means["control"]),
    )
    test = results["primary"]["test"]
    assert (test["value"], test["df"]) == pytest.approx((expected.statistic, 8))
    assert results["outcomes"]["score"]["means"][0]["interval"] == pytest.approx(
        list(stats.ttest_1samp(means["tutor"], 0).confidence_interval())
    )


def test_weak_writers_who_leave_one_arm_bias_the_means_but_not_the_model():
    scenario = replace(kit.COURSE, participants=4000).among(drop_out=0, missing_pretest=0, icc=0)
    complete = scenario.table()
    weak = complete.query("wave == 'post-test' and arm == 'tutor' and value < 2.5")["participant"]
    table = without(complete, complete["participant"].isin(weak) & (complete["wave"] == "delayed"))
    results = analyze_outcomes(table, scenario.plan)
    tutor, control = results["outcomes"]["score"]["means"][-2:]
    assert tutor["value"] - control["value"] > 0.15
    assert results["primary"]["value"] == pytest.approx(
        primary(complete, scenario)["value"], abs=0.04
    )
    everyone = complete.query("wave == 'delayed' and arm == 'tutor'")["value"].mean()
    assert tutor["adjusted"]["value"] == pytest.approx(everyone, abs=0.04)
    assert results["arms"]["tutor"] == {
        "assigned": 2000,
        "classes": None,
        "excluded": 0,
        "with_value": {"pre-test": 2000, "post-test": 2000, "delayed": 2000 - len(weak)},
        "analysed": 2000,
        "dropped_out": len(weak),
        "drop_out": len(weak) / 2000,
    }


def test_exclusions_count_only_if_the_plan_says_so():
    table = kit.PAPER.among(drop_out=0).table()
    table["excluded"] = table["participant"] == "simulated-1"
    assert primary(table, kit.PAPER)["n"] == 60
    results = analyze_outcomes(table, kit.PAPER.planned(exclusions=True).plan)
    arm = results["arms"]["metacrit"]
    assert (results["primary"]["n"], arm["excluded"], arm["dropped_out"]) == (59, 1, 0)


def test_holm_covers_the_planned_contrasts_and_other_waves_apart():
    from statsmodels.stats.multitest import multipletests

    scenario = kit.COURSE.planned(**kit.FOUR_ARMS, wave="post-test")
    differences = analyze_outcomes(scenario.table(effect=0.3), scenario.plan)["outcomes"]["score"][
        "differences"
    ]
    assert [each["wave"] for each in differences] == ["post-test"] * 3 + ["delayed"] * 3
    for family in (differences[:3], differences[3:]):
        expected = multipletests([each["test"]["p"] for each in family], method="holm")[1]
        assert [each["test"]["p_holm"] for each in family] == pytest.approx(expected)


def test_another_outcome_is_analysed_in_the_waves_that_have_it():
    table = kit.COURSE.table()
    length = table[table["wave"] != "delayed"].assign(
        outcome="words", value=lambda rows: rows.value * 100
    )
    age = table[table["wave"] == "pre-test"].assign(outcome="age")
    results = analyze_outcomes(pd.concat([length, age, table]), kit.COURSE.plan, tests=False)
    assert list(results["outcomes"]) == ["score", "words"]
    words = results["outcomes"]["words"]
    assert (words["model"], words["wave"]) == ("regression", "post-test")
    expected = primary(table[table["wave"] != "delayed"], kit.PRE_POST)["value"] * 100
    assert words["differences"][0]["value"] == pytest.approx(expected)
    assert '"p"' not in json.dumps(results)


def test_the_order_of_rows_and_the_outcomes_units_change_nothing():
    table = kit.COURSE_BY_CLASS.table()
    moved = table.sample(frac=1, random_state=0).assign(value=lambda rows: rows.value * 1000 + 1e6)
    one, other = (primary(each, kit.COURSE_BY_CLASS)["test"] for each in (table, moved))
    assert one == pytest.approx(other, rel=1e-4)


def same_in_every_later_wave(table):
    return table.assign(value=table.groupby("participant")["value"].transform("last"))


@pytest.mark.parametrize(
    ("scenario", "change", "cause"),
    [
        (replace(kit.COURSE_BY_CLASS, classes=4), lambda t: t, "too few classes: 4 have"),
        (replace(kit.COURSE_BY_CLASS, classes=2), lambda t: t, "too few classes: only one"),
        (kit.COURSE, lambda t: t[t["arm"] != "control"], 'Nobody in "control" at "delayed"'),
        (kit.COURSE, lambda t: without(t, t["wave"] == "delayed"), "Nobody in"),
        (kit.COURSE, lambda t: t[:0], "Nobody in"),
        (kit.PAPER, lambda t: t.assign(value=None), "Nobody in"),
        (kit.COURSE, lambda t: t.assign(value=3), "do not vary"),
        (kit.COURSE, lambda t: t.assign(**{"class": t["arm"]}), "cannot be told apart"),
        (
            kit.COURSE.planned(baseline=None),
            same_in_every_later_wave,
            "did not converge|do not vary",
        ),
        (
            replace(kit.PRE_POST, participants=4, classes=2).among(drop_out=0),
            lambda t: t,
            "too few",
        ),
    ],
)
def test_a_sentence_stands_in_place_of_a_number(scenario, change, cause):
    difference = primary(change(scenario.table()), scenario)
    assert (difference["value"], difference["test"]["p"]) == (None, None)
    assert any(part in difference["reason"] for part in cause.split("|"))


def test_an_empty_arm_leaves_the_other_contrasts():
    scenario = kit.COURSE.planned(**kit.THREE_ARMS)
    table = scenario.table()
    outcomes = analyze_outcomes(table[table["arm"] != "zero-shot"], scenario.plan)["outcomes"]
    assert [each["value"] is None for each in outcomes["score"]["differences"][:2]] == [False, True]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=120, derandomize=True, deadline=None)
@given(
    kind=st.sampled_from(KINDS),
    people=st.integers(1, 30),
    missing=st.sampled_from([0, 0.3, 0.8]),
    coarse=st.booleans(),
    seed=st.integers(0, 1000),
)
def test_any_small_study_gives_numbers_or_reasons(kind, people, missing, coarse, seed):
    table = replace(kind[0], participants=people).table(seed)
    table = without(table, np.random.default_rng(seed).random(len(table)) < missing)
    results = analyze_outcomes(
        table.assign(value=table["value"] // 3) if coarse else table, kind[0].plan
    )
    json.dumps(results, allow_nan=False)
    difference = results["primary"]
    assert difference["interval"] or difference.get("reason") or difference["interval_reason"]
    assert (difference["interval"] is None) == (difference["test"]["p"] is None)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.drop(columns="wave"), "no column wave"),
        (lambda t: t.replace({"control": "other"}), 'no arm called "other"'),
        (lambda t: t.replace({"delayed": "later"}), 'no wave called "later"'),
        (lambda t: t.assign(value="high"), '"high" is not a number'),
        (lambda t: t.assign(**{"class": None}), "have no class"),
        (lambda t: t.assign(**{"class": "7B"}), '"7B" is in more than one arm'),
        (
            lambda t: t.assign(arm=t["arm"].mask(t["wave"] == "delayed", "tutor")),
            "more than one arm",
        ),
    ],
)
def test_a_table_that_contradicts_the_plan_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        primary(change(kit.COURSE_BY_CLASS.table()), kit.COURSE_BY_CLASS)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"contrasts": []}, "at least one contrast"),
        ({"contrasts": [Contrast("tutor", "tutor")]}, "two of the study’s arms"),
        ({"contrasts": [Contrast("tutor", "control"), Contrast("control", "tutor")]}, "same arms"),
        ({"wave": "pre-test"}, "after any pre-test"),
        ({"baseline": "first"}, 'no wave called "first"'),
        ({"layout": "within", "unit": "class"}, "only between subjects"),
    ],
)
def test_a_plan_that_cannot_be_followed_is_refused(change, cause):
    with pytest.raises(ValueError, match=cause):
        kit.COURSE.planned(**change)


def test_simulated_people_have_the_stated_effect_even_near_the_end_of_the_scale():
    scenario = replace(kit.ABLATION, participants=20_000).among(drop_out=0)
    table = scenario.table(effect=1.5)
    means = table.groupby("arm")["value"].mean()
    assert means["metacrit"] - means["multi-agent"] == pytest.approx(1.5, abs=0.015)
    assert table["value"].between(1, 5).all()
    with pytest.raises(ValueError, match="off the scale"):
        kit.ABLATION.table(effect=2)
