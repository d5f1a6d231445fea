"""Tests on each participant's shares of their own votes."""

import numpy as np
from scipy import stats

from survey.analysis.arms import PAPER_ORDER, Arms, pairs_of
from survey.analysis.estimates import Result, no_test, number, tested


def rank_tests(votes: np.ndarray, arms: Arms = PAPER_ORDER) -> Result:
    """From `votes[participant, arm]`. Someone who gave only ties has no shares."""
    votes = votes[votes.sum(axis=1) > 0]
    friedman = _friedman(votes)
    return {
        "friedman": friedman,
        "kendall_w": _kendall_w(friedman),
        "pairwise": [
            {
                "first": first,
                "second": second,
                **_wilcoxon(votes, arms.index(first), arms.index(second)),
            }
            for first, second in pairs_of(arms)
        ],
    }


def _friedman(votes: np.ndarray) -> Result:
    if len(votes) < 2:
        return no_test("Fewer than two participants chose a tutor.") | {"n": len(votes)}
    if not np.ptp(votes, axis=1).any():
        return no_test("Every participant chose each tutor equally often.") | {"n": len(votes)}
    if votes.shape[1] == 2:  # SciPy needs three. With two, it is the sign test's χ²
        test = stats.chisquare(
            [(votes[:, 0] > votes[:, 1]).sum(), (votes[:, 0] < votes[:, 1]).sum()]
        )
    else:
        test = stats.friedmanchisquare(*votes.T)  # a person's votes rank as their shares do
    return tested(test.statistic, test.pvalue, df=votes.shape[1] - 1, n=len(votes))


def _kendall_w(friedman: Result) -> Result:
    if friedman["value"] is None:
        return {"value": None, "reason": friedman["reason"]}
    return {"value": number(friedman["value"] / (friedman["n"] * friedman["df"]))}


def _wilcoxon(votes: np.ndarray, first: int, second: int) -> Result:
    # Subtracting before dividing keeps equal differences exactly equal.
    differences = (votes[:, first] - votes[:, second]) / votes.sum(axis=1)
    differences = differences[differences != 0]
    n = len(differences)
    if n < 2:
        return no_test(
            "Fewer than two participants chose one of these tutors more than the other."
        ) | {"n": n}
    exact = n < 50 and len(np.unique(np.abs(differences))) == n
    test = stats.wilcoxon(differences, method="exact" if exact else "approx", correction=True)
    return tested(test.statistic, test.pvalue, n=n)
