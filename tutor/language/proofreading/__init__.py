"""Finding a learner's language errors, and explaining them. No language model is called."""

import os

from tutor.language import scorer
from tutor.language.proofreading.basic import by_rules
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
    "is_on",
    "patterns",
    "version_in_use",
]


def is_on() -> bool:
    """The detector runs in the scorer's process, so it is off when that is."""
    return scorer.is_on() and os.environ.get("TUTOR_DETECTOR", "").strip().lower() != "off"


def version_in_use() -> str:
    return BASIC
