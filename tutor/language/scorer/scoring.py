"""From a text to its language profile."""

import numpy as np

from tutor.language import proofreading
from tutor.language.scorer.features import Features, features_of
from tutor.language.scorer.terms import Estimate, LanguageProfile
from tutor.language.scorer.weights import About, Weights
from tutor.language.screening import screen
from tutor.language.words import plain

TOO_FEW_WORDS = 50
SOME_DISORDER = 0.2
WARM_UP = "He write somthing every days."  # errors, so that the tables which mend them load too
TOO_SHORT = "This text is too short to judge its language. Write at least {words} words."
SHORT = (
    "This text is shorter than the essays that the scorer learned from, so the scores may be too "
    "low."
)
UNLIKE = (
    "This text is not like the essays that the scorer learned from, so the scores may be wrong."
)
DISORDER = "Many words are not in English order, and this lowers the scores."


class Scorer:
    def __init__(self, weights: Weights) -> None:
        self.weights, self.about = weights, weights.about
        self.traits = tuple(self.about.traits)
        self.version = weights.version()

    def warm_up(self) -> None:
        features_of(WARM_UP, with_detector=self.about.with_detector)
        proofreading.check(WARM_UP)

    def proofread(self, text: str) -> proofreading.Proofreading:
        return proofreading.check(text)

    def score(self, text: str, task: str = "") -> LanguageProfile:
        """Raises ScorerError if the encoder cannot be had."""
        screened = screen(plain(text), plain(task))
        if screened.zero_reason:
            return self._profile(
                np.zeros((1 + len(self.traits), 3)), zero_reason=screened.zero_reason
            )
        features = features_of(screened.text, with_detector=self.about.with_detector)
        figures = estimates(self.about, self.weights.predictor.predict(features, self.about.counts))
        figures -= screened.disorder * (figures - self.about.lowest)
        enough = min(TOO_FEW_WORDS, self.about.fewest_words)
        too_short = features.words < enough
        doubts = (
            [TOO_SHORT.format(words=enough)]
            if too_short
            else self._doubts(features, screened.disorder)
        )
        return self._profile(figures, too_short=too_short, cautions=[*doubts, *screened.left_out])

    def _doubts(self, features: Features, disorder: float) -> list[str]:
        if disorder > SOME_DISORDER:
            return [DISORDER]
        short = [SHORT] if features.words < self.about.fewest_words else []
        # The mean of fewer words wanders further, even in a usual text.
        allowed = (
            self.about.usual_strangeness * max(1, self.about.fewest_words / features.words) ** 0.5
        )
        return short + (
            [UNLIKE] if self.weights.predictor.outlier_distance(features) > allowed else []
        )

    def _profile(self, figures: np.ndarray, **remarks: object) -> LanguageProfile:
        score, *traits = (Estimate(value=value, low=low, high=high) for value, low, high in figures)
        scale = {"lowest": self.about.lowest, "highest": self.about.highest, "scorer": self.version}
        traits_by_name = dict(zip(self.traits, traits, strict=True))
        return LanguageProfile.model_validate(
            {"score": score, "traits": traits_by_name, **scale, **remarks}
        )


def estimates(about: About, predicted: np.ndarray) -> np.ndarray:
    """Value, low and high for `score`, then for each trait.

    A regression keeps near the middle. That suits a trait, where the error is what counts, but
    `score` is stretched to the raters' spread, so that strong and weak essays get strong and weak
    scores.
    """
    likeliest = np.array([predicted.mean(), *predicted])
    values = np.array([about.centre + about.stretch * (likeliest[0] - about.centre), *predicted])
    lows, highs = likeliest + np.transpose(about.margins)
    figures = np.stack([values, np.minimum(lows, values), np.maximum(highs, values)], axis=1)
    return np.clip(figures, about.lowest, about.highest)
