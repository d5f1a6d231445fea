"""Fit a scorer to rated essays, and find by cross-validation how far to trust it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tutor.language import agreement
from tutor.language.scorer import encoder
from tutor.language.scorer.features import Features
from tutor.language.scorer.regression import Regression
from tutor.language.scorer.scoring import estimates
from tutor.language.scorer.weights import FORMAT, WITH_DETECTOR, About, Weights

FOLDS = 10
COVERAGE = 0.8
# A fit that has found little must not have its noise blown up to the raters' spread.
MOST_STRETCH = 1.5


@dataclass(frozen=True)
class Fit:
    weights: Weights
    held_out: np.ndarray  # essays × (score, each trait) × (value, low, high)
    figures: dict[str, Any]


def fit(
    essays: Sequence[Features], scores: np.ndarray, traits: Sequence[str], note: str = ""
) -> Fit:
    """`scores` has a row for each essay and a column for each trait."""
    regression, folds = Regression(essays), _folds(essays)
    predicted, predictor = regression.held_out(scores, folds), regression.fit(scores)
    step = step_of(scores)
    # As a rater would give it; ties go both ways.
    overall = np.round(scores.mean(axis=1) / step) * step
    rated = np.column_stack([overall, scores])
    errors = rated - np.column_stack([predicted.mean(axis=1), predicted])
    about = About(
        format=FORMAT if essays[0].source == encoder.NAME else WITH_DETECTOR,
        encoder=essays[0].source,
        note=note,
        essays=len(essays),
        traits=list(traits),
        counts=regression.names,
        lowest=scores.min(),
        highest=scores.max(),
        centre=scores.mean(),
        stretch=np.clip(
            scores.std(axis=0).mean() / (predicted.mean(axis=1).std() or 1), 1, MOST_STRETCH
        ),
        margins=_margins(errors),
        fewest_words=int(np.quantile([essay.words for essay in essays], 0.01)),
        usual_strangeness=np.quantile(
            [predictor.outlier_distance(essay) for essay in essays], 0.995
        ),
    )
    held_out = np.zeros((*rated.shape, 3))
    for fold in np.unique(folds):  # ranges too are tried on essays that had no part in them
        others = about.model_copy(update={"margins": _margins(errors[folds != fold])})
        held_out[folds == fold] = [estimates(others, row) for row in predicted[folds == fold]]
    return Fit(Weights(about, predictor), held_out, _figures(about, held_out, rated, step))


def step_of(scores: np.ndarray) -> float:
    return 1.0 if np.all(scores % 1 == 0) else 0.5


def _folds(essays: Sequence[Features]) -> np.ndarray:
    """Copies of an essay share a fold, or each would give the other's score away."""
    keys = [essay.vector.tobytes() for essay in essays]
    different = dict.fromkeys(keys)
    fold = dict(
        zip(different, np.random.default_rng(0).permutation(len(different)) % FOLDS, strict=True)
    )
    return np.array([fold[key] for key in keys])


def _margins(errors: np.ndarray) -> list[tuple[float, float]]:
    lows, highs = np.quantile(
        errors, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], axis=0, method="weibull"
    )
    return list(zip(lows.tolist(), highs.tolist(), strict=True))


def _figures(about: About, held_out: np.ndarray, rated: np.ndarray, step: float) -> dict[str, Any]:
    scale = agreement.scale_of(about.lowest, about.highest, step)

    def of(column: int) -> dict[str, Any]:
        (values, lows, highs), human = held_out[:, column].T, rated[:, column]
        in_range = {"value": float(np.mean((lows <= human) & (human <= highs)))}
        return agreement.score_agreement(values.tolist(), human.tolist(), scale) | {
            "in_range": in_range
        }

    traits = {trait: of(column) for column, trait in enumerate(about.traits, 1)}
    mean_rmse = float(np.mean([figures["rmse"]["value"] for figures in traits.values()]))
    method = {"n": len(rated), "folds": FOLDS, "step": step, "scale": scale}
    return method | {"score": of(0), "traits": traits, "mean_rmse": mean_rmse}
