"""Finding a learner's language errors, and explaining them. No language model is called."""

from tutor.language import scorer
from tutor.language.proofreading import shipped
from tutor.language.proofreading.checking import by_rules, proofread
from tutor.language.proofreading.terms import (
    BASIC,
    RELEASED_KINDS,
    TYPES,
    UNKNOWN,
    Error,
    Pattern,
    Proofreading,
    patterns,
)

__all__ = [
    "BASIC",
    "RELEASED_KINDS",
    "TYPES",
    "UNKNOWN",
    "Error",
    "Pattern",
    "Proofreading",
    "by_rules",
    "check",
    "is_on",
    "patterns",
    "version_in_use",
]


def is_on() -> bool:
    """The detector runs in the scorer's process, so it is off when that is."""
    return scorer.is_on() and scorer.detector_is_allowed()


def check(text: str) -> Proofreading:
    """In this process.

    The first call may download the encoder, and raises ScorerError if it cannot.
    """
    from tutor.language.proofreading import detector

    return proofread(text, detector.shared() if is_on() else None)


def version_in_use() -> str:
    return shipped.version() if is_on() else BASIC
