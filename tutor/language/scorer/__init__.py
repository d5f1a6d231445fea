"""The calibrated scorer: a regression from an essay to the scores that trained raters would give
its language.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from tutor.language.scorer.terms import Estimate, LanguageProfile, ScorerError

if TYPE_CHECKING:
    from tutor.language.scorer.scoring import Scorer

__all__ = ["Estimate", "LanguageProfile", "ScorerError", "is_on", "load"]

SHIPPED = Path(__file__).parent / "ellipse" / "scorer.npz"
SHIPPED_WITH_DETECTOR = SHIPPED.with_name("with_detector.npz")


def is_on() -> bool:
    return _setting().lower() != "off"


def load(path: Path | None = None) -> "Scorer":
    """The file that is named, or else the one in TUTOR_SCORER, or else the shipped one."""
    from tutor.language.scorer import weights
    from tutor.language.scorer.scoring import Scorer

    if path is None and not is_on():
        raise ScorerError(
            "The calibrated scorer is switched off. Unset TUTOR_SCORER, or name a scorer's file "
            "in it."
        )
    path = Path(
        path or _setting() or (SHIPPED_WITH_DETECTOR if detector_is_allowed() else SHIPPED)
    ).expanduser()
    fitted = weights.read(path)
    if fitted.about.with_detector and not detector_is_allowed():
        raise ScorerError(
            f"The scorer {path} needs the error detector, which is switched off. Unset "
            "TUTOR_DETECTOR, or fit it again."
        )
    return Scorer(fitted)


def detector_is_allowed() -> bool:
    return os.environ.get("TUTOR_DETECTOR", "").strip().lower() != "off"


def is_fetched() -> bool:
    """Can it start with no download?"""
    from tutor.language.proofreading import detector
    from tutor.language.scorer import encoder

    return encoder.is_fetched() and (not detector_is_allowed() or detector.is_fetched())


def _setting() -> str:
    return os.environ.get("TUTOR_SCORER", "").strip()
