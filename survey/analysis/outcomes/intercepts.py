"""Random intercepts for participants, nested in classes.

statsmodels' `MixedLM` finds the same variances, as a test shows. But its optimizers can raise an
error when they reach a variance of 0, which is common with few classes, and its time grows with
the cube of a class's size. Nested intercepts need only sums over participants and classes.

A ratio is the variance of an intercept over the residual variance.
"""

import numpy as np
from scipy import optimize, sparse

LARGEST_RATIO = 1e6  # beyond it, the residual variance is rounding error


class FitFailed(Exception):
    """Its message is a sentence for the researcher."""


def membership(codes: np.ndarray) -> sparse.csr_array:
    """`membership(codes) @ rows` adds up the rows of each group."""
    group = np.unique(codes, return_inverse=True)[1]
    return sparse.csr_array((np.ones(len(codes)), (group, np.arange(len(codes)))))


class Intercepts:
    """`levels` gives each row's group, for participants and then for classes.

    A level is left out if each of its groups has one member, since it could not be told from the
    level below. `data` is always a design matrix of full rank, with the values as a last column.
    """

    def __init__(self, levels: dict[str, np.ndarray]) -> None:
        self.ratios: dict[str, float] = {}
        self._rows: list[sparse.csr_array] = []  # [group, row]
        self._members: list[sparse.csr_array] = []  # [group, group of the level below]
        one_row_each: np.ndarray | slice = slice(None)
        for name, codes in levels.items():
            members = membership(codes[one_row_each])
            if members.shape[0] < members.shape[1]:
                self.ratios[name] = 0.0
                self._rows.append(membership(codes))
                self._members.append(members)
                one_row_each = np.unique(codes, return_index=True)[1]

    def estimate(self, data: np.ndarray) -> None:
        """By restricted maximum likelihood (REML)."""
        if not self.ratios:
            return
        likelihood = _Likelihood(data, self._members)
        # The search is over square roots, so a variance of 0 is an ordinary point and no border.
        best = optimize.minimize(
            lambda roots: likelihood.deviance(roots**2),
            np.full(len(self.ratios), 0.5),
            method="Nelder-Mead",
            options={"xatol": 1e-6, "fatol": 1e-6, "maxfev": 2000, "maxiter": 2000},
        )
        if not best.success or (best.x**2).max() > LARGEST_RATIO:
            raise FitFailed(
                "The mixed model did not converge. There may be too few values, or they may not "
                "vary within participants or classes."
            )
        self.ratios = dict(zip(self.ratios, best.x**2, strict=True))

    def whitened(self, data: np.ndarray) -> np.ndarray:
        """The rows made uncorrelated, so that least squares on them is the mixed model's fit."""
        data = np.column_stack([np.ones(len(data)), data])
        for rows, ratio in zip(self._rows, self.ratios.values(), strict=True):
            ones = data[:, :1]  # as the levels below have left them
            sums = rows @ (ones * data)
            sizes = sums[:, :1]
            shrinkage = (1 - 1 / np.sqrt(1 + ratio * sizes)) / sizes
            data = data - ones * (rows.T @ (shrinkage * sums))
        return data[:, 1:]


class _Likelihood:
    """What the restricted likelihood needs of the data, at one level or two."""

    def __init__(self, data: np.ndarray, members: list[sparse.csr_array]) -> None:
        self._members, self._products = members, data.T @ data
        self._residual_df = len(data) - (data.shape[1] - 1)
        self._sums, self._sizes = members[0] @ data, members[0].sum(axis=1)
        # Groups of one size always weigh the same, so their products are added up only once.
        self._distinct_sizes = np.unique(self._sizes)
        alike = (self._sums[self._sizes == size] for size in self._distinct_sizes)
        self._products_by_size = np.array([sums.T @ sums for sums in alike])

    def deviance(self, ratios: np.ndarray) -> float:
        """Minus twice the log-likelihood, but for a constant."""
        weights = ratios[0] / (1 + ratios[0] * self._distinct_sizes)
        products = self._products - np.tensordot(weights, self._products_by_size, 1)
        inflation = 1 + ratios[0] * self._sizes
        log_determinant = np.log(inflation).sum()
        if len(ratios) > 1:
            class_sums = self._members[1] @ (self._sums / inflation[:, None])
            class_inflation = 1 + ratios[1] * (self._members[1] @ (self._sizes / inflation))
            products -= ratios[1] * (class_sums.T / class_inflation) @ class_sums
            log_determinant += np.log(class_inflation).sum()
        # The factor's last entry is the root of the residual sum of squares.
        logs = 2 * np.log(np.linalg.cholesky(products).diagonal())
        return log_determinant + logs[:-1].sum() + self._residual_df * logs[-1]
