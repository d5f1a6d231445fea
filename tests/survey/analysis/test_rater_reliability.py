"""Raters' reliability, on published examples."""

import krippendorff
import numpy as np
import pandas as pd
import pytest

from survey.analysis.reliability import STATISTICS, reliability

NONE = np.nan


def rated(by_rater, scale):
    ratings = pd.DataFrame(by_rater).melt(ignore_index=False, var_name="draft", value_name="score")
    ratings = ratings.reset_index(names="rater").assign(criterion="ideas")
    return reliability(ratings, {"ideas": scale})["ideas"]


def test_weighted_kappa_of_the_two_radiologists_in_statas_manual():
    table = np.array([[21, 12, 0, 0], [4, 17, 1, 0], [3, 9, 15, 2], [0, 0, 0, 1]])
    result = rated(np.repeat(np.indices((4, 4)).reshape(2, -1), table.ravel(), axis=1), range(4))
    low, high = result["weighted_kappa"]["interval"]
    assert low < round(result["weighted_kappa"]["value"], 4) == 0.6714 < high
    assert result["agreement"] == pytest.approx(54 / 85)


def test_ordinal_alpha_of_krippendorffs_four_observers():
    scores = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, NONE, NONE, NONE],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, NONE, 3],
        [NONE, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, NONE],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, NONE],
    ]
    result = rated(scores, range(1, 6))
    assert round(result["krippendorff_alpha"]["value"], 3) == 0.815
    assert (result["drafts"], result["double_rated"], result["raters"]) == (12, 11, 4)


def test_icc_of_shrout_and_fleiss_four_judges():
    scores = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    assert round(rated(scores, range(1, 11))["icc"]["value"], 4) == 0.1657


def test_a_level_that_nobody_gave_still_counts_for_kappa():
    assert (
        round(rated([[1, 2, 5, 5], [2, 1, 2, 5]], range(6))["weighted_kappa"]["value"], 2) == 0.54
    )


def test_totals_with_gaps_match_the_alpha_package_and_an_analysis_of_variance():
    from scipy.stats import f_oneway

    rng = np.random.default_rng(0)
    scores = np.round(rng.normal(60, 10, 400) + rng.normal(0, 5, (4, 400)))
    scores[rng.random(scores.shape) < 0.5] = NONE
    result = rated(scores, None)
    alpha = krippendorff.alpha(scores, level_of_measurement="ordinal")
    assert result["krippendorff_alpha"]["value"] == pytest.approx(alpha)
    drafts = [known for column in scores.T if len(known := column[np.isfinite(column)]) > 1]
    f, sizes = f_oneway(*drafts).statistic, np.array([len(draft) for draft in drafts])
    usual_size = (sizes.sum() - (sizes**2).sum() / sizes.sum()) / (len(sizes) - 1)
    assert result["icc"]["value"] == pytest.approx((f - 1) / (f + usual_size - 1))
    assert "fixed levels" in result["weighted_kappa"]["reason"]


@pytest.mark.parametrize(
    ("scores", "cause", "agreement"),
    [
        ([[1, NONE], [NONE, 2]], "No draft", None),
        ([[NONE]], "No draft", None),
        ([[1, 2], [3, NONE]], "Only one draft", 0),
        ([[3, 3, 3], [3, 3, 3]], "same one score", 1),
    ],
)
def test_an_undefined_statistic_gives_its_reason(scores, cause, agreement):
    result = rated(scores, range(6))
    assert result["agreement"] == agreement
    for name in STATISTICS:
        assert result[name]["value"] is None and cause in result[name]["reason"]


def test_perfect_agreement_is_one_with_no_interval():
    result = rated([[1, 2, 4, 4], [1, 2, 4, 4]], range(6))
    assert [(result[name]["value"], result[name]["interval"]) for name in STATISTICS] == [
        (1, None)
    ] * 3


def test_a_score_off_the_scale_is_refused():
    with pytest.raises(ValueError, match="score 7 is not"):
        rated([[1, 7], [1, 2]], range(6))
