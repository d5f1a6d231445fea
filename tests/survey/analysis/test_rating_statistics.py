import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from survey.analysis.drafts import analyze_drafts
from survey.analysis.power import participants_needed
from survey.analysis.questionnaire import Questionnaire
from survey.analysis.ratings import analyze_ratings, primary_contrast
from survey.analysis.simulation import PRIMARY, simulate_ratings, simulate_scores
from tutor.language.agreement import score_agreement

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SHORT = Questionnaire({"a": PRIMARY})


def means_of(table):
    return table.pivot_table(index="participant", columns="condition", values="value")


@pytest.mark.parametrize("layout", ["within", "between"])
def test_the_primary_contrast_is_a_t_test_on_each_participants_mean(layout):
    table = simulate_ratings(30, layout, effect=0.4)
    one, other = (means_of(table)[condition].dropna() for condition in ("metacrit", "multi-agent"))
    expected = (
        stats.ttest_rel(one, other)
        if layout == "within"
        else stats.ttest_ind(one, other, equal_var=False)
    )
    found = primary_contrast(table)
    assert found["paired"] == (layout == "within")
    assert found["test"]["p"] == pytest.approx(expected.pvalue)
    assert found["interval"] == pytest.approx(list(expected.confidence_interval()))
    assert found["means"]["metacrit"]["value"] == pytest.approx(one.mean())


def test_with_two_tutors_welchs_anova_is_welchs_t_test():
    table = simulate_ratings(40, "between").query("condition != 'zero-shot'")
    found = analyze_ratings(table, SHORT)["aspects"]["a"]
    assert found["welch_anova"]["p"] == pytest.approx(found["pairwise"][0]["test"]["p"])
    assert found["means"]["zero-shot"]["reason"] == "Nobody rated this tutor."


def test_groups_that_share_people_get_no_anova():
    assert (
        "not independent"
        in analyze_ratings(simulate_ratings(9), SHORT)["aspects"]["a"]["welch_anova"]["reason"]
    )


def test_cronbachs_alpha_of_a_small_table():
    rows = [
        (p, 1, "metacrit", f"R{q + 1}", v)
        for p, row in enumerate([(1, 2), (2, 1), (3, 3)])
        for q, v in enumerate(row)
    ]
    table = pd.DataFrame(rows, columns=["participant", "task", "condition", "question", "value"])
    assert analyze_ratings(table, SHORT)["aspects"]["a"]["cronbach_alpha"][
        "value"
    ] == pytest.approx(2 / 3)


@pytest.mark.parametrize("people", [0, 1, 2, 4, 20])
@pytest.mark.parametrize("layout", ["within", "between"])
def test_few_or_identical_ratings_give_valid_json_and_no_test(people, layout):
    table, scores = (
        simulate_ratings(people, layout).assign(value=3),
        simulate_scores(people, layout).assign(score=3),
    )
    contrast, drafts = primary_contrast(table), analyze_drafts(scores)
    json.dumps([contrast, drafts, analyze_ratings(table, SHORT)], allow_nan=False)
    assert contrast["test"]["reason"] and drafts["weighted_kappa"]["reason"]
    assert drafts["final"]["pairwise"][0]["test"]["p"] is None


def test_row_order_and_names_change_nothing():
    for analyze, table in (
        (primary_contrast, simulate_ratings(20)),
        (analyze_drafts, simulate_scores(20)),
    ):
        shuffled = table.sample(frac=1, random_state=0)
        assert analyze(
            shuffled.assign(participant=pd.factorize(shuffled["participant"])[0])
        ) == analyze(table)


def test_an_open_study_gets_no_p_values_for_ratings_or_drafts():
    table = simulate_ratings(12, "between")
    found = [primary_contrast(table, tests=False), analyze_ratings(table, SHORT, tests=False)]
    assert '"p"' not in json.dumps([*found, analyze_drafts(simulate_scores(12), tests=False)])


@pytest.mark.parametrize("layout", ["within", "between"])
def test_final_scores_are_a_regression_with_each_participant_left_out_in_turn(layout):
    from statsmodels.formula.api import ols

    scores = simulate_scores(15, layout, effect=0.5)
    wide = scores.pivot_table(
        index=["participant", "task", "condition"], columns="draft", values="score"
    ).reset_index()

    def difference(rows):
        return (
            -ols("final ~ condition + task + first", rows).fit().params["condition[T.multi-agent]"]
        )

    without = [
        difference(wide[wide["participant"] != name]) for name in wide["participant"].unique()
    ]
    found = analyze_drafts(scores)["final"]["pairwise"][0]
    assert found["value"] == pytest.approx(difference(wide))
    assert found["value"] / found["test"]["value"] == pytest.approx(
        np.sqrt((len(without) - 1) * np.var(without))
    )


def test_raters_kappa_is_quadratic_over_the_whole_scale():
    scores = simulate_scores(10)
    expected = score_agreement(*(list(own["score"]) for _, own in scores.groupby("rater")))["kappa"]
    assert analyze_drafts(scores)["weighted_kappa"]["value"] == pytest.approx(expected["value"])
    third = scores.query("rater == 'simulated-rater-1'").assign(rater="copy")
    found = analyze_drafts(pd.concat([scores, third]))["weighted_kappa"]
    assert found["value"] == pytest.approx((2 * expected["value"] + 1) / 3)
    assert "two raters" in analyze_drafts(third)["weighted_kappa"]["reason"]


def test_with_no_first_draft_scores_are_marked_as_not_adjusted():
    found = analyze_drafts(simulate_scores(18).query("draft == 'unaided'"))["unaided"]
    assert not found["adjusted"]
    assert found["means"]["metacrit"]["value"] == pytest.approx(
        found["means"]["metacrit"]["unadjusted"]
    )


def test_no_tutor_gets_the_credit_for_an_unaided_draft_after_all_three():
    scores = simulate_scores(12, "within")
    unaided = scores.drop_duplicates(["participant", "rater"]).assign(
        draft="unaided", task="unaided"
    )
    assert (
        "only one tutor"
        in analyze_drafts(pd.concat([scores, unaided]))["unaided"]["pairwise"][0]["reason"]
    )


def test_simulated_people_show_the_effect_that_was_asked_for_and_some_drop_out():
    table = simulate_ratings(3000, effect=1)
    assert primary_contrast(table)["value"] == pytest.approx(1, abs=0.05)
    assert table.query("task == 'task-2'")["participant"].nunique() / 3000 == pytest.approx(
        0.85, abs=0.02
    )


def test_half_a_standard_deviation_needs_the_textbook_numbers_and_more_for_drop_out():
    assert participants_needed(0.5, "within", sd=1)["finishers"] == 34
    found = participants_needed(0.5, "between", sd=1, drop_out=0.2)
    assert (found["finishers"], found["participants"]) == (3 * 64, 240)


def test_a_study_of_the_planned_size_finds_the_effect_four_times_in_five():
    size = participants_needed(0.5, "within")["finishers"]
    found = [
        primary_contrast(simulate_ratings(size, effect=0.5, seed=seed, drop_out=0))
        for seed in range(200)
    ]
    assert np.mean([contrast["test"]["p"] < 0.05 for contrast in found]) == pytest.approx(
        0.8, abs=0.08
    )


@pytest.mark.parametrize(
    "wrong", [{"effect": 0}, {"effect": float("nan")}, {"power": 80}, {"layout": "both"}]
)
def test_an_impossible_plan_is_refused_by_name(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        participants_needed(**{"effect": 0.5, "layout": "within"} | wrong)
