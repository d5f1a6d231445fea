import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from survey.analysis.arms import PAPER_ORDER
from survey.analysis.preference import COLUMNS, analyze
from survey.analysis.questionnaire import PAPER, Questionnaire
from survey.analysis.simulation import simulate_answers

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SMALL = Questionnaire({"a": ["Q3", "Q4"]}, {"a": {"part": ["Q4"]}})


def aspect_of(*rows):
    return analyze(pd.DataFrame(rows, columns=COLUMNS), SMALL)["aspects"]["a"]


def test_ties_are_counted_beside_the_votes_and_other_questions_not_at_all():
    found = aspect_of(
        (1, 1, "Q3", "metacrit"), (1, 1, "Q4", "tie"), (2, 1, "Q3", "metacrit"),
        (2, 1, "Q4", "zero-shot"), (2, 1, "Q26", "Nice!"), (3, 1, "Q3", None),
    )  # fmt: skip
    assert (found["participants"], found["votes"], found["ties"]) == (2, 3, 1)
    assert found["preference"] == pytest.approx(
        {"metacrit": 200 / 3, "multi-agent": 0, "zero-shot": 100 / 3}
    )
    assert found["sub_dimensions"]["part"]["preference"]["zero-shot"] == 100
    assert found["questions"]["Q3"]["preference"]["metacrit"] == 100
    assert "two tasks" in found["kappa_between_tasks"]["reason"]


def test_nothing_but_ties_gives_reasons_and_raw_agreement():
    found = aspect_of(*[(person, task, "Q3", "tie") for person in range(3) for task in range(2)])
    assert set(found["preference"].values()) == {None}
    assert found["reason"] == "Every answer is a tie."
    for name in (
        "kappa_between_tasks",
        "kappa_between_participants",
        "fleiss_kappa",
        "krippendorff_alpha",
    ):
        assert (found[name]["value"], found[name]["agreement"]) == (None, 1)
    assert found["kappa_between_participants"]["pairs_left_out"] == 3


def test_with_three_tasks_kappa_is_the_mean_over_their_pairs():
    tasks = [("metacrit", "tie"), ("metacrit", "tie"), ("tie", "metacrit")]
    found = aspect_of(
        *[(1, task, f"Q{3 + q}", pair[q]) for task, pair in enumerate(tasks) for q in (0, 1)]
    )
    assert found["kappa_between_tasks"]["value"] == pytest.approx((1 - 1 - 1) / 3)


@pytest.mark.parametrize(
    ("choice", "cause"), [("tie", "two different answers to Q3"), ("System A", "System A")]
)
def test_a_conflict_or_an_unknown_choice_is_refused(choice, cause):
    with pytest.raises(ValueError, match=cause):
        aspect_of((1, 1, "Q3", "metacrit"), (1, 1, "Q3", choice))


def assert_nulls_have_reasons(found):
    if isinstance(found, dict):
        assert found.get("value", 0) is not None or found["reason"]
        if found.get("interval"):
            assert found["interval"][0] <= found["value"] <= found["interval"][1]
        found = list(found.values())
    for part in found if isinstance(found, list) else []:
        assert_nulls_have_reasons(part)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.dictionaries(
        st.tuples(st.integers(0, 8), st.integers(0, 2), st.sampled_from(["Q3", "Q4"])),
        st.sampled_from([*PAPER_ORDER, "tie"]),
    )
)
def test_any_few_answers_give_valid_json_with_a_reason_for_what_is_missing(answers):
    found = aspect_of(*[(*key, choice) for key, choice in answers.items()])
    assert_nulls_have_reasons(json.loads(json.dumps(found, allow_nan=False)))


def test_only_the_seed_changes_the_intervals_and_not_names_or_row_order():
    answers = simulate_answers(25)
    disguised = answers.sample(frac=1, random_state=1).replace({"task-1": "z", "task-2": "a"})
    disguised["participant"] = pd.factorize(disguised["participant"])[0]
    assert analyze(disguised) == analyze(answers)
    assert analyze(answers, seed=1)["aspects"] != analyze(answers)["aspects"]


def test_the_tests_are_on_each_participants_shares_with_holm_over_all_aspects():
    answers = simulate_answers(60, effect=0.5)
    aspects = analyze(answers)["aspects"]
    votes = answers[
        answers["question"].isin(PAPER.aspects["intelligence"]) & (answers["choice"] != "tie")
    ]
    shares = pd.crosstab(votes["participant"], votes["choice"], normalize="index")
    friedman = stats.friedmanchisquare(*shares.T.to_numpy())
    wilcoxon = stats.wilcoxon(
        (shares["metacrit"] - shares["multi-agent"]).round(12), correction=True, method="approx"
    )
    found = aspects["intelligence"]
    assert found["friedman"]["p"] == pytest.approx(friedman.pvalue)
    assert found["kendall_w"]["value"] == pytest.approx(friedman.statistic / (2 * len(shares)))
    assert found["pairwise"][0]["p"] == pytest.approx(wilcoxon.pvalue)
    pairs = [pair for aspect in aspects.values() for pair in aspect["pairwise"]]
    assert [p["p_holm"] for p in pairs] == pytest.approx(
        multipletests([p["p"] for p in pairs], method="holm")[1]
    )


def test_an_open_study_gets_no_p_values():
    assert '"p"' not in json.dumps(analyze(simulate_answers(8), tests=False))
