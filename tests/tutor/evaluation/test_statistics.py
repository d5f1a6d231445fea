"""The report's statistics, against the paper, the textbooks and scipy."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tutor.evaluation.report import bootstrap
from tutor.evaluation.report.statistics import auroc, mcnemar, paired_difference, share, z_test


@pytest.mark.parametrize(
    ("n", "metacrit", "baseline", "interval", "p"),
    [
        (817, 94.12, 89.35, [92.3, 95.5], 0),
        (50, 84.00, 82.00, [71.5, 91.7], 0.79),
        (230, 87.39, 84.35, [82.5, 91.1], 0.35),
        (251, 82.07, 76.89, [76.9, 86.3], 0.15),
    ],
)
def test_the_papers_counts_give_its_published_intervals_and_p_values(
    n, metacrit, baseline, interval, p
):
    ours, theirs = round(metacrit * n / 100), round(baseline * n / 100)
    assert [round(share(hits, n)["score"], 2) for hits in (ours, theirs)] == [metacrit, baseline]
    assert [round(end, 1) for end in share(ours, n)["interval"]] == interval
    assert z_test(ours, theirs, n)["p"] == approx(p, abs=0.005 if p else 0.001)


@pytest.mark.parametrize(
    ("hits", "n", "interval"),
    [(81, 263, [25.53, 36.62]), (0, 20, [0, 16.11]), (1, 29, [0.61, 17.18])],
)
def test_wilson_intervals_are_newcombes_examples(hits, n, interval):
    assert share(hits, n)["interval"] == approx(interval, abs=0.01)


@pytest.mark.parametrize(
    ("first", "second", "p"), [(1, 0, 1), (0, 6, 2 / 2**6), (12, 2, 212 / 2**14), (5, 5, 1)]
)
def test_mcnemars_test_is_the_exact_binomial_one(first, second, p):
    assert mcnemar(first, second)["p"] == approx(p)


@pytest.mark.parametrize(
    ("cells", "interval"), [((36, 12, 2, 0), [5.69, 34.04]), ((20, 12, 2, 16), [5.62, 32.92])]
)
def test_a_paired_difference_has_newcombes_interval(cells, interval):
    assert paired_difference(*cells) == {"value": 20, "interval": approx(interval, abs=0.01)}


def test_auroc_is_the_mann_whitney_statistic_with_ties():
    right, wrong = [0.9, 0.9, 0.8, 0.5, 1.0], [0.9, 0.5, 0.2]
    assert auroc(Counter(right), Counter(wrong))["value"] == approx(
        stats.mannwhitneyu(right, wrong).statistic / 15
    )


def test_spearmans_rho_and_its_seeded_interval_agree_with_scipy_despite_ties():
    random = np.random.default_rng(1)
    x = random.integers(8, size=120).astype(float)
    y = (x + random.normal(0, 3, size=120)).round()
    found = bootstrap.correlation(x, y, 0, ranked=True)

    def rho(a, b, axis):
        return stats.pearsonr(
            stats.rankdata(a, axis=axis), stats.rankdata(b, axis=axis), axis=axis
        ).statistic

    expected = stats.bootstrap(
        (x, y), rho, paired=True, method="percentile", n_resamples=2000, random_state=random
    )
    assert found["value"] == approx(stats.spearmanr(x, y).statistic)
    assert found["interval"] == approx(list(expected.confidence_interval), abs=0.025)
    assert (
        found
        == bootstrap.correlation(x, y, 0, ranked=True)
        != bootstrap.correlation(x, y, 1, ranked=True)
    )


def test_a_statistic_that_does_not_exist_is_null_with_a_reason():
    missing = [
        (share(0, 0), "score"),
        (z_test(5, 5, 5), "p"),
        (z_test(0, 0, 5), "p"),
        (mcnemar(0, 0), "p"),
        (paired_difference(0, 0, 0, 0), "value"),
        (auroc(Counter([0.9]), Counter()), "value"),
        (bootstrap.correlation([1, 2], [1, 2], 0, ranked=True), "value"),
        (bootstrap.correlation([0.1] * 6, range(6), 0, ranked=False), "value"),
    ]
    assert all(found[name] is None and found["reason"] for found, name in missing)
    for values in ([10, 90], [50] * 9):
        found = bootstrap.weighted_mean(values, [0.7] * len(values), 0)
        assert (found["value"], found["interval"]) == (50, None) and found["interval_reason"]
