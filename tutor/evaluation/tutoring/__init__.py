"""`evaluate tutoring`: the tutor itself, tried on texts with a planted flaw or none."""

from tutor.evaluation.tutoring.cases import CASES
from tutor.evaluation.tutoring.conditions import find

__all__ = ["CASES", "find"]
