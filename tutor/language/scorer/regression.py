"""Kernel ridge regression on the counts and the encoder's vector together."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from tutor.language.scorer.features import Features
from tutor.language.scorer.weights import Predictor, direction, similarity

# How much of the scores each kind of feature may explain, against a noise of 1: the inverse of its
# penalty.
COUNTS, VECTOR = 0.1, 0.8
TRAIT_NOISE = 3.5  # how a trait differs from the others is far harder to predict than their mean


class Regression:
    """It is solved over pairs of essays, and the folds share the work of comparing them."""

    def __init__(self, essays: Sequence[Features]) -> None:
        self.names = list(essays[0].counts)
        counts = np.array([[essay.counts[name] for name in self.names] for essay in essays], float)
        self.count_limits = np.quantile(counts, [0.002, 0.998], axis=0)
        self.counts, self.count_means, self.count_spreads = _standard(
            np.clip(counts, *self.count_limits)
        )
        vectors, self.vector_means, self.vector_spreads = _standard(
            np.stack([essay.vector for essay in essays])
        )
        # Half a spread is fine enough.
        self.references = np.round(2 * vectors).clip(-127, 127).astype(np.int8)
        directions, self.count_share = direction(self.references), COUNTS / len(self.names)
        self.kernel = self.count_share * self.counts @ self.counts.T + VECTOR * similarity(
            directions, directions
        )

    def held_out(self, scores: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Each essay's prediction from a fit that never saw the scores in its fold."""
        predicted = np.zeros_like(scores)
        for fold in np.unique(folds):
            seen = folds != fold
            duals = _solve(self.kernel[np.ix_(seen, seen)], scores[seen])
            predicted[~seen] = self.kernel[np.ix_(~seen, seen)] @ duals + scores[seen].mean(axis=0)
        return predicted

    def fit(self, scores: np.ndarray) -> Predictor:
        duals = _solve(self.kernel, scores)
        count_weights = self.count_share * self.counts.T @ duals / self.count_spreads[:, None]
        return Predictor(
            count_limits=self.count_limits,
            count_weights=count_weights,
            vector_means=self.vector_means,
            vector_spreads=self.vector_spreads,
            references=self.references,
            reference_weights=VECTOR * duals,
            intercepts=scores.mean(axis=0) - self.count_means @ count_weights,
        )


def _solve(kernel: np.ndarray, scores: np.ndarray) -> np.ndarray:
    def ridge(alpha: float, targets: np.ndarray) -> np.ndarray:
        return linalg.cho_solve(linalg.cho_factor(kernel + alpha * np.eye(len(kernel))), targets)

    centred = scores - scores.mean(axis=0)
    common = centred.mean(axis=1, keepdims=True)
    return ridge(1, common) + ridge(TRAIT_NOISE, centred - common)


def _standard(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    means, spreads = columns.mean(axis=0), columns.std(axis=0)
    spreads[spreads < 1e-6] = 1
    return (columns - means) / spreads, means, spreads
