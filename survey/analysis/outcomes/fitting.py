"""A linear or mixed model, with errors that hold for few clusters and unequal variances.

The errors are Bell and McCaffrey's bias-reduced cluster-robust ones (CR2), with Satterthwaite's
degrees of freedom.
"""

from typing import NamedTuple

import numpy as np

from survey.analysis.estimates import TINY
from survey.analysis.outcomes.intercepts import FitFailed, Intercepts, membership

NO_VARIANCE = "The values do not vary, beyond what the model explains, so nothing can be tested."
TOO_FEW = "There are too few values to fit the model."
CONFOUNDED = "The arms cannot be told apart from the classes, strata, tasks or pre-test."


class Combination(NamedTuple):
    value: float
    error: float
    df: float


class Fit:
    """Raises FitFailed. `levels` are as for `Intercepts`, and lie within the `clusters`."""

    def __init__(
        self,
        design: np.ndarray,
        values: np.ndarray,
        clusters: np.ndarray,
        levels: dict[str, np.ndarray],
    ) -> None:
        from statsmodels.regression.linear_model import OLS

        self._directions, self._lengths = _basis(design)
        basis = design @ (self._directions / self._lengths)
        if len(values) <= basis.shape[1]:
            raise FitFailed(TOO_FEW)
        # Only residuals go on, so that a large mean costs no precision.
        start = basis.T @ values
        residuals = values - basis @ start
        if residuals.std() < TINY * max(np.abs(values).max(), 1):
            raise FitFailed(NO_VARIANCE)
        data, intercepts = np.column_stack([basis, residuals]), Intercepts(levels)
        try:
            intercepts.estimate(data)
            data = intercepts.whitened(data)
            fit = OLS(data[:, -1], data[:, :-1], hasconst=False).fit()
            self._root = np.linalg.cholesky(fit.normalized_cov_params)
        except np.linalg.LinAlgError:
            raise FitFailed(NO_VARIANCE) from None

        self.variances = {name: ratio * fit.scale for name, ratio in intercepts.ratios.items()}
        self.variances["residual"] = fit.scale
        self._coefficients, self._residuals = start + fit.params, fit.resid
        self._clusters = membership(clusters)
        self._orthonormal = data[:, :-1] @ self._root
        self._corrected = _corrected_for_leverage(self._orthonormal, clusters)

    def combination(self, weights: np.ndarray) -> Combination:
        """The weighted sum of the coefficients. Raises FitFailed if the data do not settle it."""
        along = self._directions.T @ weights
        if np.abs(self._directions @ along - weights).max() > 1e-6:
            raise FitFailed(CONFOUNDED)
        in_basis = along / self._lengths
        direction = self._root.T @ in_basis
        influence = self._corrected @ direction  # of each row's residual
        error = np.linalg.norm(self._clusters @ (influence * self._residuals))

        own = self._clusters @ influence**2
        fitted = (self._clusters * influence) @ self._orthonormal
        absorbed = (fitted**2).sum(axis=1)
        expected = (own - absorbed).sum()
        # It falls short where a value is fitted exactly, and so leaves no residual to judge by.
        if expected < 0.9 * (direction @ direction):
            raise FitFailed(TOO_FEW)
        spread = (own**2 - 2 * own * absorbed).sum() + ((fitted.T @ fitted) ** 2).sum()
        return Combination(in_basis @ self._coefficients, float(error), expected**2 / spread)


def _basis(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The directions in which the columns vary, and how far. Columns may repeat or be empty."""
    squares, directions = np.linalg.eigh(design.T @ design)
    used = squares > 1e-11 * squares.max()
    return directions[:, used], np.sqrt(squares[used])


def _corrected_for_leverage(orthonormal: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each cluster's rows times (I − H)^(−1/2), where H is its block of the hat matrix.

    Clusters of the same size are done at once.
    """
    corrected = np.empty_like(orthonormal)
    order = np.argsort(clusters, kind="stable")
    _, starts, sizes = np.unique(clusters[order], return_index=True, return_counts=True)
    for size in np.unique(sizes):
        rows = order[starts[sizes == size][:, None] + np.arange(size)]
        blocks = orthonormal[rows]
        # The two are equal, and the one with the smaller square matrix is quicker.
        if size <= orthonormal.shape[1]:
            corrected[rows] = _correction(blocks @ blocks.mT) @ blocks
        else:
            corrected[rows] = blocks @ _correction(blocks.mT @ blocks)
    return corrected


def _correction(hats: np.ndarray) -> np.ndarray:
    """(I − H)^(−1/2) for each H, and 0 in a direction that is fitted exactly."""
    leverages, directions = np.linalg.eigh(hats)
    unexplained = np.where(1 - leverages > 1e-8, 1 - leverages, np.inf)
    return (directions / np.sqrt(unexplained)[:, None, :]) @ directions.mT
